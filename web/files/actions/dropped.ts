import { litterReason } from "../../../src/model/litter.ts";
import { joinPath } from "../../../src/model/paths.ts";

export interface Picked {
  path: string;
  file: File;
}

export interface LeftOut {
  path: string;
  reason: string;
}

export interface Selection {
  files: Picked[];
  leftOut: LeftOut[];
}

/** The files in what was dropped on `folder`. Call it during the event: the browser forgets the items after. */
export async function readDrop({ items }: DataTransfer, folder: string): Promise<Selection> {
  const selection: Selection = { files: [], leftOut: [] };
  const dropped = [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  for (const one of dropped) {
    if (one instanceof File) selection.files.push({ path: joinPath(folder, one.name), file: one });
    else if (one) await collect(one, joinPath(folder, one.name), selection);
  }
  return selection;
}

async function collect(entry: FileSystemEntry, path: string, selection: Selection): Promise<void> {
  const leaveOut = (path: string, reason: string) => void selection.leftOut.push({ path, reason });
  try {
    if (entry.isFile) {
      const file = await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle));
      return void selection.files.push({ path, file });
    }
    const inside = await entriesOf(entry as FileSystemDirectoryEntry);
    if (inside.length === 0) leaveOut(path, "an empty folder");
    for (const inner of inside) {
      const reason =
        inner.name === ".git"
          ? "another tool's history"
          : litterReason(joinPath(path, inner.name), inner.isDirectory);
      if (reason) leaveOut(joinPath(path, inner.name), reason);
      else await collect(inner, joinPath(path, inner.name), selection);
    }
  } catch {
    leaveOut(path, "it could not be read");
  }
}

/** A browser hands out a folder's entries about a hundred at a time. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

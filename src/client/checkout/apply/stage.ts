import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type Pointer, parsePointer } from "../../../model/pointer.ts";
import { EXECUTABLE, SYMLINK, type Version } from "../../../model/version.ts";
import type { Workspace } from "../state/workspace.ts";

/** A file to make ready beside the work tree, from where one rename puts it in place. */
export interface Wanted {
  file: string;
  /** Where it is to go, for an error to name. */
  path?: string;
  version: Version;
  /** If it is a large file, whether to write its real bytes instead of its pointer. */
  real?: boolean;
  /** A working file that holds those real bytes already. */
  copyOf?: string;
  /** Called in place of failing, if the server's copy is damaged. The file is then not staged. */
  onDamaged?: () => void;
}

/** `workspace.unflushed` must be flushed before one of them takes a working file's place. */
export async function stageFiles(workspace: Workspace, wanted: Wanted[]): Promise<void> {
  for (const { file } of wanted) workspace.unflushed.add(file, dirname(file));
  const downloads: (Wanted & { pointer: Pointer })[] = [];
  const stageOne = async (entry: Wanted) => {
    const { file, version, real, copyOf } = entry;
    const blob = await workspace.blobs.read(version.oid);
    const pointer = real ? parsePointer(blob) : undefined;
    if (version.mode === SYMLINK) symlinkSync(blob, file);
    else if (!pointer) writeFileSync(file, blob, { mode: version.mode === EXECUTABLE ? 0o777 : 0o666 });
    else if (copyOf === undefined) downloads.push({ ...entry, pointer });
    else {
      copyFileSync(join(workspace.root, copyOf), file, constants.COPYFILE_FICLONE);
      finishLargeFile(workspace, entry);
    }
  };
  for (let start = 0; start < wanted.length; start += 64)
    await Promise.all(wanted.slice(start, start + 64).map(stageOne));
  if (downloads.length === 0) return;

  const dir = workspace.own("downloads");
  const damaged = new Set<string>();
  await workspace.largeFiles.download(
    downloads.map(({ pointer, path }) => ({ ...pointer, path })),
    dir,
    downloads.every(({ onDamaged }) => onDamaged) ? ({ oid }) => damaged.add(oid) : undefined,
  );
  const firstCopies = new Map<string, string>();
  for (const entry of downloads) {
    if (damaged.has(entry.pointer.oid)) {
      entry.onDamaged?.();
      continue;
    }
    const first = firstCopies.get(entry.pointer.oid);
    if (first) copyFileSync(first, entry.file, constants.COPYFILE_FICLONE);
    else renameSync(join(dir, entry.pointer.oid), entry.file);
    firstCopies.set(entry.pointer.oid, entry.file);
    finishLargeFile(workspace, entry);
  }
}

export function stagedFile(workspace: Workspace, stepIndex: number): string {
  return workspace.own(`stage/${stepIndex}`);
}

/** An empty folder for staged files. Whatever an earlier command left there was never put in place. */
export function clearStage(workspace: Workspace): string {
  const dir = workspace.own("stage");
  if (mkdirSync(dir, { recursive: true })) workspace.unflushed.add(dirname(dir));
  for (const name of readdirSync(dir))
    rmSync(join(dir, name), { recursive: true, force: true, maxRetries: 5 });
  return dir;
}

function finishLargeFile({ trustedBefore }: Workspace, { file, version }: Wanted): void {
  const { mode } = statSync(file);
  chmodSync(file, version.mode === EXECUTABLE ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
  utimesSync(file, trustedBefore, trustedBefore);
}

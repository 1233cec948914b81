import { hash } from "node:crypto";
import { join } from "node:path";
import { groupBy } from "../../../collections/group-by.ts";
import { litterReason } from "../../../model/litter.ts";
import { byPath, splitPath } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { statInside } from "../../folder/disk.ts";
import { sha256Of } from "../../folder/local-file.ts";
import { IGNORED, type Skipped } from "../../folder/skip-rules.ts";
import { SIDE_FILE } from "../../folder/sqlite.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Scan, scan } from "./scan.ts";

/**
 * What a submit would save. A file that has moved to a name that is left out would look deleted, and be lost
 * to the project, so its deletion is left out too unless it is `named`.
 */
export async function scanToSave(workspace: Workspace, named: string[] = []): Promise<Scan> {
  const found = await scan(workspace, named);
  const isNamed = new Set(named);
  const deleted = found.edits.filter(({ path, mine }) => !mine && !isNamed.has(path));
  if (deleted.length === 0 || found.skipped.length === 0) return found;
  const findMoved = moveFinder(workspace, found.skipped);
  const arriving = new Set(found.edits.map(({ mine }) => mine?.version.oid));
  const held = new Map<string, Skipped>();
  for (const { path, base } of deleted) {
    if (!base || arriving.has(base.oid)) continue;
    const moved = await findMoved(path, base.oid);
    if (moved === undefined) continue;
    const reason = `it seems to have moved to ${JSON.stringify(moved)}, which is left out; name it to save its deletion`;
    held.set(path, { path, reason });
  }
  return {
    ...found,
    edits: found.edits.filter(({ path }) => !held.has(path)),
    skipped: [...found.skipped, ...held.values()].sort(byPath),
  };
}

/** Looks for a deleted file among those that Cairn's own rules leave out. What `.gitignore` hides is the writer's choice. */
function moveFinder(workspace: Workspace, skipped: Skipped[]) {
  const { root, blobs } = workspace;
  const files = skipped.flatMap(({ path, reason }) => {
    const stats = reason === IGNORED || reason === SIDE_FILE ? undefined : statInside(root, path);
    return stats && !stats.isDirectory() ? { path, size: stats.isFile() ? Number(stats.size) : 0 } : [];
  });
  const added = files.filter(({ path }) => !workspace.baseOf(path));
  const addedByName = new Map(added.map(({ path }) => [splitPath(path)[1], path]));
  const bySize = groupBy(files, ({ size }) => size);
  const hashes = new Map<string, string | undefined>();

  return async (deleted: string, baseOid: string): Promise<string | undefined> => {
    // A name such as `.DS_Store` is in many folders, and says nothing.
    const namesake = litterReason(deleted, false) ? undefined : addedByName.get(splitPath(deleted)[1]);
    if (namesake || files.length === 0) return namesake;
    const blob = await blobs.read(baseOid);
    // The file may have the blob's own bytes, or those that it points to.
    const forms = [{ size: blob.length, oid: hash("sha256", blob) }, parsePointer(blob) ?? []].flat();
    for (const { size, oid } of forms) {
      for (const { path } of (size > 0 && bySize.get(size)) || []) {
        if (!hashes.has(path))
          hashes.set(path, await sha256Of(join(root, path), size).catch(() => undefined));
        if (hashes.get(path) === oid) return path;
      }
    }
    return undefined;
  };
}

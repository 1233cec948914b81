import pMap from "p-map";
import { fallBackTo } from "../../../model/errors.ts";
import { splitPath } from "../../../model/paths.ts";
import { type Pointer, parsePointer } from "../../../model/pointer.ts";
import { SYMLINK, type Version } from "../../../model/version.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";

/** Two files that begin with this many equal bytes are taken for versions of one. */
const SAME_START_BYTES = 4096;
/** The server is asked about no more new large files than this in one sync. */
const MAX_TRACED = 200;
const AT_ONCE = 8;

/**
 * Those of a sync's `writes` that get their real bytes if they are large files: what is in a downloaded folder, and
 * what was real among the working `files`, under this name or another. Each comes with that name, if it had one.
 */
export async function pathsToKeepReal(
  workspace: Workspace,
  writes: ReadonlyMap<string, Version | undefined>,
  files: ReadonlyMap<string, LocalFile>,
): Promise<Map<string, string | undefined>> {
  const real = new Map<string, string | undefined>();
  const removed = new Map<string, LocalFile>();
  const added = new Map<string, Version>();
  for (const [path, version] of writes) {
    const file = files.get(path);
    if (!version) {
      if (file && isReal(file)) removed.set(path, file);
      continue;
    }
    if (file && isReal(file)) real.set(path, path);
    else if (workspace.downloadedFolders.covers(path)) real.set(path, undefined);
    if (!file) added.set(path, version);
  }
  return new Map([...real, ...(removed.size > 0 ? await movedAndEdited(workspace, removed, added) : [])]);
}

function isReal({ large, blob, version }: LocalFile): boolean {
  return large !== undefined || (version.mode !== SYMLINK && !parsePointer(blob));
}

/** The large files among `added` that are later versions of `removed` ones, each with its old name. A wrong guess costs only a download. */
async function movedAndEdited(
  workspace: Workspace,
  removed: Map<string, LocalFile>,
  added: Map<string, Version>,
): Promise<[path: string, source: string][]> {
  const arriving = new Set([...added.values()].map(({ oid }) => oid));
  const leaving = new Set([...removed.values()].map(({ version }) => version.oid));
  const sources = new Map([...removed].filter(([, { version }]) => !arriving.has(version.oid)));
  if (sources.size === 0) return [];
  const names = new Map([...sources.keys()].map((path) => [splitPath(path)[1], path]));
  const moved: [string, string][] = [];
  const unknown: (Pointer & { path: string })[] = [];
  const sort = async ([path, { oid }]: [string, Version]) => {
    const pointer = !leaving.has(oid) && parsePointer(await workspace.blobs.read(oid));
    if (!pointer) return;
    const source = names.get(splitPath(path)[1]);
    if (source !== undefined) moved.push([path, source]);
    else unknown.push({ ...pointer, path });
  };
  await pMap(added, sort, { concurrency: 64 });

  const oldNameOf = async (path: string) => {
    const { changes } = await workspace.project.log({ path, limit: 1000, maxPaths: 0 });
    return changes.find((change) => sources.has(change.path ?? ""))?.path;
  };
  const startingAlike = async (pointer: Pointer) => {
    if (pointer.size < SAME_START_BYTES) return undefined;
    const theirs = await workspace.largeFiles.start(pointer, SAME_START_BYTES);
    return [...sources].find(([, { start }]) => start.subarray(0, SAME_START_BYTES).equals(theirs))?.[0];
  };
  const trace = async ({ path, ...pointer }: Pointer & { path: string }) => {
    const unlessGone = fallBackTo(undefined, "not-found", "damaged");
    const source =
      (await oldNameOf(path).catch(unlessGone)) ?? (await startingAlike(pointer).catch(unlessGone));
    if (source !== undefined) moved.push([path, source]);
  };
  await pMap(unknown.slice(0, MAX_TRACED), trace, { concurrency: AT_ONCE });
  return moved;
}

import { gunzipSync, gzipSync } from "node:zlib";
import { listChunks } from "../../../model/chunks.ts";
import { fallBackTo } from "../../../model/errors.ts";
import { quietly } from "../../../system/files.ts";
import type { Project } from "../../project.ts";
import type { LargeFile } from "../damage.ts";

/** A smaller file is quickly read again, so its list is kept in memory only. */
const STORED_FROM_BYTES = 32 * 1024 ** 2;

/** A large file's chunk list, which is made when it is first asked for. A wrong one can only make a transfer larger. */
export function chunkListOf(project: Project, file: LargeFile): Promise<Buffer> {
  const context = () => load(project, file);
  return project.cell.caches.chunkLists.forceFetch(`${project.id}/${file.oid}`, { context });
}

export function noteChunkList({ id, cell }: Project, file: LargeFile, list: Buffer): void {
  cell.caches.chunkLists.set(`${id}/${file.oid}`, list);
}

async function load({ id, cell: { largeFiles, store } }: Project, file: LargeFile): Promise<Buffer> {
  const objects = largeFiles.objectsOf(id);
  const [key, isKept] = [objects.key("chunks", file.oid), file.size >= STORED_FROM_BYTES];
  const kept = isKept && (await objects.readAll(key).catch(fallBackTo(undefined, "not-found")));
  // Hashes do not compress: gzip is here for its checksum.
  const known = kept && quietly(() => gunzipSync(kept));
  if (known) return known;
  const list = await listChunks(await largeFiles.read(id, file));
  if (!isKept) return list;
  await store.put(key, [gzipSync(list, { level: 0 })]).catch(() => {});
  // A purge may have passed meanwhile.
  if (!(await largeFiles.has(id, file))) await store.remove(key);
  return list;
}

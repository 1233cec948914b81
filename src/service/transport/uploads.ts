import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import { MAX_PATCH_HEADER_BYTES, type PartialUpload, PatchHeader } from "../../api/lfs.ts";
import { chain } from "../../collections/chain.ts";
import { Poller } from "../../jobs/poller.ts";
import { CairnError, fallBackTo, hasCode } from "../../model/errors.ts";
import { MAX_PARTS, MIN_RESUMED_BYTES, type Part } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import { type Bytes, goneError } from "../../storage/objects/object-store.ts";
import { ByteReader, EndedEarly } from "../../system/byte-reader.ts";
import { quietly } from "../../system/files.ts";
import { putParts } from "../content/sharing/put-parts.ts";
import type { DerivedStore } from "../derived-stores.ts";
import type { Project } from "../project.ts";

export interface UploadBody {
  /** With it the body is a patch of this file, and not the file itself. */
  base?: string;
  /** The length of the whole body, and how much of it an earlier request has brought. */
  length: number;
  offset: number;
  bytes: Bytes;
}

const PIECE_BYTES = 1024 ** 2;
const ifMissing = fallBackTo(undefined, "ENOENT");

/** Receives large files. What arrived of one that broke off waits in `dir`, named by project, file and length of body. */
export class Uploads implements DerivedStore {
  /** The uploads that were sent straight to the object store, where they cannot be resumed. */
  private readonly sentAway = new LRUCache<string, true>({ maxSize: 10_000, sizeCalculation: () => 1 });
  private readonly sweeps: Poller;

  constructor(
    private readonly dir: string,
    { graceSeconds, sweepSeconds }: { graceSeconds: number; sweepSeconds: number },
    onError: (error: unknown) => void,
  ) {
    // One that is still arriving must not go, however short the grace period is.
    const keptMs = Math.max(graceSeconds, 600) * 1000;
    const sweep = () => this.remove("", ({ mtimeMs }) => Date.now() - mtimeMs > keptMs);
    this.sweeps = new Poller(sweep, sweepSeconds * 1000, onError);
  }

  close(): Promise<void> {
    return this.sweeps.close();
  }

  dropCache(projectId: string): Promise<void> {
    return this.remove(`${projectId}.`);
  }

  /** False the first time that it is asked about a file. A second request for a link means that the first try failed. */
  isRetry(projectId: string, { oid, size }: Pointer): boolean {
    const isKnown = this.sentAway.has(`${projectId}.${oid}`);
    if (size >= MIN_RESUMED_BYTES) this.sentAway.set(`${projectId}.${oid}`, true);
    return isKnown;
  }

  /** Longest first. */
  async partial(projectId: string, { oid, size }: Pointer): Promise<PartialUpload[]> {
    const drafts = size < MIN_RESUMED_BYTES ? [] : await this.drafts(`${projectId}.${oid}.`);
    return drafts.map(({ name, size }) => ({ length: Number(name.split(".")[2]), received: size }));
  }

  async receive(project: Project, file: Pointer, body: UploadBody): Promise<void> {
    // A link may outlive its project, whose files must not come back.
    await project.head();
    const { largeFiles } = project.cell;
    if (!body.base && file.size < MIN_RESUMED_BYTES) return largeFiles.put(project.id, file, body.bytes);
    const prefix = `${project.id}.${file.oid}.${body.length}.`;
    const earlier = await this.drafts(prefix);
    const bytes = chain(startOf(earlier[0], body.offset), body.bytes);
    const draft = join(this.dir, prefix + randomUUID());
    await mkdir(this.dir, { recursive: true });
    let isOver = true;
    try {
      if (body.base) await applyPatch(project, file, body.base, bytes, draft);
      else await largeFiles.put(project.id, file, bytes, { draft });
    } catch (error) {
      isOver = body.length < MIN_RESUMED_BYTES || hasCode(error, "invalid", "damaged", "not-found");
      throw error;
    } finally {
      // Only the longest is worth keeping. A draft that is newer may be another writer's, who is still at it.
      const own = { path: draft, size: (await stat(draft).catch(ifMissing))?.size ?? 0 };
      const continued = earlier.filter(({ size }) => body.offset > 0 && size >= body.offset);
      const drafts = [own, ...continued].sort((a, b) => b.size - a.size);
      for (const { path } of drafts.slice(isOver ? 0 : 1)) await rm(path, { force: true });
    }
  }

  private async drafts(prefix: string) {
    const drafts = [];
    for (const name of (await readdir(this.dir).catch(ifMissing)) ?? []) {
      const path = join(this.dir, name);
      const stats = name.startsWith(prefix) && (await stat(path).catch(ifMissing));
      if (stats) drafts.push({ name, path, size: stats.size, mtimeMs: stats.mtimeMs });
    }
    return drafts.sort((a, b) => b.size - a.size);
  }

  private async remove(prefix: string, isDue = (_: { mtimeMs: number }) => true): Promise<void> {
    for (const draft of await this.drafts(prefix)) if (isDue(draft)) await rm(draft.path, { force: true });
  }
}

/** The start is copied, since the request that broke off may not have ended yet. The file's hash covers it too. */
async function* startOf(draft: { path: string; size: number } | undefined, length: number) {
  if (length === 0) return;
  const file = draft && draft.size >= length ? await open(draft.path).catch(ifMissing) : undefined;
  if (file) return yield* file.createReadStream({ end: length - 1, highWaterMark: PIECE_BYTES });
  throw new CairnError("invalid", "This server does not have the start of the upload.", {
    hint: "Ask the batch API how much it has, or send all of it.",
  });
}

async function applyPatch(project: Project, file: Pointer, oid: string, bytes: Bytes, draft: string) {
  // A patch of an upload that no change names would let its writer guess at refused bytes, one at a time.
  const size = (await project.cell.ledger.largeFiles(project.id, [oid])).get(oid);
  if (size === undefined) throw goneError();
  await pipeline(bytes, createWriteStream(draft, { fd: await open(draft, "w") }));
  const { rows, headerBytes } = await readHeader(draft);
  const from = { oid, size };
  const parts = rows.map(
    ([length, start]): Part => (start === undefined ? { length } : { from, start, length }),
  );
  async function* added() {
    yield* createReadStream(draft, { start: headerBytes, highWaterMark: PIECE_BYTES });
  }
  await putParts(project, file, parts, added);
}

async function readHeader(draft: string) {
  const stream = createReadStream(draft, { end: MAX_PATCH_HEADER_BYTES - 1 });
  const line = await new ByteReader(stream).line().catch((error) => {
    if (!(error instanceof EndedEarly)) throw error;
    return "";
  });
  stream.destroy();
  const rows = PatchHeader.safeParse(quietly(() => JSON.parse(line))).data;
  if (rows) return { rows, headerBytes: Buffer.byteLength(line) + 1 };
  throw new CairnError(
    "invalid",
    `The patch does not start with a line that lists up to ${MAX_PARTS} parts.`,
    {
      hint: "Upload the whole file instead.",
    },
  );
}

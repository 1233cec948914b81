import { createHash } from "node:crypto";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { pickSpans } from "../../collections/spans.ts";
import { Poller } from "../../jobs/poller.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import { isWorthSharing, MIN_SHARED_BYTES, newSpans, partsFrom, samplesOf } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import { EndedEarly } from "../../system/byte-reader.ts";
import { type Cell, LARGE_FILES_NAMED } from "../cell.ts";
import { chunkListOf } from "../content/sharing/chunk-lists.ts";
import { wholeExtent } from "../content/sharing/layout.ts";
import { piecesOf } from "../content/sharing/put-parts.ts";
import { removeWholeCopies } from "../content/sharing/rewrite-layouts.ts";
import type { SimilarFiles } from "../content/sharing/similar-files.ts";
import { writeLayout } from "../content/sharing/write-layout.ts";
import { Project } from "../project.ts";
import { withAnnouncement } from "./announcement.ts";
import { recountStoredBytes } from "./stored-bytes.ts";

/** The first readers of a new file, and its parser, come first. */
const DELAY_MS = 10_000;
const COMPARED_FILES = 2;
/** Whole copies are removed together, since each removal looks at every layout. */
const BATCH = { files: 100, bytes: 1024 ** 3 };

/**
 * Makes large files that arrived whole share their bytes with similar ones: those from stock git-lfs, from a browser,
 * and from before chunks were shared. Any number may run at once.
 */
export class Deduplicator {
  /** For each project, the files to look at and when, or `files` undefined for all of them. */
  private readonly due = new Map<string, { atMs: number; files?: Pointer[] }>();
  private readonly pollers: Poller[];
  private readonly delayMs: number;
  private isClosed = false;

  constructor(
    private readonly cell: Cell,
    private readonly similar: SimilarFiles,
    { sweepSeconds }: { sweepSeconds: number },
  ) {
    this.delayMs = Math.min(DELAY_MS, sweepSeconds * 1000);
    cell.headMoves.on(LARGE_FILES_NAMED, this.notice);
    this.pollers = [new Poller(() => this.runDue(), this.delayMs / 4, this.report)];
    // A sweep finds what a server that stopped had still to do.
    const sweep = async () => {
      for (const id of await cell.ledger.projects()) this.entryFor(id).files = undefined;
    };
    if (cell.isWorker) this.pollers.push(new Poller(sweep, sweepSeconds * 1000, this.report));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.cell.headMoves.off(LARGE_FILES_NAMED, this.notice);
    await Promise.all(this.pollers.map((poller) => poller.close()));
  }

  private readonly notice = (id: string, files: Pointer[]): void => {
    for (const file of files) if (file.size >= MIN_SHARED_BYTES) this.entryFor(id).files?.push(file);
  };

  private entryFor(id: string) {
    return getOrInsert(this.due, id, () => ({ atMs: Date.now() + this.delayMs, files: [] }));
  }

  private async runDue(): Promise<void> {
    for (const [id, { atMs, files }] of this.due) {
      if (atMs > Date.now() || this.isClosed) return;
      this.due.delete(id);
      const project = new Project(id, this.cell);
      await this.deduplicate(project, files).catch(this.report);
      await project.close();
    }
  }

  private async deduplicate(project: Project, named: Pointer[] | undefined): Promise<void> {
    const isBeingForked = (await project.head()).maintenance?.forkingSinceMs !== undefined;
    if (isBeingForked || (await this.cell.statusOf(project.id)).isDeleted) return;
    const objects = this.cell.largeFiles.objectsOf(project.id);
    const files = named
      ? [...new Map(named.map((file) => [file.oid, file])).values()]
      : await this.unseen(project);
    let batch: Pointer[] = [];
    for (const [index, file] of files.entries()) {
      if (this.isClosed) return;
      if (await this.layOut(project, file).catch(fallBackTo(false, "damaged", "not-found"))) batch.push(file);
      const bytes = batch.reduce((total, { size }) => total + size, 0);
      if (bytes === 0 || (index < files.length - 1 && batch.length < BATCH.files && bytes < BATCH.bytes))
        continue;
      const oids = batch.map(({ oid }) => oid);
      await withAnnouncement(project, (removal) => removeWholeCopies(objects, removal, oids));
      await recountStoredBytes(project);
      batch = [];
    }
  }

  /** The whole files that have not been looked at, or that also have a layout, oldest first. */
  private async unseen({ id }: Project): Promise<Pointer[]> {
    const objects = this.cell.largeFiles.objectsOf(id);
    const large = [...(await objects.list("lfs"))].filter(([, { size }]) => size >= MIN_SHARED_BYTES);
    if (large.length === 0) return [];
    const [seen, layouts] = [new Set(await this.similar.sources(id)), await objects.list("layouts")];
    const oids = large
      .sort(([, a], [, b]) => a.modifiedMs - b.modifiedMs)
      .flatMap(([oid]) => (!seen.has(oid) || layouts.has(oid) ? oid : []));
    const sizes = await this.cell.ledger.largeFiles(id, oids);
    return oids.flatMap((oid) => (sizes.has(oid) ? { oid, size: sizes.get(oid) as number } : []));
  }

  /** True if the file has a layout that reads back right, beside its whole copy. */
  private async layOut(project: Project, file: Pointer): Promise<boolean> {
    const [{ id }, { largeFiles, ledger }] = [project, this.cell];
    const objects = largeFiles.objectsOf(id);
    if ((await largeFiles.requireStored(id, file)).layout) return false;
    const list = await chunkListOf(project, file);
    if (!(await objects.locateLayout(file.oid))) {
      const parts = partsFrom(list, await this.listsLike(project, file, samplesOf(list)));
      if (isWorthSharing(parts)) {
        const pieces = await piecesOf(project, parts);
        async function* added() {
          yield* pickSpans(await largeFiles.read(id, file), newSpans(parts));
        }
        const whole = wholeExtent(file).source;
        // The bytes may lie in this very file, if the other was laid out on it.
        const isCircular = pieces.some(({ source }) => source?.oid === file.oid);
        if (!isCircular && !(await writeLayout(objects, ledger, file, pieces, added(), [whole])))
          return false;
      }
    }
    await this.similar.add(id, file.oid, samplesOf(list));
    return this.readsBack(id, file);
  }

  private async listsLike(project: Project, { oid }: Pointer, samples: number[]) {
    const others = (await this.similar.find(project.id, samples)).filter((other) => other.oid !== oid);
    const lists = [];
    for (const from of others.slice(0, COMPARED_FILES)) {
      const list = await chunkListOf(project, from).catch(fallBackTo(undefined, "damaged", "not-found"));
      if (list) lists.push({ from, list });
    }
    return lists;
  }

  private async readsBack(id: string, { oid }: Pointer): Promise<boolean> {
    const objects = this.cell.largeFiles.objectsOf(id);
    const layout = (await objects.locateLayout(oid))?.layout;
    if (!layout) return false;
    const sha256 = createHash("sha256");
    try {
      for await (const piece of objects.readExtents(layout.extents)) sha256.update(piece);
    } catch (error) {
      if (!(error instanceof EndedEarly)) throw error;
    }
    return sha256.digest("hex") === oid;
  }

  /** The next sweep tries again. A project that is not found has been deleted. */
  private readonly report = (error: unknown): void => {
    if (!hasCode(error, "not-found")) this.cell.log.warn({ err: error }, "deduplication failed");
  };
}

import { getOrInsert } from "../../collections/get-or-insert.ts";
import { Poller } from "../../jobs/poller.ts";
import { hasCode } from "../../model/errors.ts";
import { MIN_SHARED_BYTES } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";
import { type Cell, LARGE_FILES_NAMED } from "../cell.ts";
import type { Listing } from "../content/sharing/file-objects.ts";
import type { SimilarFiles } from "../content/sharing/similar-files.ts";
import { Project } from "../project.ts";
import { deduplicate, unseenFiles } from "./deduplicate.ts";

/** The first readers of a new file, and its parser, come first. */
const DELAY_MS = 10_000;

/** Deduplicates large files soon after a change names them or they are mended, and at each sweep. Any number may run at once. */
export class Deduplicator {
  /** For each project, the files to look at, by hash, and when. */
  private readonly due = new Map<string, { atMs: number; files: Map<string, Pointer> }>();
  private readonly poller: Poller;
  private readonly delayMs: number;
  private readonly closing = new AbortController();

  constructor(
    private readonly cell: Cell,
    private readonly similar: SimilarFiles,
    { sweepSeconds }: { sweepSeconds: number },
  ) {
    this.delayMs = Math.min(DELAY_MS, sweepSeconds * 1000);
    cell.headMoves.on(LARGE_FILES_NAMED, this.notice);
    cell.largeFiles.damage.on("gone", (id, file) => this.notice(id, [file]));
    this.poller = new Poller(() => this.runDue(), this.delayMs / 4, this.report);
  }

  /** Finds what a server that stopped had still to do. */
  async sweep(project: Project, listing: Listing): Promise<void> {
    this.notice(project.id, await unseenFiles(project, this.similar, listing));
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.cell.headMoves.off(LARGE_FILES_NAMED, this.notice);
    await this.poller.close();
  }

  private readonly notice = (id: string, files: Pointer[]): void => {
    const newEntry = () => ({ atMs: Date.now() + this.delayMs, files: new Map() });
    for (const file of files)
      if (file.size >= MIN_SHARED_BYTES) getOrInsert(this.due, id, newEntry).files.set(file.oid, file);
  };

  private async runDue(): Promise<void> {
    const { signal } = this.closing;
    for (const [id, { atMs, files }] of this.due) {
      if (atMs > Date.now() || signal.aborted) return;
      this.due.delete(id);
      const project = new Project(id, this.cell);
      await deduplicate(project, this.similar, files.values(), signal).catch(this.report);
      await project.close();
    }
  }

  /** The next sweep tries again. A project that is not found has been deleted. */
  private readonly report = (error: unknown): void => {
    if (!hasCode(error, "not-found")) this.cell.log.warn({ err: error }, "deduplication failed");
  };
}

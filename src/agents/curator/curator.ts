import { setTimeout as sleep } from "node:timers/promises";
import type { Limits } from "../../api/ask.ts";
import type { Cairn } from "../../client/sdk/cairn.ts";
import { connect } from "../../client/sdk/connect.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { CURATOR } from "../../model/access.ts";
import { clipped } from "../../model/describe.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { crashPoint } from "../../system/crash-point.ts";
import type { ModelSettings } from "../model-settings.ts";
import { type Batch, cursorAfter, messageFor, nextBatch, type Source, savedBatch } from "./batch.ts";
import { DeletedContent } from "./deleted-content.ts";
import { BatchFailed } from "./errors.ts";
import { StagedPages } from "./staged-pages.ts";

export interface CuratorOptions {
  wiki: string;
  settings: ModelSettings;
  /** For each batch. */
  limits?: Partial<Limits>;
  /** Skips a batch that the model fails on, instead of stopping at it. */
  skip?: boolean;
  /** If set, a failed batch is reported to the server, which makes the source wait at least this long. */
  pauseMs?: number;
  signal?: AbortSignal;
}

/** What became of one batch. */
export interface CuratedBatch {
  source: string;
  /** The source's files that were read. */
  files: string[];
  /** The wiki's new change, unless the curator chose to change nothing. */
  seq?: number;
  pages: string[];
  /** Its id, where the wiki is under review and the pages wait for a person. */
  proposal?: string;
  /** Why it was skipped. */
  skipped?: string;
}

const TEXT_POLL_MS = 500;
/** A token expires this long after its batch's time limit, in case the process is killed before it revokes it. */
const TOKEN_SPARE_SECONDS = 600;

/** Keeps one wiki up to date with its sources. It reads them, and writes only to the wiki. */
export class Curator {
  private readonly project: ProjectClient;
  private readonly limits: Limits;
  private readonly deleted: DeletedContent;

  constructor(
    private readonly cairn: Cairn,
    private readonly options: CuratorOptions,
  ) {
    this.project = cairn.project(options.wiki);
    const { steps = 24, tokens = 400_000, seconds = 300 } = options.limits ?? {};
    this.limits = { steps, tokens, seconds };
    this.deleted = new DeletedContent(this.project);
  }

  /** The wiki's sources that the caller may read. */
  async sources(): Promise<Source[]> {
    return (await this.project.wiki.sources()).filter(
      (source): source is Source => source.cursor !== undefined,
    );
  }

  /** Curates one source, batch by batch, up to where its head is now. */
  async *catchUp(name: string): AsyncGenerator<CuratedBatch> {
    const client = this.cairn.project(name);
    const { seq: head } = await client.state();
    for (;;) {
      this.options.signal?.throwIfAborted();
      const all = await this.sources();
      const source = all.find((candidate) => candidate.name === name);
      if (!source || source.cursor.seq >= head) return;
      const landed = await savedBatch(this.project, source);
      if (landed) await this.project.wiki.moveCursor(name, await cursorAfter(client, source, landed));
      else yield* this.curateBatch(source, all);
    }
  }

  private async *curateBatch(source: Source, all: Source[]): AsyncGenerator<CuratedBatch> {
    const batch = await this.parsedBatch(source);
    let result: CuratedBatch = { source: source.name, files: batch.files.map(({ path }) => path), pages: [] };
    try {
      const receipt = batch.files.length > 0 ? await this.revise(source, all, batch) : undefined;
      if (receipt?.paths.length) result = { ...result, seq: receipt.seq, pages: receipt.paths };
    } catch (error) {
      const { message, proposal } = CairnError.from(error);
      if (proposal) result.proposal = proposal;
      else if (await this.isObsolete(source, all)) return;
      else if (await this.maySkip(error)) result.skipped = message;
      else {
        await this.reportFailure(source, message);
        throw error;
      }
    }
    crashPoint("curate:landed");
    await this.project.wiki.moveCursor(source.name, batch.next);
    if (batch.files.length > 0) yield result;
  }

  private async maySkip(error: unknown): Promise<boolean> {
    const { isFaultOfBatch } = await import("./revise.ts");
    return Boolean(this.options.skip) && isFaultOfBatch(error, this.options, this.limits);
  }

  /** The next batch, once all of its documents have been parsed. */
  private async parsedBatch({ name, cursor }: Source): Promise<Batch> {
    const deadline = Date.now() + this.limits.seconds * 1000;
    for (;;) {
      const batch = await nextBatch(this.cairn.project(name), cursor);
      if (!batch.files.some(({ pending }) => pending)) return batch;
      if (Date.now() > deadline)
        throw new CairnError("unavailable", `Documents of ${name} are still being parsed.`, {
          hint: "Try again later.",
        });
      await sleep(TEXT_POLL_MS, undefined, { signal: this.options.signal });
    }
  }

  /** The model's tools use a token of their own, which reaches the wiki and its sources and no other project. */
  private async revise(source: Source, all: Source[], batch: Batch) {
    // The AI SDK is slow to load, and most servers never need it.
    const { revise } = await import("./revise.ts");
    const { id, token } = await this.cairn.createToken({
      name: CURATOR,
      role: "write",
      projects: [this.project.name],
      with: all.map(({ name }) => name),
      ttlSeconds: this.limits.seconds + TOKEN_SPARE_SECONDS,
    });
    try {
      const { url, transport } = this.cairn.connection;
      const limited = connect({ url, token, transport });
      const wiki = limited.project(this.project.name);
      const pages = new StagedPages(wiki, this.deleted);
      const commit = async (summary: string) => {
        if (await this.isObsolete(source, all)) throw new BatchFailed("The batch is no longer due.");
        return pages.commit(messageFor(batch, summary), source.run);
      };
      const sources = all.map(({ name }) => limited.project(name));
      return await revise(this.options, { wiki, sources, pages, batch, limits: this.limits, commit });
    } finally {
      await this.cairn.revokeToken(id).catch(() => {});
    }
  }

  /** Whether another curator has finished this batch, or a source that the model could read has been unlinked. */
  private async isObsolete(source: Source, all: Source[]): Promise<boolean> {
    const steps = new Map((await this.sources()).map(({ id, cursor }) => [id, cursor.step]));
    if (all.some(({ id }) => !steps.has(id)) || steps.get(source.id) !== source.cursor.step) return true;
    return (await savedBatch(this.project, source)) !== undefined;
  }

  private async reportFailure({ name, cursor }: Source, reason: string): Promise<void> {
    const { pauseMs, signal } = this.options;
    if (pauseMs === undefined || signal?.aborted) return;
    const failure = {
      step: cursor.step,
      reason: clipped(reason, 1000),
      pauseMs,
    };
    await this.project.wiki
      .reportFailure(name, failure)
      .catch(fallBackTo(undefined, "unavailable", "forbidden"));
  }
}

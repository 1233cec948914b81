import { setTimeout as sleep } from "node:timers/promises";
import type { Limits } from "../../api/ask.ts";
import type { Cairn } from "../../client/sdk/cairn.ts";
import { connect } from "../../client/sdk/connect.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { CURATOR } from "../../model/curating.ts";
import { CairnError } from "../../model/errors.ts";
import { crashPoint } from "../../system/crash-point.ts";
import type { ModelSettings } from "../model-settings.ts";
import {
  awaitsText,
  type Batch,
  cursorAfter,
  type Link,
  landedChange,
  messageFor,
  nextBatch,
} from "./batch.ts";
import { Desk } from "./desk.ts";
import { GaveUp } from "./errors.ts";
import { Removals } from "./removals.ts";

export interface CuratorOptions {
  wiki: string;
  settings: ModelSettings;
  /** For each batch. */
  limits?: Partial<Limits>;
  /** Passes over a batch that the model fails on, in place of stopping at it. */
  skip?: boolean;
  signal?: AbortSignal;
}

/** What became of one batch. */
export interface Curated {
  source: string;
  /** The source's files that were read. */
  files: string[];
  /** The wiki's new change, unless the curator chose to change nothing. */
  seq?: number;
  pages: string[];
  /** Why it was passed over. */
  skipped?: string;
}

const TEXT_POLL_MS = 500;
/** A token outlasts its batch by this much, in case the process is killed before it can revoke it. */
const TOKEN_SPARE_SECONDS = 600;

/** Keeps one wiki up to date with its sources. It reads them, and writes only to the wiki. */
export class Curator {
  private readonly cairn: Cairn;
  private readonly wiki: ProjectClient;
  private readonly options: CuratorOptions;
  private readonly limits: Limits;
  private readonly removals: Removals;

  constructor(cairn: Cairn, options: CuratorOptions) {
    this.cairn = cairn;
    this.wiki = cairn.project(options.wiki);
    this.options = options;
    const { steps = 24, tokens = 400_000, seconds = 300 } = options.limits ?? {};
    this.limits = { steps, tokens, seconds };
    this.removals = new Removals(this.wiki);
  }

  /** The linked projects that the caller may read. */
  async links(): Promise<Link[]> {
    return (await this.wiki.wiki.sources()).filter((source): source is Link => source.cursor !== undefined);
  }

  /** Takes in one source, up to where its head is now. */
  async *catchUp(name: string): AsyncGenerator<Curated> {
    const source = this.cairn.project(name);
    const { seq: head } = await source.state();
    for (;;) {
      this.options.signal?.throwIfAborted();
      const links = await this.links();
      const link = links.find((candidate) => candidate.name === name);
      if (!link || link.cursor.seq >= head) return;
      const landed = await landedChange(this.wiki, link);
      if (landed) await this.wiki.wiki.moveCursor(name, await cursorAfter(source, link, landed));
      else yield* this.takeIn(link, links);
    }
  }

  private async *takeIn(link: Link, links: Link[]): AsyncGenerator<Curated> {
    const batch = await this.readyBatch(link);
    const read = { source: link.name, files: batch.files.map(({ path }) => path), pages: [] };
    let curated: Curated;
    try {
      const receipt = batch.files.length > 0 ? await this.revise(link, links, batch) : undefined;
      curated = receipt?.paths.length ? { ...read, seq: receipt.seq, pages: receipt.paths } : read;
    } catch (error) {
      if (await this.isOvertaken(link, links)) return;
      if (!this.options.skip || !(await this.isFaultOfBatch(error))) throw error;
      curated = { ...read, skipped: CairnError.from(error).message };
    }
    crashPoint("curate:landed");
    await this.wiki.wiki.moveCursor(link.name, batch.next);
    if (batch.files.length > 0) yield curated;
  }

  private async readyBatch({ name, cursor }: Link): Promise<Batch> {
    const deadline = Date.now() + this.limits.seconds * 1000;
    for (;;) {
      const batch = await nextBatch(this.cairn.project(name), cursor);
      if (!awaitsText(batch)) return batch;
      if (Date.now() > deadline)
        throw new CairnError("unavailable", `Documents of ${name} are still being parsed.`, {
          hint: "Try again later.",
        });
      await sleep(TEXT_POLL_MS, undefined, { signal: this.options.signal });
    }
  }

  /** The model's tools work with a token of the curator's own, which reaches the linked projects and no others. */
  private async revise(link: Link, links: Link[], batch: Batch) {
    const [{ Model }, { revise }] = await Promise.all([import("../model.ts"), import("./revise.ts")]);
    const { settings, signal } = this.options;
    const { id, token } = await this.cairn.createToken({
      name: CURATOR,
      role: "write",
      projects: [this.wiki.name],
      with: links.map(({ name }) => name),
      ttlSeconds: this.limits.seconds + TOKEN_SPARE_SECONDS,
    });
    try {
      const own = connect({ url: this.cairn.connection.url, token });
      const wiki = own.project(this.wiki.name);
      const desk = new Desk(wiki, this.removals);
      const land = async (summary: string) => {
        if (await this.isOvertaken(link, links)) throw new GaveUp("The batch is no longer due.");
        return desk.land(messageFor(batch, summary), link.run);
      };
      const sources = links.map(({ name }) => own.project(name));
      return await revise(new Model(settings, signal), {
        wiki,
        sources,
        desk,
        batch,
        limits: this.limits,
        land,
      });
    } finally {
      await this.cairn.revokeToken(id).catch(() => {});
    }
  }

  /** Whether another curator has taken in this batch, or a source that the model could read has been unlinked. */
  private async isOvertaken(link: Link, links: Link[]): Promise<boolean> {
    const steps = new Map((await this.links()).map(({ id, cursor }) => [id, cursor.step]));
    if (links.some(({ id }) => !steps.has(id)) || steps.get(link.id) !== link.cursor.step) return true;
    return (await landedChange(this.wiki, link)) !== undefined;
  }

  /** An endpoint may reject one batch for good, as too long or by a filter. A wrong key or name rejects any prompt. */
  private async isFaultOfBatch(error: unknown): Promise<boolean> {
    if (error instanceof GaveUp) return true;
    const [{ Model, Rejection }, { answersAtAll }] = await Promise.all([
      import("../model.ts"),
      import("./revise.ts"),
    ]);
    const { settings, signal } = this.options;
    return error instanceof Rejection && answersAtAll(new Model(settings, signal), this.limits);
  }
}

import { EventEmitter } from "node:events";
import { basename } from "node:path";
import type { Readable } from "node:stream";
import type { TextsRequest } from "../api/checkouts.ts";
import type { Update } from "../api/update.ts";
import { isAwaited, type TextHeader } from "../model/document.ts";
import { fallBackTo, hasCode } from "../model/errors.ts";
import type { DerivedStore } from "../service/derived-stores.ts";
import type { Project } from "../service/project.ts";
import { openView, type ProjectView } from "../service/read/view.ts";
import type { GitService } from "../service/service.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import type { ParserOptions } from "./parse/pool.ts";
import { ParseWorker } from "./parse-worker.ts";
import { type ParseResult, type Parses, PENDING, type Stage, sourceOf, textFolder } from "./parses.ts";
import { allDocuments, type Document, documentsAmong, type Listings } from "./sources.ts";
import { damagedText, openStoredText, type StoredText } from "./stored-text.ts";
import { costlySuperseded } from "./superseded.ts";

const MAX_LOOKED_UP = 200;
const MAX_WAITING_CHARS = 64 * 1024;

export type ParsedDocument = Document & ParseResult & { row: string };

/** Parsed text. It is found by the hash of its source, so it cannot be the text of another version. */
export class Documents implements DerivedStore {
  readonly follower = { name: "documents", catchUp: this.follow.bind(this) };
  /** Emits `text` with a project's id when this process has parsed some. Only a hint. */
  readonly events = new EventEmitter<{ text: [projectId: string] }>();
  private readonly listings: Listings = new WeakMap();
  private readonly store: ObjectStore;
  private readonly worker: ParseWorker;

  constructor(
    service: GitService,
    private readonly parses: Parses,
    pool: ParserOptions,
  ) {
    this.store = service.cell.store;
    this.worker = new ParseWorker(service, parses, pool, (projectId) => this.events.emit("text", projectId));
  }

  /** Asking for a source that nobody has queued, such as a short-lived version, queues it. */
  async results(project: Project, documents: Document[]): Promise<ParsedDocument[]> {
    const located = await this.parses.locate(project.id, documents);
    const unknown = located.filter(({ result }) => !result);
    if (unknown.length > 0) {
      await this.parses.enqueue(project.id, unknown);
      this.worker.queue.wake();
    }
    return located.map(({ result = PENDING, ...document }) => ({ ...document, ...result }));
  }

  /** Where each unfinished row waits. Its result stays the same for as long as its stage does. */
  stages(projectId: string): Promise<Map<string, Stage>> {
    return this.parses.stages(projectId);
  }

  /**
   * The documents of a view, or those among `paths`, in the form that `TEXTS_TYPE` describes.
   * The caller has an early or outdated text of those in `held`, so they are left out until there is a better one.
   */
  async texts(view: ProjectView, { paths, held, cached }: TextsRequest): Promise<AsyncIterable<Buffer>> {
    const { project } = view;
    const results = await this.resultsAt(view, paths);
    const isHeld = new Set(held);
    const isCached = new Set(cached);
    // While a slow client reads the texts before it, OCR may replace one. The client then asks again.
    const open = (row: string, text: StoredText) =>
      this.openText(project, row, text).catch(fallBackTo(null, "damaged", "not-found"));
    return (async function* () {
      // Each piece of a reply is a write of its own, and thousands of documents may have no text to send.
      let lines = "";
      for (const { path, size, row, facts, text } of results) {
        if (isAwaited(facts) && isHeld.has(path)) continue;
        const textId = text && basename(text.key);
        const sent = textId && isCached.has(textId) ? undefined : text;
        const bytes = sent && (await open(row, sent));
        const header: TextHeader =
          bytes === null
            ? { path, size, ...PENDING.facts }
            : { path, size, ...facts, textId, textBytes: sent?.size };
        lines += `${JSON.stringify(header)}\n`;
        if (!bytes && lines.length < MAX_WAITING_CHARS) continue;
        try {
          yield Buffer.from(lines);
          if (bytes) yield* bytes;
        } finally {
          bytes?.destroy();
        }
        lines = "";
      }
      if (lines) yield Buffer.from(lines);
    })();
  }

  private async resultsAt(view: ProjectView, paths: string[] | undefined): Promise<ParsedDocument[]> {
    const { project } = view;
    if (paths && paths.length <= MAX_LOOKED_UP) {
      const named = await Promise.all(paths.map(async (path) => ({ path, after: await view.file(path) })));
      return this.results(project, await documentsAmong(view, named));
    }
    // While a large import is parsed, every sync asks about all that still wait. Their rows need not be read.
    const [stages, wanted] = [await this.stages(project.id), paths && new Set(paths)];
    const documents = (await allDocuments(view, this.listings)).filter(
      ({ path }) => wanted?.has(path) ?? true,
    );
    const isWaiting = ({ source }: Document) => stages.get(source) === "parse";
    const others = await this.results(
      project,
      documents.filter((document) => !isWaiting(document)),
    );
    return others.concat(
      documents.filter(isWaiting).map((document) => ({ ...document, row: document.source, ...PENDING })),
    );
  }

  /** A text that proves damaged or lost is made again, and is pending meanwhile. */
  async openText({ id, cell }: Project, row: string, text: StoredText): Promise<Readable> {
    try {
      return await openStoredText(this.store, text);
    } catch (error) {
      if (!hasCode(error, "damaged", "not-found")) throw error;
      // It may just have been replaced or dropped.
      if ((await this.parses.results(id, [row])).get(row)?.text?.key !== text.key) throw error;
      cell.log.error(
        { project: id, key: text.key },
        "a parsed text is damaged or missing, and is made again",
      );
      await this.parses.requeue(id, row);
      this.worker.queue.wake();
      throw damagedText();
    }
  }

  /** Tells a checkout which of its texts an update makes stale. */
  async annotate(project: Project, update: Update, isFirst: boolean): Promise<Update> {
    if (update.files.length === 0 && !isFirst) return { ...update, parserVersion: this.parses.version };
    const view = await openView({ project }, update.head.seq);
    const located = await this.parses.locate(project.id, await documentsAmong(view, update.files));
    const isParsed = ({ facts, text } = PENDING) => facts.status !== "pending" || text !== undefined;
    return {
      ...update,
      parserVersion: this.parses.version,
      documents: located.map(({ path, size, result }) => ({ path, size, isParsed: isParsed(result) })),
      lacksDocuments: isFirst ? (await allDocuments(view, this.listings)).length === 0 : undefined,
    };
  }

  /** The sources that have a row or a stored text; a crash can leave one without the other. */
  async sources(projectId: string): Promise<string[]> {
    const ofTexts = (await this.storedTexts(projectId)).map(({ row }) => row);
    return [...new Set([...(await this.parses.sources(projectId)), ...ofTexts].map(sourceOf))];
  }

  /** Rows are deleted before texts. A parse that is running then finds its row gone, and removes its own text. */
  async forgetSources(projectId: string, sources: string[]): Promise<void> {
    await this.parses.forget(projectId, await this.rowsOf(projectId, sources));
    const unwanted = new Set(sources);
    for (const { key, row } of await this.storedTexts(projectId)) {
      // One that has come back meanwhile has a row again.
      if (unwanted.has(sourceOf(row)) && (await this.parses.results(projectId, [row])).size === 0)
        await this.store.remove(key);
    }
  }

  async fork(fromId: string, toId: string, sources: string[]): Promise<void> {
    return this.parses.copy(fromId, toId, await this.rowsOf(fromId, sources), this.store);
  }

  async sourceMended(projectId: string, source: string): Promise<void> {
    await this.parses.requeueIfFailed(projectId, source);
    this.worker.queue.wake();
  }

  /** Rows go first here too. A parse may have stored its text since the project's files were removed. */
  async delete(projectId: string): Promise<void> {
    await this.parses.forget(projectId);
    await this.store.remove(textFolder(projectId).slice(0, -1));
  }

  close(): Promise<void> {
    return this.worker.close();
  }

  private async rowsOf(projectId: string, sources: string[]): Promise<string[]> {
    const wanted = new Set(sources);
    return (await this.parses.sources(projectId)).filter((row) => wanted.has(sourceOf(row)));
  }

  private async storedTexts(projectId: string): Promise<{ key: string; row: string }[]> {
    const folder = textFolder(projectId);
    return (await this.store.list(folder)).map(({ key }) => ({
      key,
      row: key.slice(folder.length).replace(/\..*/, ""),
    }));
  }

  /** Queues the new documents. A long text of a version that they replace is dropped, and made again if asked for. */
  private async follow(view: ProjectView, cursor: number): Promise<void> {
    const since = cursor < (await view.oldestSeq()) ? 0 : cursor;
    const earlier = view.at(since);
    const files = await view.changesSince(earlier);
    const superseded = await costlySuperseded({ earlier, view, files }, this.parses, this.listings);
    for (const text of await this.parses.drop(view.project.id, superseded)) await this.store.remove(text.key);
    await this.results(view.project, await documentsAmong(view, files));
  }
}

import pLimit from "p-limit";
import type { Coverage, Unsearched } from "../api/search.ts";
import { batchesOf, eachInTurns } from "../collections/turns.ts";
import type { Documents } from "../documents/documents.ts";
import type { Stage } from "../documents/parses.ts";
import type { Document } from "../documents/sources.ts";
import { mayBeMarkupDocument } from "../model/document.ts";
import { CairnError, hasCode, unavailable } from "../model/errors.ts";
import type { Difference } from "../model/version.ts";
import type { Project } from "../service/project.ts";
import { ProjectView } from "../service/read/view.ts";
import { holdsSeq } from "../storage/ledger/epoch.ts";
import type { Head } from "../storage/ledger/ledger.ts";
import { Backlog } from "./backlog.ts";
import {
  BATCH_FILES,
  batchesSince,
  contentsOfDocuments,
  contentsOfFiles,
  isPresent,
  type PathContent,
} from "./contents.ts";
import { coverageOf } from "./coverage.ts";
import type { IsAsked } from "./scope.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Batch } from "./types.ts";

const ATTEMPTS = 3;

/** Batches of what paths now hold, and of those among them whose text is not the one in the index. */
type Findings = AsyncGenerator<{ contents: PathContent[]; changed: PathContent[] }>;

/** What the index reflects, and what it lacks. */
interface Progress {
  head: Pick<Head, "epoch" | "seq">;
  /** Lags behind the head's when later changes touched no text. */
  indexSeq: number;
  gaps: Map<string, Unsearched>;
  /** Documents still to be parsed, each with the key of the text that it has meanwhile. */
  awaited: Map<string, Document & { row?: string; key?: string }>;
  /** The parse stage of each when its result was last read. While that is the same, so is the result. */
  stages?: Map<string, Stage>;
}

/** Keeps one project's index in step with its head and its parses. */
export class ProjectSearch {
  private readonly inTurn = pLimit(1);
  private progress?: Progress;
  /** What has come since `prepare`. */
  backlog: Backlog;
  /** Whether the index may be taken as an earlier process left it. */
  private mayResume = true;

  constructor(
    private readonly index: SearchIndex,
    private readonly documents: Documents,
  ) {
    this.backlog = new Backlog(documents);
  }

  /** Runs a query on an index that has every acknowledged change and every finished parse. */
  async query<T extends object>(
    project: Project,
    isAsked: IsAsked,
    run: (index: SearchIndex) => Promise<T & { gaps?: Unsearched[] }>,
  ): Promise<Omit<T, "gaps"> & Coverage> {
    // The reader lists the files while the writer checks the folder.
    if (this.mayResume && this.index.exists()) this.index.startReader();
    for (let attempt = 1; ; attempt++) {
      try {
        const progress = await this.catchUp(project);
        // Another query may move the progress on meanwhile.
        const [{ seq }, known] = [progress.head, new Map(progress.gaps)];
        const { gaps = [], ...result } = await run(this.index);
        for (const gap of gaps) if (!known.has(gap.path)) known.set(gap.path, gap);
        const coverage = coverageOf(seq, [...known.values()].filter(isAsked));
        if (progress === this.progress && this.index.exists()) return { ...result, ...coverage };
        throw new CairnError("stale-base", "The search index was deleted.", { hint: "Try again." });
      } catch (error) {
        // The cache, or a text on its way there, went missing under the query.
        // A text that proved damaged is left out by the next attempt.
        if (!hasCode(error, "stale-base", "not-found", "damaged")) throw error;
        const wasDeleted = hasCode(error, "stale-base");
        if (attempt === ATTEMPTS)
          throw wasDeleted ? unavailable("The search index keeps being deleted.", { cause: error }) : error;
        // Comparing the index with the whole project repairs most of that, and costs far less than a new index.
        if (wasDeleted && attempt > 1) await this.clear();
        else if (wasDeleted) this.progress = undefined;
      }
    }
  }

  /** Does ahead of time what the next query would wait for. The terms follow in the background. */
  async prepare(project: Project, hasManyFiles: boolean): Promise<void> {
    try {
      const { head, awaited } = await this.catchUp(project);
      this.backlog = new Backlog(this.documents, head, [...awaited.values()]);
    } catch (error) {
      // The cache was deleted, or is shared with another server on the same data folder.
      if (hasCode(error, "stale-base")) this.progress = undefined;
      throw error;
    }
    this.index.prepare(hasManyFiles);
  }

  /** Costs one read of the head when nothing has changed. */
  private catchUp(project: Project): Promise<Progress> {
    return this.inTurn(async () => {
      const head = await project.head();
      const known = this.progress;
      if (known?.head.epoch === head.epoch && this.index.exists()) return this.follow(project, head, known);
      this.progress = undefined;
      this.progress = (await this.resume(project, head)) ?? (await this.compareAll(project, head));
      return this.progress;
    });
  }

  clear(): Promise<void> {
    return this.inTurn(async () => {
      this.progress = undefined;
      this.backlog = new Backlog(this.documents);
      await this.index.clear();
    });
  }

  /** Carries on from the index's own change, if that is in this history. Any document may have been parsed again since. */
  private async resume(project: Project, head: Head): Promise<Progress | undefined> {
    if (!this.mayResume) return undefined;
    this.mayResume = false;
    const { seq, commit } = await this.index.position();
    if (!commit || !holdsSeq(head, seq) || (await project.snapshot(head, seq)).commit !== commit)
      return undefined;
    const awaited = await this.index.documents();
    return this.follow(project, head, { head: { ...head, seq }, indexSeq: seq, gaps: new Map(), awaited });
  }

  /** Compares the whole project with whatever the cache holds from earlier. */
  private async compareAll(project: Project, head: Head): Promise<Progress> {
    const { documents } = this;
    const view = new ProjectView({ project }, head);
    const [leftOver, { seq: indexSeq }] = await Promise.all([this.index.keys(), this.index.position()]);
    const isUnknown = ({ path, after }: Difference) =>
      leftOver.get(path) !== after?.oid || mayBeMarkupDocument(path);
    async function* findings(): Findings {
      for await (const batch of batchesSince(view, 0)) {
        const present = batch.filter(isPresent);
        const contents = await contentsOfFiles(view, documents, present.filter(isUnknown));
        const changed = contents.filter(
          ({ path, text, document }) => document || leftOver.get(path) !== text?.key,
        );
        for (const { path } of present) leftOver.delete(path);
        yield { contents, changed };
      }
      for (const paths of batchesOf([...leftOver.keys()], BATCH_FILES))
        yield { contents: [], changed: paths.map((path) => ({ path })) };
    }
    const progress = { head, indexSeq, gaps: new Map(), awaited: new Map() };
    return this.apply(progress, head, findings(), { evenIfUnchanged: true });
  }

  private async follow(project: Project, head: Head, progress: Progress): Promise<Progress> {
    const { documents } = this;
    const view = new ProjectView({ project }, head);
    const stages = progress.awaited.size > 0 ? await documents.stages(project.id) : undefined;
    const mayHaveMoved = ({ row = "" }: { row?: string }) => {
      const stage = stages?.get(row);
      return !stage || stage !== progress.stages?.get(row);
    };
    const awaited = new Map([...progress.awaited].filter(([, one]) => mayHaveMoved(one)));
    async function* findings(): Findings {
      for await (const batch of batchesSince(view, progress.head.seq)) {
        for (const { path } of batch) awaited.delete(path);
        const gone = batch.filter((file) => !isPresent(file)).map(({ path }) => ({ path }));
        const contents = (await contentsOfFiles(view, documents, batch.filter(isPresent))).concat(gone);
        yield { contents, changed: contents };
      }
      for (const batch of batchesOf([...awaited.values()], BATCH_FILES)) {
        const contents = await contentsOfDocuments(project, documents, batch);
        yield {
          contents,
          changed: contents.filter(({ path, text }) => awaited.get(path)?.key !== text?.key),
        };
      }
    }
    await this.apply(progress, head, findings());
    progress.stages = stages;
    return progress;
  }

  /** The progress changes only once the index has. An update that changes no text still records the commit. */
  private async apply(
    progress: Progress,
    head: Head,
    findings: Findings,
    { evenIfUnchanged = false } = {},
  ): Promise<Progress> {
    const noted: PathContent[] = [];
    const isNoted = ({ path, gap, isAwaited }: PathContent) =>
      gap || isAwaited || progress.gaps.has(path) || progress.awaited.has(path);
    async function* batches(): AsyncGenerator<Batch> {
      for await (const { contents, changed } of findings) {
        noted.push(...contents.filter(isNoted));
        if (changed.length > 0) yield batchOf(changed);
      }
    }
    const some = evenIfUnchanged ? batches() : await unlessEmpty(batches());
    if (some) {
      await this.index.update({
        since: progress.indexSeq,
        seq: head.seq,
        commit: head.commit,
        batches: some,
      });
      progress.indexSeq = head.seq;
    }
    await eachInTurns(noted, ({ path, text, gap, document, isAwaited }) => {
      if (gap) progress.gaps.set(path, gap);
      else progress.gaps.delete(path);
      if (document && isAwaited) progress.awaited.set(path, { ...document, key: text?.key });
      else progress.awaited.delete(path);
    });
    progress.head = head;
    return progress;
  }
}

function batchOf(changed: PathContent[]): Batch {
  return {
    put: changed.flatMap(({ text }) => text ?? []),
    remove: changed.filter(({ text }) => !text).map(({ path }) => path),
    documents: changed.flatMap(({ document }) => document ?? []),
  };
}

/** Reads ahead by one item. */
async function unlessEmpty<T>(items: AsyncGenerator<T>): Promise<AsyncIterable<T> | undefined> {
  const first = await items.next();
  if (first.done) return undefined;
  return (async function* () {
    yield first.value;
    yield* items;
  })();
}

import pLimit from "p-limit";
import type { Coverage, Unsearched } from "../api/search.ts";
import { batchesOf, eachInTurns, turnTaker } from "../collections/turns.ts";
import type { Documents } from "../documents/documents.ts";
import type { Stage } from "../documents/parses.ts";
import type { Document } from "../documents/sources.ts";
import { mayBeMarkupDocument } from "../model/document.ts";
import { CairnError, hasCode, unavailable } from "../model/errors.ts";
import { byPath } from "../model/paths.ts";
import type { Difference, Version } from "../model/version.ts";
import type { Project } from "../service/project.ts";
import { ProjectView } from "../service/read/view.ts";
import type { Head } from "../storage/ledger/ledger.ts";
import { contentsOfDocuments, contentsOfFiles, isSearched, type PathContent } from "./contents.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Batch } from "./types.ts";

const MAX_UNSEARCHED = 100;
const ATTEMPTS = 3;
const BATCH_FILES = 1000;

/** A path, and its version unless it is gone. */
type File = Pick<Difference, "path" | "after">;
/** Batches of what paths now hold, and of those among them whose text is not the one in the index. */
type Findings = AsyncGenerator<{ contents: PathContent[]; changed: PathContent[] }>;
type IsAsked = (file: { path: string }) => boolean;

/** What the index reflects, and what it lacks. */
interface Progress {
  head: Head;
  /** Lags behind the head's when later changes touched no text. */
  indexSeq: number;
  gaps: Map<string, Unsearched>;
  /** Documents still to be parsed, each with the key of the text that it has meanwhile. */
  awaited: Map<string, Document & { row: string; key?: string }>;
  /** The parse stage of each when its result was last read. While that is the same, so is the result. */
  stages?: Map<string, Stage>;
}

/** Keeps one project's index in step with its head and its parses. */
export class ProjectSearch {
  private readonly inTurn = pLimit(1);
  private progress?: Progress;

  constructor(
    private readonly index: SearchIndex,
    private readonly documents: Documents,
  ) {}

  /** Runs a query on an index that has every acknowledged change and every finished parse. */
  async query<T extends object>(
    project: Project,
    isAsked: IsAsked,
    run: (index: SearchIndex) => Promise<T & { gaps?: Unsearched[] }>,
  ): Promise<Omit<T, "gaps"> & Coverage> {
    for (let attempt = 1; ; attempt++) {
      try {
        const progress = await this.catchUp(project);
        // Another query may move the progress on meanwhile.
        const [{ seq }, known] = [progress.head, new Map(progress.gaps)];
        const { gaps = [], ...result } = await run(this.index);
        for (const gap of gaps) if (!known.has(gap.path)) known.set(gap.path, gap);
        const coverage = coverageOf(seq, known, isAsked);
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

  reflects({ epoch, seq }: Head): boolean {
    return (
      this.progress?.head.epoch === epoch &&
      this.progress.head.seq === seq &&
      this.progress.awaited.size === 0
    );
  }

  /** Does ahead of time what the next query would wait for. */
  async prepare(project: Project): Promise<void> {
    try {
      await this.catchUp(project);
    } catch (error) {
      // The cache was deleted, or is shared with another server on the same data folder.
      if (hasCode(error, "stale-base")) this.progress = undefined;
      throw error;
    }
    this.index.prepare();
  }

  /** Costs one read of the head when nothing has changed. */
  private catchUp(project: Project): Promise<Progress> {
    return this.inTurn(async () => {
      const head = await project.head();
      const known = this.progress;
      if (known?.head.epoch === head.epoch && this.index.exists()) return this.follow(project, head, known);
      this.progress = undefined;
      this.progress = await this.compareAll(project, head);
      return this.progress;
    });
  }

  clear(): Promise<void> {
    return this.inTurn(async () => {
      this.progress = undefined;
      await this.index.clear();
    });
  }

  /** Compares the whole project with whatever the cache holds from earlier. */
  private async compareAll(project: Project, head: Head): Promise<Progress> {
    const { documents } = this;
    const view = new ProjectView({ project }, head);
    const [leftOver, indexSeq] = await Promise.all([this.index.keys(), this.index.seq()]);
    const isUnknown = ({ path, after }: File) =>
      leftOver.get(path) !== after?.oid || mayBeMarkupDocument(path);
    async function* findings(): Findings {
      for await (const batch of batchesSince(view, 0)) {
        const present = batch.filter(isPresent);
        const contents = await contentsOfFiles(view, documents, present.filter(isUnknown));
        const changed = contents.filter(({ path, text }) => leftOver.get(path) !== text?.key);
        for (const { path } of present) leftOver.delete(path);
        yield { contents, changed };
      }
      for (const paths of batchesOf([...leftOver.keys()], BATCH_FILES))
        yield { contents: [], changed: paths.map((path) => ({ path })) };
    }
    return this.apply({ head, indexSeq, gaps: new Map(), awaited: new Map() }, head, findings());
  }

  private async follow(project: Project, head: Head, progress: Progress): Promise<Progress> {
    const { documents } = this;
    const view = new ProjectView({ project }, head);
    const stages = progress.awaited.size > 0 ? await documents.stages(project.id) : undefined;
    const mayHaveMoved = ({ row }: { row: string }) => {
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

  /** The progress changes only once the index has. */
  private async apply(progress: Progress, head: Head, findings: Findings): Promise<Progress> {
    const noted: PathContent[] = [];
    const isNoted = ({ path, gap, awaited }: PathContent) =>
      gap || awaited || progress.gaps.has(path) || progress.awaited.has(path);
    async function* batches(): AsyncGenerator<Batch> {
      for await (const { contents, changed } of findings) {
        noted.push(...contents.filter(isNoted));
        const remove = changed.filter(({ text }) => !text).map(({ path }) => path);
        if (changed.length > 0) yield { put: changed.flatMap(({ text }) => text ?? []), remove };
      }
    }
    const some = await unlessEmpty(batches());
    if (some) {
      await this.index.update({ since: progress.indexSeq, seq: head.seq, batches: some });
      progress.indexSeq = head.seq;
    }
    await eachInTurns(noted, ({ path, text, gap, awaited }) => {
      if (gap) progress.gaps.set(path, gap);
      else progress.gaps.delete(path);
      if (awaited) progress.awaited.set(path, { ...awaited, key: text?.key });
      else progress.awaited.delete(path);
    });
    progress.head = head;
    return progress;
  }
}

async function* batchesSince(view: ProjectView, seq: number): AsyncGenerator<File[]> {
  if (seq === view.seq) return;
  const [earlier, later] = await Promise.all([view.at(seq).snapshot(), view.snapshot()]);
  const takeTurns = turnTaker();
  for await (const batch of later.batchesSince(earlier, BATCH_FILES)) {
    yield batch;
    await takeTurns();
  }
}

function isPresent(file: File): file is File & { after: Version } {
  return file.after !== undefined && isSearched(file.path, file.after);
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

/** Formats that nobody expects text from, such as audio, come last, so that they crowd out nothing. */
function coverageOf(seq: number, gaps: Progress["gaps"], isAsked: IsAsked): Coverage {
  // Gaps mostly arrive in path order, so this sort is one pass.
  const all = [...gaps.values()].filter(isAsked).sort(byPath);
  const expected = all.filter(({ status }) => status !== "unsupported");
  const others = all.filter(({ status }) => status === "unsupported");
  const unsearched = expected.concat(others).slice(0, MAX_UNSEARCHED);
  return { seq, unsearched, unsearchedCount: all.length };
}

import pLimit from "p-limit";
import type { Coverage, Unsearched } from "../api/search.ts";
import { eachInTurns } from "../collections/turns.ts";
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
import type { Searchable } from "./types.ts";

const MAX_UNSEARCHED = 100;
const ATTEMPTS = 3;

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
    const view = new ProjectView({ project }, head);
    const [{ present }, leftOver, indexSeq] = await Promise.all([
      view.changesSince(view.at(0)).then(presentAndGone),
      this.index.keys(),
      this.index.seq(),
    ]);
    const unknown: typeof present = [];
    const keys = new Map<string, string>();
    await eachInTurns(present, (file) => {
      const key = leftOver.get(file.path);
      leftOver.delete(file.path);
      if (key === file.after.oid && !mayBeMarkupDocument(file.path)) return;
      unknown.push(file);
      if (key) keys.set(file.path, key);
    });
    const contents = await contentsOfFiles(view, this.documents, unknown);
    await eachInTurns(leftOver.keys(), (path) => contents.push({ path }));
    const progress: Progress = { head, indexSeq, gaps: new Map(), awaited: new Map() };
    const isNew = ({ path, text }: PathContent) => leftOver.has(path) || keys.get(path) !== text?.key;
    return this.apply(progress, head, contents, isNew);
  }

  private async follow(project: Project, head: Head, progress: Progress): Promise<Progress> {
    const stages = progress.awaited.size > 0 ? await this.documents.stages(project.id) : undefined;
    const mayHaveMoved = ({ row }: { row: string }) => {
      const stage = stages?.get(row);
      return !stage || stage !== progress.stages?.get(row);
    };
    const changed =
      head.seq === progress.head.seq ? [] : await this.changes(project, progress.head.seq, head);
    const touched = new Set<string>();
    await eachInTurns(changed, ({ path }) => touched.add(path));
    const awaited = [...progress.awaited.values()].filter(
      (one) => mayHaveMoved(one) && !touched.has(one.path),
    );
    const parsed = await contentsOfDocuments(project, this.documents, awaited);
    const isNew = ({ path, text }: PathContent) =>
      touched.has(path) || progress.awaited.get(path)?.key !== text?.key;
    await this.apply(progress, head, changed.concat(parsed), isNew);
    progress.stages = stages;
    return progress;
  }

  private async changes(project: Project, since: number, head: Head): Promise<PathContent[]> {
    const view = new ProjectView({ project }, head);
    const { present, gone } = await presentAndGone(await view.changesSince(view.at(since)));
    return (await contentsOfFiles(view, this.documents, present)).concat(gone);
  }

  private async apply(
    progress: Progress,
    head: Head,
    contents: PathContent[],
    hasNewText: (content: PathContent) => boolean,
  ): Promise<Progress> {
    const [put, remove]: [Searchable[], string[]] = [[], []];
    await eachInTurns(contents, (content) => {
      if (!hasNewText(content)) return;
      if (content.text) put.push(content.text);
      else remove.push(content.path);
    });
    if (put.length + remove.length > 0) {
      await this.index.update({ since: progress.indexSeq, seq: head.seq, put, remove });
      progress.indexSeq = head.seq;
    }
    await eachInTurns(contents, ({ path, text, gap, awaited }) => {
      if (gap) progress.gaps.set(path, gap);
      else progress.gaps.delete(path);
      if (awaited) progress.awaited.set(path, { ...awaited, key: text?.key });
      else progress.awaited.delete(path);
    });
    progress.head = head;
    return progress;
  }
}

async function presentAndGone(files: Difference[]) {
  const [present, gone]: [{ path: string; after: Version }[], PathContent[]] = [[], []];
  await eachInTurns(files, ({ path, after }) =>
    after && isSearched(path, after) ? present.push({ path, after }) : gone.push({ path }),
  );
  return { present, gone };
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

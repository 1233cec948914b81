import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { excerptOf } from "../api/excerpt.ts";
import type { FindReply, FindRequest, GrepReply, GrepRequest } from "../api/search.ts";
import { getOrInsert } from "../collections/get-or-insert.ts";
import type { Documents } from "../documents/documents.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import type { Excerpt, ExcerptQuery } from "../model/schemas/excerpt.ts";
import { ANY_PROJECT } from "../service/cell.ts";
import { DamagedFile } from "../service/content/damage.ts";
import type { DerivedStore } from "../service/derived-stores.ts";
import type { Project } from "../service/project.ts";
import type { ProjectView } from "../service/read/view.ts";
import type { GitService } from "../service/service.ts";
import { unlessMissing } from "../system/files.ts";
import { contentsOfFiles, textSource } from "./contents.ts";
import { grepDrafts } from "./grep/drafts.ts";
import { isAsked } from "./grep/grep.ts";
import { ProjectSearch } from "./project-search.ts";
import { SearchEngine } from "./search-engine.ts";

/** An index is warmed only once its project's writers and parsers have paused for this long. */
const QUIET_MS = 1500;
/** How long this process's cache may keep text that was deleted or purged through another. */
const SWEEP_MS = 10 * 60_000;

const TEXT_POLL_MS = 100;

interface SearchOptions {
  workerFile: string;
  cacheDir: string;
  /** A process that only parses has no use for an index. */
  answersQueries: boolean;
}

/** `grep` and `find` for every project. The indexes of those that have parsed text, or have been searched, update in the background. */
export class Search implements DerivedStore {
  private readonly engine: SearchEngine;
  private readonly cacheDir: string;
  private readonly projects = new Map<string, ProjectSearch>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly sweeps = setInterval(() => this.sweep(), SWEEP_MS).unref();
  private readonly warming = pLimit(1);
  private isClosed = false;

  constructor(
    private readonly service: GitService,
    private readonly documents: Documents,
    options: SearchOptions,
  ) {
    this.engine = new SearchEngine(options.workerFile);
    this.cacheDir = options.cacheDir;
    service.cell.headMoves.on(ANY_PROJECT, this.noticeChange);
    if (options.answersQueries) documents.events.on("text", this.warmWhenQuiet);
  }

  async grep(project: Project, request: GrepRequest): Promise<GrepReply> {
    if (request.drafts) {
      const { seq } = await project.head();
      return { ...(await grepDrafts(project, request)), seq, unsearched: [], unsearchedCount: 0 };
    }
    return this.of(project.id).query(project, isAsked(request), (index) => index.grep(request));
  }

  async find(project: Project, request: FindRequest): Promise<FindReply> {
    const isWiki = (await project.head()).kind === "knowledge";
    return this.of(project.id).query(project, isAsked(request), (index) =>
      index.find({ ...request, isWiki }),
    );
  }

  /** A part of the text that `grep` searches for a path. It waits up to `waitMs` for a document's first text. */
  async excerpt(view: ProjectView, path: string, query: ExcerptQuery, waitMs = 0): Promise<Excerpt> {
    const version = await view.file(path);
    const [content] = version ? await contentsOfFiles(view, this.documents, [{ path, after: version }]) : [];
    const { status, reason } = content?.gap ?? {};
    if (content?.text) {
      const excerpt = await excerptOf(await textSource(content.text), query);
      return status === "pending" || status === "partial" ? { ...excerpt, status, reason } : excerpt;
    }
    if (status === "pending" && waitMs > 0 && !this.isClosed) {
      await sleep(TEXT_POLL_MS);
      return this.excerpt(view, path, query, waitMs - TEXT_POLL_MS);
    }
    const name = JSON.stringify(path);
    if (!version || !content) {
      const hint = "Paths run from the project root, and letter case counts.";
      throw new CairnError("not-found", `There is no file ${name}.`, { hint });
    }
    const { pointer } = await view.blobFacts(version.oid);
    if (pointer && view.project.cell.largeFiles.damage.has(view.project.id, pointer))
      throw new DamagedFile({ ...pointer, path });
    const detail = `${name} has no text. ${reason ?? ""}`;
    throw new CairnError("not-found", detail.trim(), {
      hint: status === "pending" ? "Try again shortly." : "Read the file itself.",
    });
  }

  /** Deletes all that is cached of a project. The next query builds it again from the head. */
  dropCache(projectId: string): Promise<void> {
    return this.of(projectId).clear();
  }

  readonly sourceMended = (projectId: string) => this.dropCache(projectId);

  async close(): Promise<void> {
    this.isClosed = true;
    this.service.cell.headMoves.off(ANY_PROJECT, this.noticeChange);
    clearInterval(this.sweeps);
    for (const timer of this.timers.values()) clearTimeout(timer);
    await this.engine.close();
    await this.warming(() => {});
  }

  private of(projectId: string): ProjectSearch {
    return getOrInsert(
      this.projects,
      projectId,
      () => new ProjectSearch(this.engine.index(join(this.cacheDir, projectId)), this.documents),
    );
  }

  private sweep(): void {
    for (const projectId of unlessMissing(() => readdirSync(this.cacheDir)) ?? [])
      this.warmWhenQuiet(projectId);
  }

  private readonly noticeChange = (projectId: string): void => {
    if (this.projects.has(projectId)) this.warmWhenQuiet(projectId);
  };

  private readonly warmWhenQuiet = (projectId: string): void => {
    const warm = () => {
      this.timers.delete(projectId);
      void this.warming(() => this.warm(projectId));
    };
    this.timers.set(projectId, this.timers.get(projectId)?.refresh() ?? setTimeout(warm, QUIET_MS).unref());
  };

  /** A failure costs nothing but time: the next query catches up by itself. */
  private async warm(projectId: string): Promise<void> {
    try {
      if (this.isClosed) return;
      const [search, head] = [this.of(projectId), await this.service.cell.ledger.head(projectId)];
      if (!head) await search.clear();
      else if (!search.reflects(head)) await search.catchUp(this.service.project(projectId));
    } catch (error) {
      if (!this.isClosed && !hasCode(error, "not-found"))
        this.service.cell.log.warn({ err: error }, "indexing failed");
    }
  }
}

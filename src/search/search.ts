import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { excerptOf } from "../api/excerpt.ts";
import type { FindReply, FindRequest, GrepReply, GrepRequest } from "../api/search.ts";
import { getOrInsert } from "../collections/get-or-insert.ts";
import type { Documents } from "../documents/documents.ts";
import { CairnError } from "../model/errors.ts";
import type { Excerpt, ExcerptQuery } from "../model/schemas/excerpt.ts";
import { DamagedFile } from "../service/content/damage.ts";
import type { DerivedStore } from "../service/derived-stores.ts";
import type { Project } from "../service/project.ts";
import type { ProjectView } from "../service/read/view.ts";
import type { GitService } from "../service/service.ts";
import { contentsOfFiles, textSource } from "./contents.ts";
import { grepDrafts } from "./grep/drafts.ts";
import { Indexer } from "./indexer.ts";
import { ProjectSearch } from "./project-search.ts";
import { scopeOf } from "./scope.ts";
import { SearchEngine } from "./search-engine.ts";

const TEXT_POLL_MS = 100;

interface SearchOptions {
  workerFile: string;
  cacheDir: string;
  answersQueries: boolean;
  followersCaughtUp(): Promise<void>;
}

/** `grep` and `find` for every project. */
export class Search implements DerivedStore {
  private readonly engine: SearchEngine;
  private readonly cacheDir: string;
  private readonly projects = new Map<string, ProjectSearch>();
  private readonly indexer: Indexer;
  private isClosed = false;

  constructor(
    service: GitService,
    private readonly documents: Documents,
    options: SearchOptions,
  ) {
    this.engine = new SearchEngine(options.workerFile);
    this.cacheDir = options.cacheDir;
    this.indexer = new Indexer(service, { ...options, searchOf: (id) => this.of(id) });
    if (options.answersQueries) documents.events.on("text", this.indexer.noticeChange);
  }

  async grep(project: Project, request: GrepRequest): Promise<GrepReply> {
    if (request.drafts) {
      const { seq } = await project.head();
      return { ...(await grepDrafts(project, request)), seq, unsearched: [], unsearchedCount: 0 };
    }
    return this.of(project.id).query(project, scopeOf(request), (index) => index.grep(request));
  }

  async find(project: Project, request: FindRequest): Promise<FindReply> {
    const isWiki = (await project.head()).kind === "knowledge";
    return this.of(project.id).query(project, scopeOf(request), (index) =>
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
      const isFolder = !version && (await view.entry(path));
      const hint = isFolder
        ? "It is a folder. Name a file in it."
        : "Paths run from the project root, and letter case counts.";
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
    await Promise.all([this.indexer.close(), this.engine.close()]);
  }

  private of(projectId: string): ProjectSearch {
    return getOrInsert(
      this.projects,
      projectId,
      () => new ProjectSearch(this.engine.index(join(this.cacheDir, projectId)), this.documents),
    );
  }
}

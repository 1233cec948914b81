import type { CuratorCursor, PageList, WikiIndex, WikiPage, WikiReport, WikiSource } from "../api/wiki.ts";
import type { Connection } from "./sdk/http/connection.ts";
import { encodePath } from "./sdk/http/encode-path.ts";

/** What is derived from a knowledge project's pages, and its sources. Pages are written like any other file. */
export class WikiClient {
  private readonly connection: Connection;
  private readonly path: string;

  constructor(connection: Connection, path: string) {
    this.connection = connection;
    this.path = path;
  }

  /** A line for each page, as text for an agent's context. */
  index(query: { characters?: number } = {}): Promise<WikiIndex> {
    return this.get("/index", query);
  }

  pages(query: { after?: string; limit?: number } = {}): Promise<PageList> {
    return this.get("/pages", query);
  }

  /** A page by its path, or by whatever a link may call it. */
  page(name: string): Promise<WikiPage> {
    return this.get(`/pages/${encodePath(name)}`);
  }

  /** Orphans, missing pages and stale citations. */
  report(query: { limit?: number } = {}): Promise<WikiReport> {
    return this.get("/report", query);
  }

  async sources(): Promise<WikiSource[]> {
    return (await this.get<{ sources: WikiSource[] }>("/sources")).sources;
  }

  /** For an owner of a project of files: the wikis that have it as a source. */
  async followers(): Promise<string[]> {
    return (await this.get<{ followers: string[] }>("/followers")).followers;
  }

  /** Has the curator follow a project. Needs an owner of both. */
  async addSource(name: string): Promise<void> {
    await this.connection.json({ method: "PUT", path: this.sourcePath(name) });
  }

  removeSource(name: string): Promise<void> {
    return this.connection.remove(this.sourcePath(name));
  }

  async moveCursor(source: string, cursor: CuratorCursor): Promise<void> {
    await this.connection.json({ method: "PUT", path: `${this.sourcePath(source)}/cursor`, json: cursor });
  }

  private sourcePath(name: string): string {
    return `${this.path}/sources/${encodeURIComponent(name)}`;
  }

  private get<T>(rest: string, query?: Record<string, string | number | undefined>): Promise<T> {
    return this.connection.json({ method: "GET", path: this.path + rest, query });
  }
}

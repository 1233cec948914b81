import type {
  Blame,
  CatchUp,
  Listing,
  LogPage,
  Restore,
  Summary,
  TakenBack,
  Undo,
} from "../../api/history.ts";
import type { DiffBounds } from "../../merge/diff/diff.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import { type Call, idempotencyKey } from "./http/connection.ts";
import { encodePath } from "./http/encode-path.ts";

export interface LogQuery {
  /** A file or folder, followed back through renames. */
  path?: string;
  /** A name, or `dana/analyst` for the analyst that works for dana. */
  actor?: string;
  /** Where several actors' runs have this name: the caller's, or else all. */
  run?: string;
  /** ISO 8601. `from` is included and `until` is not. */
  from?: string;
  until?: string;
  /** Seqs, neither of them included. */
  since?: number;
  before?: number;
  limit?: number;
  /** Cuts each change's `paths` to this many. */
  maxPaths?: number;
}

/** The part of a project's client that looks back, and takes back. Paths run from the project root. */
export abstract class ProjectHistory {
  abstract call<T>(method: string, rest: string, options?: Partial<Call>): Promise<T>;

  /** A page of a folder, by default the root. `recursive` lists the files at every depth instead. */
  list(
    path = "",
    query: { at?: number; after?: string; limit?: number; recursive?: boolean; named?: string } = {},
  ): Promise<Listing> {
    return this.call("GET", path === "" ? "/tree" : `/tree/${encodePath(path)}`, { query });
  }

  /** The files and folders whose path holds every word of `q`, best first. */
  matchNames(q: string, { limit, signal }: { limit?: number; signal?: AbortSignal } = {}): Promise<Listing> {
    return this.call("GET", "/names", { query: { q, limit }, signal });
  }

  /** A page of the changes that this actor has not looked at, oldest first. `moveCursor` marks them as seen. */
  catchUp(query: { since?: number; limit?: number } = {}): Promise<CatchUp> {
    return this.call("GET", "/catch-up", { query });
  }

  /** What happened since this actor last looked, by actor and run. `moveCursor(summary.head)` marks it as seen. */
  summary(query: { since?: number } = {}): Promise<Summary> {
    return this.call("GET", "/summary", { query });
  }

  /** A page of changes, newest first. */
  log(query: LogQuery = {}): Promise<LogPage> {
    return this.call("GET", "/log", { query: { ...query } });
  }

  /** A page of the changes that deleted files which are still gone, each with just those as its `paths`. */
  deleted(query: Pick<LogQuery, "path" | "before" | "limit" | "maxPaths"> = {}): Promise<LogPage> {
    return this.call("GET", "/deleted", { query });
  }

  /** By default `to` is the head and `from` the change before `to`, so `{ to: 7 }` is what change 7 did. */
  diff(query: DiffBounds & { from?: number; to?: number } = {}): Promise<Diff> {
    return this.call("GET", "/diff", { query: { ...query } });
  }

  /** The change and actor that last wrote each line. `after` is a line number. */
  blame(path: string, query: { at?: number; after?: number; limit?: number } = {}): Promise<Blame> {
    return this.call("GET", `/blame/${encodePath(path)}`, { query });
  }

  /**
   * Takes back one change or what is left of a run as one new change, and keeps all other edits.
   * What has been undone already is left alone, and `undoneBy` says by which change.
   * @example const { diff } = await project.undo({ run, dryRun: true });
   */
  undo(undo: Undo, { id }: { id?: string } = {}): Promise<TakenBack> {
    return this.call("POST", "/undo", { json: undo, headers: idempotencyKey(id) });
  }

  /** Makes files and folders what they were at a seq, as one new change. */
  restore(restore: Restore, { id }: { id?: string } = {}): Promise<TakenBack> {
    return this.call("POST", "/restore", { json: restore, headers: idempotencyKey(id) });
  }
}

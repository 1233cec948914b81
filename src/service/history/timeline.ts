import { type Database, inBatches } from "../../storage/database.ts";
import type { HistoryTables } from "../../storage/tables.ts";
import type { Past } from "./past.ts";

export interface ChangeFilter {
  /** A file or folder, followed back through renames. */
  path?: string;
  /** The seq at which it had that name; by default the head. */
  at?: number;
  actor?: string;
  run?: string;
  /** The key of the actor whose `run` is meant. */
  owner?: string;
  /** Milliseconds since 1970. `from` is included and `until` is not. */
  from?: number;
  until?: number;
  /** Seqs, neither of them included. */
  since?: number;
  before?: number;
}

/** A change, and the name that the path had after it. */
export interface PathChange {
  seq: number;
  path: string;
}

export type RenamesByOldPath = Map<string, { seq: number; to: string }[]>;

export type UndoRow = HistoryTables["history_undos"];

/** Both ends are included. */
interface Span {
  first: number;
  last: number;
}

const COUNTED_UP_TO = 2000;

/** Questions to the index of one project. */
export class Timeline {
  private readonly project: string;

  constructor(
    private readonly database: Database,
    readonly past: Past,
  ) {
    this.project = past.view.project.id;
  }

  /** Newest first. */
  async find(filter: ChangeFilter, limit: number): Promise<PathChange[]> {
    const span = await this.spanOf(filter);
    const hits: PathChange[] = [];
    let { path = "", at: last = this.past.view.seq } = filter;
    while (last >= span.first && hits.length < limit) {
      const rename = await this.renameInto(path, last);
      const named = { first: Math.max(span.first, rename?.seq ?? 0), last: Math.min(span.last, last) };
      for (const { seq } of await this.marked({ ...filter, path }, named, limit - hits.length))
        hits.push({ seq, path });
      if (!rename) break;
      [path, last] = [rename.old_path, rename.seq - 1];
    }
    return hits;
  }

  /** Every rename after `since` of these paths, and of the names that they went on to have. Oldest first. */
  async renamesOf(paths: string[], since: number): Promise<RenamesByOldPath> {
    const renames: RenamesByOldPath = new Map();
    for (let names = paths; names.length > 0; ) {
      const unasked = [...new Set(names)].filter((name) => !renames.has(name));
      for (const name of unasked) renames.set(name, []);
      names = [];
      for (const batch of inBatches(unasked)) {
        const later = this.renames().where("old_path", "in", batch).where("seq", ">", since);
        for (const row of await later.where("seq", "<=", this.past.view.seq).orderBy("seq").execute()) {
          renames.get(row.old_path)?.push({ seq: row.seq, to: row.new_path });
          names.push(row.new_path);
        }
      }
    }
    return renames;
  }

  /** The keys of the actors who have given a run this name, in the order in which they began. */
  async ownersOf(run: string): Promise<string[]> {
    const runs = this.database.selectFrom("history_runs").select("actor");
    const named = runs.where((row) => row.and({ project: this.project, run }));
    const rows = await named.where("seq", "<=", this.past.view.seq).orderBy("seq").execute();
    return rows.map(({ actor }) => actor);
  }

  /** The rows of the undos among `seqs`, or of those that have them as targets. Oldest first. */
  async undoRows(column: "seq" | "target", seqs: number[]): Promise<UndoRow[]> {
    const undos = this.database.selectFrom("history_undos").selectAll().where("project", "=", this.project);
    const pages = [];
    for (const batch of inBatches(seqs)) pages.push(await undos.where(column, "in", batch).execute());
    return pages
      .flat()
      .filter(({ seq }) => seq <= this.past.view.seq)
      .sort((a, b) => a.seq - b.seq);
  }

  /** For each of these names that a change between two seqs touched, the first that did. Renames are not followed. */
  async nextChanges(
    paths: string[],
    since: number,
    before = this.past.view.seq + 1,
  ): Promise<Map<string, number>> {
    const next = new Map<string, number>();
    for (const batch of inBatches(since + 1 < before ? paths : [])) {
      const byMark = new Map(batch.map((path) => [MARKS.path(path), path]));
      const rows = await this.database
        .selectFrom("history_marks")
        .select(({ fn }) => ["mark", fn.min("seq").as("seq")])
        .where("project", "=", this.project)
        .where("mark", "in", [...byMark.keys()])
        .where((row) => row.between("seq", since + 1, before - 1))
        .groupBy("mark")
        .execute();
      for (const { mark, seq } of rows) next.set(byMark.get(mark) as string, seq);
    }
    return next;
  }

  private renameInto(path: string, last: number) {
    const earlier = this.renames().where("new_path", "=", path).where("seq", "<=", last);
    return earlier.orderBy("seq", "desc").limit(1).executeTakeFirst();
  }

  private renames() {
    return this.database.selectFrom("history_renames").selectAll().where("project", "=", this.project);
  }

  /** Walks the rarest of the filter's marks, and looks the others up. */
  private async marked({ run, owner, path, actor, from, until }: ChangeFilter, span: Span, limit: number) {
    const marks = [run && MARKS.run(run, owner), path && MARKS.path(path), actor && MARKS.actor(actor)];
    const [rarest = MARKS.path(""), ...others] = await this.rarestFirst(
      marks.flatMap((mark) => mark || []),
      span,
    );
    let query = this.having(rarest, span);
    if (from !== undefined) query = query.where("hit.time", ">=", from);
    if (until !== undefined) query = query.where("hit.time", "<", until);
    for (const mark of others) {
      query = query.where(({ exists, selectFrom }) =>
        exists(
          selectFrom("history_marks as other")
            .select("other.seq")
            .where("other.project", "=", this.project)
            .where("other.mark", "=", mark)
            .whereRef("other.seq", "=", "hit.seq"),
        ),
      );
    }
    return query.orderBy("hit.seq", "desc").limit(limit).execute();
  }

  private async rarestFirst(marks: string[], span: Span): Promise<string[]> {
    if (marks.length < 2) return marks;
    const counted = marks.map(async (mark) => {
      const sample = this.database.selectFrom(this.having(mark, span).limit(COUNTED_UP_TO).as("sample"));
      const { count } = await sample
        .select(({ fn }) => fn.countAll<number>().as("count"))
        .executeTakeFirstOrThrow();
      return { mark, count };
    });
    return (await Promise.all(counted)).sort((a, b) => a.count - b.count).map(({ mark }) => mark);
  }

  private having(mark: string, { first, last }: Span) {
    return this.database
      .selectFrom("history_marks as hit")
      .select("hit.seq")
      .where((row) => row.and({ project: this.project, mark }))
      .where((row) => row.between("hit.seq", first, last));
  }

  /** Turns times into seqs. Apart from backdated changes, the two rise together. */
  private async spanOf({ since = 0, before = Infinity, from, until }: ChangeFilter): Promise<Span> {
    const span = { first: since + 1, last: Math.min(before - 1, this.past.view.seq) };
    const times = (backdated: 0 | 1) =>
      this.database.selectFrom("history_times").where((row) => row.and({ project: this.project, backdated }));
    const inOrder = (direction: "asc" | "desc") =>
      times(0).select("seq").orderBy("time", direction).orderBy("seq", direction).limit(1);
    if (from !== undefined) {
      const first = await inOrder("asc").where("time", ">=", from).executeTakeFirst();
      span.first = Math.max(span.first, first?.seq ?? span.last + 1);
    }
    if (until !== undefined) {
      const last = await inOrder("desc").where("time", "<", until).executeTakeFirst();
      const backdated = times(1).select(({ fn }) => fn.max("seq").as("seq"));
      const stray = await backdated.where("time", "<", until).executeTakeFirst();
      span.last = Math.min(span.last, Math.max(last?.seq ?? 0, stray?.seq ?? 0));
    }
    return span;
  }
}

/** What the index files a change under. Every change has the mark of the root folder, "". */
export const MARKS = {
  path: (path: string) => `p:${path}`,
  /** By name or by key. */
  actor: (name: string) => `a:${name.normalize("NFC").toLowerCase()}`,
  /** Without the key of its owner, it covers every run of that name. */
  run: (run: string, owner?: string) => (owner === undefined ? `r:${run}` : `r:${run} ${owner}`),
};

import { randomUUID } from "node:crypto";
import { setImmediate as letOthersWork } from "node:timers/promises";
import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import { KeyedMutex } from "../../jobs/keyed-mutex.ts";
import { impliedFolderRenames, type Rename, withRenames } from "../../merge/diff/renames.ts";
import { actorKey } from "../../model/access.ts";
import { foldersAbove } from "../../model/paths.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { Difference } from "../../model/version.ts";
import { type Database, inBatches } from "../../storage/database.ts";
import { insertIfAbsent } from "../../storage/inserts.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { insertRows } from "../../storage/plain-sql.ts";
import type { HistoryTables } from "../../storage/tables.ts";
import type { DerivedStore } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { ifFreed, Past } from "./past.ts";
import { MARKS, Timeline } from "./timeline.ts";
import { mayBeUndo, undoRowsFor } from "./undo/index-rows.ts";

/** Finds changes by path, actor, run and time. It is built from the ledger's changes, in the background. */
export class HistoryIndex implements DerivedStore {
  readonly follower = {
    name: "history",
    catchUp: ({ project, head }: ProjectView) => this.extend(project, head),
  };
  private readonly mutex = new KeyedMutex();

  constructor(private readonly database: Database) {}

  /** The history up to a view. Whatever the follower has not reached yet is indexed first. */
  async timeline(view: ProjectView): Promise<Timeline> {
    await this.extend(view.project, view.head);
    return new Timeline(this.database, new Past(view));
  }

  readonly delete = (projectId: string) => forgetIndex(this.database, projectId);
  /** The next query builds the index again. */
  readonly purge = this.delete;

  /** Callers take turns, so that no work is done twice. */
  private extend(project: Project, head: Head): Promise<void> {
    return this.mutex.run(project.id, () => extendIndex(this.database, project, head));
  }
}

type Build = HistoryTables["history_builds"];
type RowTable = Exclude<keyof HistoryTables, "history_builds">;
type Row = { [Table in RowTable]: { table: Table; values: HistoryTables[Table] } }[RowTable];

const ROW_TABLES: RowTable[] = [
  "history_marks",
  "history_times",
  "history_renames",
  "history_runs",
  "history_undos",
];
const CHANGES_PER_STEP = 200;
const PATHS_PER_STEP = 2000;
/** Acceptance may share the database, and waits for at most one such transaction. */
const ROWS_PER_TRANSACTION = 1500;

/** Brings the index up to `head`. Several processes may do so at once, and any may die half way. */
export async function extendIndex(database: Database, project: Project, head: Head): Promise<void> {
  for (;;) {
    const build = await currentBuild(database, project.id);
    if (build.seq >= head.seq) return;
    const limit = Math.min(CHANGES_PER_STEP, head.seq - build.seq);
    const changes = await project.cell.ledger.changes(project.id, { since: build.seq, limit });
    // Only a deleted project has no rows below its head.
    if (changes.length === 0) return forgetIndex(database, project.id);
    const past = new Past(new ProjectView({ project }, head));
    const reached = { ...build };
    const step = stepOf(changes);
    const rows: Row[][] = [];
    if (mayBeUndo(step[0] as Change)) {
      const before = new Timeline(database, new Past(past.view.at(build.seq)));
      const undoRows = await undoRowsFor(before, step[0] as Change);
      rows.push(undoRows.map((values) => ({ table: "history_undos", values })));
    }
    const renames = await renamesOfEach(past, step);
    for (const [index, change] of step.entries()) {
      rows.push(await rowsFor(project.id, change, renames[index] as Rename[], reached.latest_time));
      reached.seq = change.seq;
      reached.latest_time = Math.max(reached.latest_time, Date.parse(change.time));
    }
    const batches = [...inBatches(([] as Row[]).concat(...rows), ROWS_PER_TRANSACTION)];
    for (const batch of batches) {
      if (!(await store(database, batch, build, batch === batches.at(-1) ? reached : build))) break;
      await letOthersWork();
    }
  }
}

/** The first changes, as many as can be indexed together. What an undo did depends on all before it, so it begins a step. */
function stepOf(changes: Change[]): Change[] {
  let paths = 0;
  const end = changes.findIndex((change, index) => {
    paths += change.paths.length;
    return index > 0 && (paths > PATHS_PER_STEP || mayBeUndo(change));
  });
  return end === -1 ? changes : changes.slice(0, end);
}

export function forgetIndex(database: Database, project: string): Promise<void> {
  return database.transaction().execute(async (transaction) => {
    for (const table of ["history_builds" as const, ...ROW_TABLES])
      await transaction.deleteFrom(table).where("project", "=", project).execute();
  });
}

async function currentBuild(database: Database, project: string): Promise<Build> {
  const builds = database.selectFrom("history_builds").selectAll();
  const build = await builds.where("project", "=", project).executeTakeFirst();
  if (build) return build;
  await insertIfAbsent(database, "history_builds", { project, build: randomUUID(), seq: 0, latest_time: 0 });
  return currentBuild(database, project);
}

/** False when someone else has moved the index on, or has had it forgotten. */
function store(database: Database, rows: Row[], from: Build, to: Build): Promise<boolean> {
  return database.transaction().execute(async (transaction) => {
    const { numUpdatedRows } = await transaction
      .updateTable("history_builds")
      .set({ seq: to.seq, latest_time: to.latest_time })
      .where((row) => row.and({ project: from.project, build: from.build, seq: from.seq }))
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) return false;
    for (const table of ROW_TABLES) {
      const values = rows.flatMap((row) => (row.table === table ? [row.values] : []));
      for (const batch of inBatches(values, 100))
        await insertRows(transaction, table, batch, "on conflict do nothing");
    }
    return true;
  });
}

async function rowsFor(
  project: string,
  change: Change,
  renames: Rename[],
  latestTime: number,
): Promise<Row[]> {
  const { seq, actor, run, paths } = change;
  const time = Date.parse(change.time);
  const touched = new Set([""]);
  await eachInTurns(paths, (path) => {
    for (const name of [path, ...foldersAbove(path)]) touched.add(name);
  });
  const owner = actorKey(actor);
  const marks = [
    ...new Set([actor.name, owner].map(MARKS.actor)),
    ...(run ? [MARKS.run(run), MARKS.run(run, owner)] : []),
    ...(await mapInTurns([...touched], MARKS.path)),
  ];
  const rows = await mapInTurns(
    marks,
    (mark): Row => ({ table: "history_marks", values: { project, seq, time, mark } }),
  );
  rows.push({ table: "history_times", values: { project, seq, time, backdated: time < latestTime ? 1 : 0 } });
  if (run) rows.push({ table: "history_runs", values: { project, run, actor: owner, seq } });
  for (const { from, to } of renames)
    rows.push({ table: "history_renames", values: { project, seq, old_path: from, new_path: to } });
  return rows;
}

/**
 * Listing what a change did waits for Git several times, so one after another would fall behind busy writers.
 * Texts are still compared for one change at a time: long ones go to the workers that writers' merges wait for.
 */
async function renamesOfEach(past: Past, changes: Change[]): Promise<Rename[][]> {
  const list = async ({ seq, paths }: Change) => ({
    seq,
    differences: seq === 1 || paths.length < 2 ? [] : await past.differences(seq - 1, seq).catch(ifFreed([])),
  });
  const listed = await mapInTurns(changes, list, changes.length);
  return mapInTurns(listed, ({ seq, differences }) => renamesAt(past, seq, differences).catch(ifFreed([])));
}

/** A folder counts as renamed when the old name is gone and the new one is new. */
async function renamesAt(past: Past, seq: number, differences: Difference[]): Promise<Rename[]> {
  const alterations = await withRenames(differences, past);
  const renames: Rename[] = [];
  await eachInTurns(alterations, ({ from, path }) => from !== undefined && renames.push({ from, to: path }));
  const [before, after] = [past.view.at(seq - 1), past.view.at(seq)];
  for (const folder of await impliedFolderRenames(renames)) {
    if (!(await after.entry(folder.from)) && !(await before.entry(folder.to))) renames.push(folder);
  }
  return renames;
}

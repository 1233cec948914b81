/** An index of the outbox, which can always be built again. Times are milliseconds since 1970. */
export interface HistoryTables {
  /** How far the index reaches. Each building has an id, so that a forgotten one can add no more. */
  history_builds: { project: string; build: string; seq: number; latest_time: number };
  /** One row for a change's actor, two for its run, and one for each file and folder that it touched. */
  history_marks: { project: string; mark: string; seq: number; time: number };
  /** A change is backdated when an earlier one has a later time, as in imported history. */
  history_times: { project: string; backdated: 0 | 1; time: number; seq: number };
  history_renames: { project: string; seq: number; old_path: string; new_path: string };
  /** Each actor, by its key, who has given a run this name, and the first change of that run. */
  history_runs: { project: string; run: string; actor: string; seq: number };
  /**
   * What the undo `seq` did. It took back each `step`, which may be an undo too. In the end that leaves
   * ordinary changes `undone`, or `redone`.
   */
  history_undos: { project: string; seq: number; effect: "step" | "undone" | "redone"; target: number };
}

import type { LogPage, ProjectClient } from "../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import type { Run } from "./runs.ts";
import type { LoggedChange } from "./use-feed.ts";

/** A run's newest changes, up to change `at`. */
export function loadRun(project: ProjectClient, run: Run, at?: number): Promise<LogPage> {
  return project.log({ ...run, before: at && at + 1, limit: 1000, maxPaths: 0 });
}

/** What an undo of a run would take back. Its undos of its own changes stay. */
export function changesLeft(run: LoggedChange[]): LoggedChange[] {
  const own = new Set(run.map(({ seq }) => seq));
  return run.filter(({ undoneBy, undoes }) => !undoneBy && !undoes?.every((seq) => own.has(seq)));
}

/** A run may reach beyond the changes that are shown, so the server is asked once those are all undone. Until it answers, they decide. */
export function useIsRunUndone(run: Run | undefined, shown: LoggedChange[]): boolean {
  const { project } = useProject();
  const mayBe = run !== undefined && changesLeft(shown).length === 0;
  const marks = shown.map(({ seq, undoneBy }) => `${seq} ${undoneBy}`).join();
  const { data, error } = useProjectQuery(["run", run, marks], () => loadRun(project, run as Run), {
    enabled: mayBe,
  });
  return mayBe && (data ? !data.next && changesLeft(data.changes).length === 0 : !error);
}

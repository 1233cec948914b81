import { useProject } from "../project-context.tsx";
import { useSession } from "../session.tsx";
import { useAction, useLoad } from "../ui/index.ts";

/**
 * The seq that this person had seen when the visit began. The tab remembers it, since the cursor on the server
 * moves on to `shown` for the next visit.
 */
export function useLastVisit(shown?: number) {
  const { project, name } = useProject();
  const key = `last-visit ${useSession().person?.name} ${name}`;
  const {
    data: since,
    error,
    reload,
  } = useLoad(async () => {
    const cursor = await project.cursor();
    const since = Math.min(cursor, Number(sessionStorage.getItem(key) ?? cursor));
    sessionStorage.setItem(key, `${since}`);
    return since;
  }, [project, key]);
  const isKnown = since !== undefined;
  useLoad(
    async () => isKnown && shown && !document.hidden && project.moveCursor(shown),
    [project, isKnown, shown],
  );
  const markSeen = useAction(async (seq: number) => {
    await project.moveCursor(seq);
    sessionStorage.setItem(key, `${seq}`);
    reload();
  });
  return { since, markSeen: markSeen.run, error: error ?? markSeen.error };
}

import { useEffect } from "react";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { useSession } from "../session.tsx";
import { useAction } from "../ui/index.ts";

/**
 * The seq that this person had seen when the visit began. The tab remembers it, since the cursor on the server
 * moves on for the next visit, once all the changes up to `shown.to` have been on the page.
 */
export function useLastVisit(shown?: { from: number; to: number }) {
  const { project, name, reload } = useProject();
  const key = `last-visit ${useSession().person?.name} ${name}`;
  const { data, error } = useProjectQuery(
    ["last visit"],
    async () => {
      const cursor = await project.cursor();
      const since = Math.min(cursor, Number(sessionStorage.getItem(key) ?? cursor));
      sessionStorage.setItem(key, `${since}`);
      return { cursor, since };
    },
    { gcTime: Number.POSITIVE_INFINITY },
  );
  const seen = data && shown && shown.from <= data.cursor + 1 ? shown.to : undefined;
  useEffect(() => {
    // If this fails, the next visit shows the same changes as new, which loses nothing.
    if (seen && !document.hidden) project.moveCursor(seen).catch(() => {});
  }, [project, seen]);
  const markSeen = useAction(async (seq: number) => {
    await project.moveCursor(seq);
    sessionStorage.setItem(key, `${seq}`);
    await reload("last visit");
  });
  return { since: data?.since, markSeen: markSeen.run, error: error ?? markSeen.error };
}

import { useEffect, useRef, useState } from "react";
import type { LogPage, ProjectClient } from "../../src/client/browser.ts";
import { useProject } from "../project-context.tsx";
import { useAction } from "../ui/index.ts";

export type LoggedChange = LogPage["changes"][number];

const PAGE = { limit: 200, maxPaths: 12 };

/** The newest changes, kept up with the head. `older` adds the page before them. */
export function useFeed({ actor }: { actor?: string }) {
  const { project, head, isLive } = useProject();
  const [feed, setFeed] = useState<LogPage>();
  const [error, setError] = useState<unknown>();
  const isLoading = useRef(false);
  useEffect(() => {
    if (isLoading.current || (feed && (!isLive || feed.head >= head))) return;
    isLoading.current = true;
    const loaded = loadNews(project, actor, feed).finally(() => {
      isLoading.current = false;
    });
    loaded.then(({ page, remark }) => {
      setError(undefined);
      // A page that does not reach back to what is shown replaces it, so that the list has no hole.
      setFeed((shown) =>
        !shown || page.next
          ? page
          : { ...shown, head: page.head, changes: [...page.changes, ...shown.changes.map(remark)] },
      );
    }, setError);
  }, [project, actor, head, isLive, feed]);
  const older = useAction(async () => {
    const before = feed?.next;
    const page = await project.log({ ...PAGE, actor, before });
    setFeed((shown) =>
      shown && shown.next === before
        ? { ...shown, next: page.next, changes: [...shown.changes, ...page.changes] }
        : shown,
    );
  });
  return { feed, older, error: error ?? older.error };
}

/** The changes since `shown`. If anyone's undo is among them, `remark` brings an entry's mark up to date. */
async function loadNews(project: ProjectClient, actor: string | undefined, shown?: LogPage) {
  const since = shown?.head;
  const page = await project.log({ ...PAGE, actor, since });
  const everyones = shown && actor ? await project.log({ ...PAGE, since }) : page;
  const oldest = shown?.changes.at(-1)?.seq;
  const marks = new Map<number, number | undefined>();
  const isStale = oldest && !page.next && (everyones.next || everyones.changes.some(({ undoes }) => undoes));
  for (let before = isStale ? page.head + 1 : undefined; before && oldest; ) {
    const again = await project.log({ actor, since: oldest - 1, before, limit: 1000, maxPaths: 0 });
    for (const { seq, undoneBy } of again.changes) marks.set(seq, undoneBy);
    before = again.next;
  }
  const remark = (entry: LoggedChange) =>
    marks.has(entry.seq) ? { ...entry, undoneBy: marks.get(entry.seq) } : entry;
  return { page, remark };
}

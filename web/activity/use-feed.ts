import { useEffect, useRef, useState } from "react";
import type { LogPage } from "../../src/client/browser.ts";
import { useProject } from "../project-context.tsx";
import { useAction } from "../ui/index.ts";

export type Entry = LogPage["changes"][number];

const PAGE = { limit: 200, maxPaths: 12 };

/** The newest changes, kept up with the head. `older` adds the page before them. */
export function useFeed({ actor, isPaused }: { actor?: string; isPaused?: boolean }) {
  const { project, head, isLive } = useProject();
  const [feed, setFeed] = useState<LogPage>();
  const [error, setError] = useState<unknown>();
  const isLoading = useRef(false);
  useEffect(() => {
    if (isPaused || isLoading.current || (feed && (!isLive || feed.head >= head))) return;
    isLoading.current = true;
    const loaded = project.log({ ...PAGE, actor, since: feed?.head }).finally(() => {
      isLoading.current = false;
    });
    loaded.then((page) => {
      setError(undefined);
      // A page that does not reach back to what is shown replaces it, so that the list has no hole.
      setFeed((shown) =>
        !shown || page.next
          ? page
          : { ...shown, head: page.head, changes: [...page.changes, ...shown.changes] },
      );
    }, setError);
  }, [project, actor, isPaused, head, isLive, feed]);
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

import { useEffect, useMemo } from "react";
import type { LogPage } from "../../src/client/browser.ts";
import { fallBackTo } from "../../src/model/errors.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { usePages } from "../use-pages.ts";
import { type Filter, logQueryOf } from "./filter.ts";

export type LoggedChange = LogPage["changes"][number];

const PAGE = { limit: 200, maxPaths: 12 };
const KEPT_MS = 30 * 60_000;

/** The changes that pass a filter, newest first. While it `isHeld`, newer ones wait, and `waiting` counts them. */
export function useFeed(filter: Filter, isHeld: boolean) {
  const { project, head } = useProject();
  const query = logQueryOf(filter);
  const { pages, more, error, refetch, isFetching } = usePages<LogPage>(
    ["feed", query],
    (before) =>
      project.log({ ...PAGE, ...query, before }).catch(fallBackTo({ changes: [], head }, "not-found")),
    { placeholderData: undefined, staleTime: Number.POSITIVE_INFINITY, gcTime: KEPT_MS },
  );
  const shownUpTo = pages?.[0]?.head;
  const isBehind = shownUpTo !== undefined && shownUpTo < head;
  useEffect(() => {
    if (isBehind && !isHeld && !isFetching && !error) void refetch();
  }, [isBehind, isHeld, isFetching, error, refetch]);
  const { data: news } = useProjectQuery(
    ["news", query, shownUpTo, head],
    () => project.log({ ...query, since: shownUpTo, limit: 100, maxPaths: 0 }),
    { enabled: isBehind && isHeld, gcTime: 0 },
  );
  return {
    changes: useMemo(() => pages?.flatMap(({ changes }) => changes), [pages]),
    shownUpTo,
    waiting: news?.changes.filter(({ seq }) => isHeld && seq > (shownUpTo ?? head)).length ?? 0,
    showNews: refetch,
    older: more && { ...more, isLoading: isFetching },
    error,
  };
}

import {
  type InfiniteData,
  type QueryKey,
  type UseInfiniteQueryOptions,
  useInfiniteQuery,
} from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useProject } from "./project-context.tsx";
import { projectKey } from "./queries.ts";
import type { More } from "./ui/index.ts";

interface Options<Page> extends Partial<UseInfiniteQueryOptions<Page, Error, InfiniteData<Page>>> {
  /** The seq that the list is as of. When it moves, the pages load again. In the key, it would drop all but the first. */
  seq?: number;
}

/** `useProjectQuery` for a list that comes in pages. `load` gets the `next` of the page before. */
export function usePages<Page extends { next?: string | number }>(
  key: QueryKey,
  load: (next: Page["next"], signal: AbortSignal) => Promise<Page>,
  { seq, ...options }: Options<Page> = {},
) {
  const { data, error, refetch, isFetching, hasNextPage, fetchNextPage, isFetchingNextPage } =
    useInfiniteQuery<Page>({
      queryKey: projectKey(useProject().name, ...key),
      queryFn: ({ pageParam, signal }) => load(pageParam as Page["next"], signal),
      initialPageParam: undefined,
      getNextPageParam: ({ next }) => next,
      ...options,
    });
  const loadedAt = useRef(seq);
  useEffect(() => {
    if (loadedAt.current === seq || isFetching) return;
    loadedAt.current = seq;
    void refetch();
  }, [seq, isFetching, refetch]);
  const more: More | undefined = hasNextPage
    ? { show: () => fetchNextPage(), isLoading: isFetchingNextPage }
    : undefined;
  return { pages: data?.pages, more, error, refetch, isFetching };
}

import { useQuery } from "@tanstack/react-query";
import { cairn } from "../cairn.ts";
import { INBOX_KEY } from "../queries.ts";

/** The open project's events arrive at once. Other projects, and a hidden tab, have no live feed. */
const POLL_MS = 10_000;

/** What waits for the person who is signed in, in all their projects. With a `limit` of 0, only how much. */
export function useInbox(limit: number) {
  return useQuery({
    queryKey: [...INBOX_KEY, limit],
    queryFn: () => cairn.inbox({ limit }),
    refetchInterval: POLL_MS,
    refetchIntervalInBackground: true,
    refetchOnWindowFocus: true,
  });
}

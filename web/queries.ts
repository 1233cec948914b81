import {
  keepPreviousData,
  notifyManager,
  QueryCache,
  QueryClient,
  type QueryKey,
} from "@tanstack/react-query";
import { hasCode } from "../src/model/errors.ts";
import { isConnectionError, reconnect } from "./connection.ts";

const POLL_MS = 1500;
const BUSY_RETRY_MS = 5000;

export const SESSION_KEY = ["session"];
export const INBOX_KEY = ["inbox"];

export function projectKey(name: string, ...rest: QueryKey): QueryKey {
  return ["project", name, ...rest];
}

// By default each result would wait for a timer before it is shown.
notifyManager.setScheduler(queueMicrotask);

/** All that screens load goes through this client, so they all meet a lost connection in the same way. */
export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      // If access has ended, this replaces the screen.
      if (queryKey[0] !== SESSION_KEY[0] && hasCode(error, "unauthorized"))
        void queries.invalidateQueries({ queryKey: SESSION_KEY });
    },
  }),
  defaultOptions: {
    queries: {
      gcTime: 0,
      placeholderData: keepPreviousData,
      refetchOnWindowFocus: false,
      refetchInterval: ({ state }) => hasCode(state.error, "unavailable") && BUSY_RETRY_MS,
      retryDelay: 0,
      retry(_failures, error) {
        if (isConnectionError(error)) void reconnect();
        return isConnectionError(error);
      },
    },
  },
});

/** The option that loads again every so often, for as long as the result says that the server is still at work. */
export function pollWhile<T>(isPending: (data: T) => boolean) {
  return {
    refetchInterval: ({ state: { data } }: { state: { data?: T } }) =>
      data !== undefined && isPending(data) && POLL_MS,
  };
}

/** For a result that is made once for the screen that shows it, and is never swapped for another. */
export const ONCE = { gcTime: 0, staleTime: "static", placeholderData: undefined } as const;

import { useEffect, useState } from "react";
import type { ProjectClient } from "../src/client/browser.ts";
import { reloadOnEvents } from "./project-events.ts";
import { queries, SESSION_KEY } from "./queries.ts";

/** `head` moves no more often than this, so that a busy project leaves screens the time to load. */
const SETTLE_MS = 1000;
const RETRY_MS = 5000;

/** The newest seq of a project, followed from `since` once that is known. */
export function useHead(project: ProjectClient, since?: number) {
  const [head, setHead] = useState<number>();
  useEffect(() => {
    if (since === undefined) return;
    let seen = since;
    let movedAtMs = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let watching: AbortController | undefined;
    async function follow(signal: AbortSignal) {
      for await (const { seq } of project.follow({ since: seen, signal, ...reloadOnEvents(project.name) })) {
        seen = seq;
        timer ??= setTimeout(
          () => {
            timer = undefined;
            movedAtMs = performance.now();
            setHead(seen);
          },
          Math.max(movedAtMs + SETTLE_MS - performance.now(), 0),
        );
      }
    }
    async function keepFollowing(signal: AbortSignal) {
      while (!signal.aborted) {
        await follow(signal).catch(async () => {
          // If access has ended, this replaces the screen.
          void queries.invalidateQueries({ queryKey: SESSION_KEY });
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        });
      }
    }
    // A browser allows six connections to a host, so hidden tabs give theirs up.
    function watchIfShown() {
      watching?.abort();
      watching = document.hidden ? undefined : new AbortController();
      if (watching) keepFollowing(watching.signal);
    }
    watchIfShown();
    document.addEventListener("visibilitychange", watchIfShown);
    return () => {
      document.removeEventListener("visibilitychange", watchIfShown);
      watching?.abort();
      clearTimeout(timer);
    };
  }, [project, since]);
  return head ?? since;
}

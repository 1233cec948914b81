import type { ProjectEvent } from "../src/client/browser.ts";
import { INBOX_KEY, projectKey, queries, SESSION_KEY } from "./queries.ts";

/** An event's type starts with the topic of the queries that it outdates. */
const TOPICS = ["proposal", "comment", "label"];
/** A burst of events costs one load. */
const GATHER_MS = 150;

/** The options of `follow` that keep a project's proposals, comments, labels and name current. */
export function reloadOnEvents(project: string) {
  const due = new Set<string>();
  function reload(topics: string[]) {
    if (due.size === 0) setTimeout(flush, GATHER_MS);
    for (const topic of topics) due.add(topic);
  }
  function flush() {
    const keys = [...due].map((topic) => (topic === "project" ? SESSION_KEY : projectKey(project, topic)));
    for (const queryKey of [...keys, INBOX_KEY]) void queries.invalidateQueries({ queryKey });
    due.clear();
  }
  return {
    onEvent: ({ type }: ProjectEvent) => reload(type.split(".", 1)),
    // A feed that starts anew has missed the events before it.
    onConnection: (isLive: boolean) => isLive && reload(TOPICS),
  };
}

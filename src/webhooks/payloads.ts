import type { WebhookEvent, WebhookProjectEvent } from "../api/webhooks.ts";
import { matchGlobs } from "../model/glob.ts";
import type { Cell } from "../service/cell.ts";
import type { Tables } from "../storage/tables.ts";

type Hook = Tables["webhooks"];

/** One delivery: of the change `seq`, or of an `event`. */
interface Payload {
  /** After a restore a number may name something else, which a receiver must not take for a repeat. */
  id: string;
  body: WebhookEvent | WebhookProjectEvent;
  seq?: number;
  event?: number;
}

const PER_TURN = 100;
/** Receivers refuse large bodies, and one that is never accepted would block all after it. */
const MAX_PATHS_SENT = 200;

/** What a webhook sends next, and where its cursors are once it has. Events wait until it has sent all changes. */
export async function nextPayloads({ ledger, events }: Cell, hook: Hook, project: string) {
  // Read first, so that no event goes before a change that it tells of.
  const page = hook.event === null ? undefined : await events.after(hook.project, hook.event, PER_TURN);
  const changes = await ledger.changes(hook.project, { since: hook.seq, limit: PER_TURN });
  const matches = hook.paths === null ? () => true : matchGlobs(JSON.parse(hook.paths));
  const reached = { seq: changes.at(-1)?.seq ?? hook.seq, event: hook.event };
  const payloads: Payload[] = [];
  for (const change of changes) {
    const paths = change.paths.filter(matches);
    if (hook.paths !== null && paths.length === 0) continue;
    const data = { project, ...change, paths: paths.slice(0, MAX_PATHS_SENT), pathCount: paths.length };
    const id = `msg_${hook.id}_${change.seq}_${change.commit.slice(0, 12)}`;
    payloads.push({ id, seq: change.seq, body: { type: "change.accepted", timestamp: change.time, data } });
  }
  if (!page || changes.length === PER_TURN) return { payloads, reached };
  for (const event of page.events) {
    const { number, type, time, paths } = event;
    if (paths.length > 0 && !paths.some(matches)) continue;
    const id = `msg_${hook.id}_e${number}_${Date.parse(time)}`;
    payloads.push({ id, event: number, body: { type, timestamp: time, data: { project, ...event } } });
  }
  return { payloads, reached: { ...reached, event: page.next ?? page.head } };
}

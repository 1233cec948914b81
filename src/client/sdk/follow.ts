import { createParser } from "eventsource-parser";
import { CairnError } from "../../model/errors.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { ProjectEvent } from "../../model/schemas/events.ts";
import type { ApiClient } from "./api-client.ts";
import { backOff, isTransient } from "./http/retry.ts";
import type { HttpResponse } from "./http/transport.ts";

export interface FollowOptions {
  /** The last seq already seen, or a label, date or time; by default the head when iteration starts. */
  since?: number | string;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** Told when the feed connects, and when it loses its connection. */
  onConnection?(isLive: boolean): void;
  /** Told of each event of proposals, comments, labels and renames, once and in order. */
  onEvent?(event: ProjectEvent): void;
  /** The number of the last event already seen; by default the newest when iteration starts. */
  sinceEvent?: number;
}

/** The server sends something at least every 15 seconds, so a connection this quiet is dead. */
const SILENCE_MS = 45_000;

/** Once it has connected, it reconnects through any outage. Only a refusal ends it with an error. */
export async function* follow(
  project: ApiClient,
  { since, signal, onConnection, onEvent, sinceEvent }: FollowOptions,
): AsyncGenerator<Change, void> {
  let seen =
    typeof since === "string" ? (await project.call("summarise", { query: { since }, signal })).since : since;
  let seenEvent = sinceEvent;
  /** The last change is asked for again after a break, to see that history is still the same. */
  let last: Change | undefined;
  let hasConnected = false;
  for (let failures = 0; !signal?.aborted; failures++) {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    let silence = setTimeout(abort, SILENCE_MS);
    let isLive = false;
    let failure: unknown;
    signal?.addEventListener("abort", abort);
    try {
      const request = project.requestFor("listChanges", {
        query: { since: last ? last.seq - 1 : seen, events: onEvent && (seenEvent ?? "new") },
        headers: { accept: EVENTS },
        signal: attempt.signal,
      });
      const response = await project.connection.request(request, requireEvents);
      const head = Number(response.header("cairn-seq"));
      seen ??= head;
      if (onEvent) seenEvent = Number(response.header("cairn-event"));
      if (head < seen) throw diverged(seen);
      hasConnected = isLive = true;
      onConnection?.(true);
      for await (const items of readEvents(response)) {
        clearTimeout(silence);
        for (const item of items) {
          if (signal?.aborted) return;
          if ("type" in item) {
            seenEvent = item.number;
            onEvent?.(item);
            continue;
          }
          if (item.seq === last?.seq) {
            if (item.commit !== last.commit) throw diverged(last.seq);
            continue;
          }
          seen = item.seq;
          last = { ...item };
          failures = 0;
          yield item;
        }
        silence = setTimeout(abort, SILENCE_MS);
      }
    } catch (error) {
      if (hasConnected && isTransient(error)) failure = error;
      else if (!attempt.signal.aborted) throw error;
    } finally {
      clearTimeout(silence);
      signal?.removeEventListener("abort", abort);
      abort();
    }
    if (isLive && !signal?.aborted) onConnection?.(false);
    await backOff(failures, { error: failure, signal });
  }
}

function diverged(seq: number): CairnError {
  return new CairnError("diverged", `The server no longer has the change ${seq} that this feed was given.`, {
    hint: "If the project was restored or made anew, follow it from 0.",
  });
}

const EVENTS = "text/event-stream";

async function requireEvents(response: HttpResponse): Promise<HttpResponse> {
  if (response.header("content-type")?.startsWith(EVENTS)) return response;
  throw new CairnError("invalid", "The server did not answer with a stream of events.", {
    hint: "Check that the address is a Cairn server's.",
  });
}

/** The changes and events that each piece of the reply completes. One that a break cuts short is dropped. */
async function* readEvents({ body }: HttpResponse): AsyncGenerator<(Change | ProjectEvent)[]> {
  const items: (Change | ProjectEvent)[] = [];
  const parser = createParser({ onEvent: ({ data }) => items.push(JSON.parse(data)) });
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    yield items.splice(0);
  }
}

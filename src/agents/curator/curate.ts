import { setTimeout as sleep } from "node:timers/promises";
import type { Cairn } from "../../client/sdk/cairn.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { type CuratedBatch, Curator, type CuratorOptions } from "./curator.ts";

type CuratorEvent =
  ({ event: "curated" } & CuratedBatch) | { event: "error"; source?: string; error: CairnError };

/** One round over all sources, also those that wait after a failure. One that fails holds up no other. */
export async function* curate(cairn: Cairn, options: CuratorOptions): AsyncGenerator<CuratorEvent> {
  const curator = new Curator(cairn, options);
  const sources = await curator.sources();
  if (sources.length === 0) {
    throw new CairnError("invalid", `${options.wiki} has no source that this token can read.`, {
      hint: `Run \`cairn source add NAME --project ${options.wiki}\`.`,
    });
  }
  for (const { name } of sources) yield* eventsOf(curator, name);
}

/**
 * Repeats the round every `pauseMs` until `signal` aborts. The server's schedule says which sources must wait.
 * The first round ignores it, since people restart the command once they have fixed the cause of a failure.
 */
export async function* keepCurating(
  cairn: Cairn,
  options: CuratorOptions & { pauseMs: number; signal: AbortSignal },
): AsyncGenerator<CuratorEvent> {
  const { pauseMs, signal } = options;
  const curator = new Curator(cairn, options);
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    const sources = await curator.sources().catch(fallBackTo([], "unavailable"));
    for (const { name } of sources.filter(({ waiting }) => isFirst || !waiting)) {
      for await (const event of eventsOf(curator, name)) {
        if (event.event === "error" && signal.aborted) return;
        yield event;
      }
    }
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}

async function* eventsOf(curator: Curator, source: string): AsyncGenerator<CuratorEvent> {
  try {
    for await (const batch of curator.catchUp(source)) yield { event: "curated", ...batch };
  } catch (error) {
    yield { event: "error", source, error: CairnError.from(error) };
  }
}

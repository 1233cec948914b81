import { setTimeout as sleep } from "node:timers/promises";
import type { Cairn } from "../../client/sdk/cairn.ts";
import { pauseAfter } from "../../model/curating.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { type Curated, Curator, type CuratorOptions } from "./curator.ts";

type CuratorEvent = ({ event: "curated" } & Curated) | { event: "error"; source?: string; error: CairnError };

/** One round over all sources. One that fails holds no other back. */
export async function* curate(cairn: Cairn, options: CuratorOptions): AsyncGenerator<CuratorEvent> {
  const curator = new Curator(cairn, options);
  const links = await curator.links();
  if (links.length === 0) {
    throw new CairnError("invalid", `${options.wiki} has no source that this token can read.`, {
      hint: `Run \`cairn source add NAME --project ${options.wiki}\`.`,
    });
  }
  for (const { name } of links) yield* eventsOf(curator, name);
}

/** Goes on until `signal` aborts. */
export async function* keepCurating(
  cairn: Cairn,
  options: CuratorOptions & { everyMs: number; signal: AbortSignal },
): AsyncGenerator<CuratorEvent> {
  const { everyMs, signal } = options;
  const curator = new Curator(cairn, options);
  const failing = new Map<string, { failures: number; dueAt: number }>();
  while (!signal.aborted) {
    const links = await curator.links().catch(fallBackTo([], "unavailable"));
    for (const { name } of links) {
      const { failures = 0, dueAt = 0 } = failing.get(name) ?? {};
      if (Date.now() < dueAt) continue;
      failing.delete(name);
      for await (const event of eventsOf(curator, name)) {
        if (event.event === "error" && signal.aborted) return;
        if (event.event === "error")
          failing.set(name, {
            failures: failures + 1,
            dueAt: Date.now() + pauseAfter(failures + 1, everyMs),
          });
        yield event;
      }
    }
    await sleep(everyMs, undefined, { signal }).catch(() => {});
  }
}

async function* eventsOf(curator: Curator, source: string): AsyncGenerator<CuratorEvent> {
  try {
    for await (const curated of curator.catchUp(source)) yield { event: "curated", ...curated };
  } catch (error) {
    yield { event: "error", source, error: CairnError.from(error) };
  }
}

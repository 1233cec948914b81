import type { Checkout } from "../../client/checkout/checkout.ts";
import { inPart, prefixed } from "../../client/knowledge/prefixed.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import type { SyncEvent } from "../../client/watch/keep-in-sync.ts";
import { CairnError, firstFew } from "../../model/errors.ts";
import type { ProjectEvent } from "../../model/schemas/events.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { describeEvent } from "../event-text.ts";
import { listed, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { asText, print } from "../print.ts";
import { describeRepairs } from "../repairs.ts";
import { describeChange } from "./changes.ts";

const DEFAULT_QUIET_MS = 2000;

export const watch: Command = {
  name: "watch",
  summary: "Show changes as they land, or keep this folder in sync",
  options: {
    sync: { help: "Submit and sync this checkout, and the knowledge loaded there, by itself" },
    "quiet-ms": {
      value: "N",
      help: `With --sync, how long files must rest first (default ${DEFAULT_QUIET_MS})`,
    },
    since: { value: "SEQ", help: "Start after this change (default the head)" },
    events: { help: "With --json, also print the events of proposals, comments, labels and renames" },
    ...PROJECT_OPTION,
  },
  examples: ["cairn watch", "cairn watch --project deal --since 0 --json", "cairn watch --sync"],
  details:
    "It runs until it is interrupted, and outlasts restarts of the server. With --json each line is one object, whose `event` is change, or with --sync also submitted, synced, behind, repaired, conflict, skipped or error. With --events it may also be an event's type, such as comment.added.",
  async run(invocation) {
    const quietMs = invocation.number("quiet-ms", 1) ?? DEFAULT_QUIET_MS;
    const since = invocation.seq("since");
    const ended = new AbortController();
    for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => ended.abort());
    let printed = Promise.resolve();
    const show = (data: object, lines: string[]) => {
      printed = printed.then(() =>
        print(invocation.has("json") ? `${JSON.stringify(data)}\n` : asText(lines)),
      );
      printed.catch(() => ended.abort());
    };
    const [own, ...loaded] = await watchedBy(invocation);
    const showsEvents = invocation.has("events") || !invocation.has("json");
    const watching = { quietMs, showsEvents, show, signal: ended.signal, printed: () => printed };
    // Knowledge that fails does not hold the project's own files back.
    const failures: unknown[] = [];
    const beside = loaded.map((part) =>
      inPart(part, () => follow(part, watching)).catch((thrown) => {
        const { code, message: detail, hint } = CairnError.from(thrown);
        show({ event: "error", code, detail, hint }, [detail, hint]);
        failures.push(thrown);
      }),
    );
    await follow(own, { ...watching, since }).catch((error) => failures.unshift(error));
    ended.abort();
    await Promise.all(beside);
    await printed;
    if (failures.length > 0) throw failures[0];
    return undefined;
  },
};

interface Watched {
  project: ProjectClient;
  prefix: string;
  /** Set when it is to be kept in sync. */
  checkout?: Checkout;
}

interface Watching {
  quietMs: number;
  since?: number | string;
  showsEvents: boolean;
  signal: AbortSignal;
  show(data: object, lines: string[]): void;
  printed(): Promise<void>;
}

async function watchedBy(invocation: Invocation): Promise<[Watched, ...Watched[]]> {
  const own = { project: invocation.project(), prefix: "" };
  if (!invocation.has("sync")) return [own];
  const checkout = await invocation.checkout();
  const [, ...loaded] = (await import("../../client/knowledge/loaded.ts")).partsOf(checkout);
  return [{ ...own, checkout }, ...loaded.map((part) => ({ ...part, project: part.checkout.project }))];
}

/** Shows one project's changes, and keeps its checkout in sync, until the signal or a failure. */
async function follow({ project, prefix, checkout }: Watched, watching: Watching): Promise<void> {
  const { quietMs, since, show } = watching;
  const failed = new AbortController();
  const signal = AbortSignal.any([watching.signal, failed.signal]);
  const named = prefix === "" ? {} : { knowledge: project.name };
  const onEvent = (own: SyncEvent) => {
    const event = prefixed(prefix, own);
    show({ ...event, ...named }, describe(event));
  };
  const keeper =
    checkout &&
    new (await import("../../client/watch/keep-in-sync.ts")).KeepInSync(checkout, {
      quietMs,
      signal,
      onEvent,
    });
  const onConnection = (isLive: boolean) =>
    process.stderr.write(isLive ? `Watching ${project.name}.\n` : "The server is away. Waiting for it.\n");
  const showEvent = (own: ProjectEvent) => {
    const event = prefixed(prefix, own);
    show({ event: event.type, ...event, ...named }, describeEvent(event));
  };
  const following = { signal, onConnection, onEvent: watching.showsEvents ? showEvent : undefined };
  // The feed's start is fixed before the first sync, so that no change slips between them.
  const start = since ?? (keeper && (await project.state()).seq);
  const kept = keeper?.run().finally(() => failed.abort());
  // Its failure is thrown below, once the feed has ended.
  kept?.catch(() => {});
  try {
    for await (const own of project.follow({ since: start, ...following })) {
      const change = prefixed(prefix, own);
      show({ event: "change", ...change, ...named }, describeChange(change));
      keeper?.onChange(change.seq);
      await watching.printed();
    }
  } finally {
    failed.abort();
  }
  await kept;
}

function describe(event: SyncEvent): string[] {
  switch (event.event) {
    case "submitted":
      return [`Saved as change ${event.seq}: ${firstFew(event.paths)}`];
    case "proposed":
      return [`Saved as proposal ${event.proposal}, which waits for a person.`];
    case "synced":
      return [`Brought in: ${firstFew(event.paths)}`];
    case "conflict":
      return listed(
        "Conflicts, for `cairn resolve`; other files go on syncing:",
        withReasons(event.conflicts),
      );
    case "behind":
      return listed(
        "Open in a program, read-only or damaged on the server, so not brought up to date:",
        event.paths,
      );
    case "repaired":
      return describeRepairs(event);
    case "skipped":
      return listed("Left out:", withReasons(event.skipped));
    case "error":
      return [event.detail, event.hint];
  }
}

import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { columns, nextPageHint } from "../format.ts";

export const webhookCommands: Command[] = [
  {
    name: "webhook add",
    summary: "Send each change to a URL",
    operands: "URL",
    options: {
      path: { value: "GLOB", many: true, help: "Only changes to these globs or folders" },
      since: { value: "SEQ", help: "Start after this change (default the newest)" },
      events: { help: "Also send the events of proposals, comments, labels and renames" },
      "since-event": { value: "N", help: "The same, starting after this event" },
      ...PROJECT_OPTION,
    },
    examples: ["cairn webhook add https://example.com/cairn --path 'reports/**' --project deal"],
    details: "Prints the secret that signs deliveries, this once.",
    async run(invocation) {
      const [url = ""] = invocation.operands;
      const webhook = {
        url,
        paths: invocation.all("path"),
        since: invocation.seq("since"),
        events: invocation.has("events") || undefined,
        sinceEvent: invocation.number("since-event"),
      };
      const data = await invocation.project().webhooks.add(webhook);
      return { data, lines: [`Added ${data.id}. Its secret is shown only once:`, data.secret] };
    },
  },
  {
    name: "webhook list",
    summary: "List a project's webhooks, and how far each has got",
    options: PROJECT_OPTION,
    examples: ["cairn webhook list --project deal"],
    async run(invocation) {
      const webhooks = await invocation.project().webhooks.list();
      const rows = webhooks.map(({ id, status, seq, event, url, paths }) => [
        id,
        status,
        `${seq}`,
        `${event ?? ""}`,
        url,
        paths?.join(" ") ?? "",
      ]);
      return {
        data: { webhooks },
        lines: columns([["ID", "STATUS", "SEQ", "EVENT", "URL", "PATHS"], ...rows]),
      };
    },
  },
  {
    name: "webhook log",
    summary: "List a webhook's deliveries, newest first",
    operands: "ID",
    options: {
      after: { value: "N", help: "Start after this attempt" },
      ...limitOption(20),
      ...PROJECT_OPTION,
    },
    examples: ["cairn webhook log 3f9c2a7e41b05d8c6a10 --project deal"],
    async run(invocation) {
      const [id = ""] = invocation.operands;
      const project = invocation.project();
      const page = { after: invocation.number("after"), limit: invocation.number("limit", 1) ?? 20 };
      const data = await project.webhooks.deliveries(id, page);
      const rows = data.deliveries.map(({ time, seq, event, durationMs, error }) => [
        time,
        event ? `event ${event}` : `${seq}`,
        `${durationMs}`,
        error ?? "Delivered.",
      ]);
      const more = nextPageHint(data.next && `--after ${data.next}`);
      return { data, lines: [...columns([["TIME", "SEQ", "MS", "RESULT"], ...rows]), ...more] };
    },
  },
  {
    name: "webhook remove",
    summary: "Remove a webhook",
    operands: "ID",
    options: PROJECT_OPTION,
    examples: ["cairn webhook remove 3f9c2a7e41b05d8c6a10 --project deal"],
    async run(invocation) {
      const [id = ""] = invocation.operands;
      const { name, webhooks } = invocation.project();
      const hook = (await webhooks.list()).find((listed) => listed.id === id);
      await webhooks.remove(id);
      const filters = hook?.paths?.flatMap((glob) => ["--path", glob]) ?? [];
      const events = hook && hook.event !== null ? ["--since-event", `${hook.event}`] : [];
      const again =
        hook &&
        [hook.url, ...filters, "--since", `${hook.seq}`, ...events, "--project", name].map(shellQuoted);
      const next = again ? [`To carry on where it was: cairn webhook add ${again.join(" ")}`] : [];
      return { data: { ...hook, id, removed: true }, lines: [`Removed ${id}.`, ...next] };
    },
  },
];

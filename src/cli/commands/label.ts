import { describeActor, shortTime } from "../../model/describe.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { columns } from "../format.ts";

export const labelCommands: Command[] = [
  {
    name: "label add",
    summary: "Give a change a name",
    operands: "NAME",
    options: { at: { value: "SEQ", help: "The change to name (default the head)" }, ...PROJECT_OPTION },
    examples: ["cairn label add sent-to-client", "cairn label add year-end --at 2026-12-31"],
    details:
      "A label, or an ISO date or time, can stand wherever a SEQ does. A labelled change stays readable past archiveDays.",
    async run(invocation) {
      const [name = ""] = invocation.operands;
      const data = await invocation.project().labels.add({ name, at: invocation.seq("at") });
      return { data, lines: [`${data.name} names change ${data.seq}.`] };
    },
  },
  {
    name: "label list",
    summary: "List the labels, those of the newest changes first",
    options: PROJECT_OPTION,
    examples: ["cairn label list"],
    async run(invocation) {
      const data = await invocation.project().labels.list();
      const rows = data.labels.map(({ name, seq, time, actor }) => [
        name,
        `${seq}`,
        shortTime(time),
        describeActor(actor),
      ]);
      return {
        data,
        lines: rows.length > 0 ? columns([["LABEL", "SEQ", "ADDED", "BY"], ...rows]) : ["No labels."],
      };
    },
  },
  {
    name: "label remove",
    summary: "Remove a label",
    operands: "NAME",
    options: PROJECT_OPTION,
    examples: ["cairn label remove sent-to-client"],
    details:
      "Files that only the label kept are freed after the grace period. An agent may remove only its own labels.",
    async run(invocation) {
      const label = await invocation.project().labels.remove(invocation.operands[0] ?? "");
      const again = `cairn label add ${shellQuoted(label.name)} --at ${label.seq}${invocation.projectFlag()}`;
      return {
        data: { ...label, removed: true },
        lines: [`Removed ${label.name}. This brings it back: ${again}`],
      };
    },
  },
];

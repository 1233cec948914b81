import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption } from "../command.ts";
import { columns, nextPageHint } from "../format.ts";

const NO_PROJECT = { project: { value: "NAME", help: "Not needed: this is about the whole server" } };

export const personCommands: Command[] = [
  {
    name: "person list",
    summary: "List everyone on the server, with their projects",
    options: {
      ...NO_PROJECT,
      after: { value: "NAME", help: "Start after this person" },
      ...limitOption(100),
    },
    examples: ["cairn person list"],
    details: "Only the admin may.",
    async run(invocation) {
      const page = { after: invocation.text("after"), limit: invocation.number("limit", 1) };
      const data = await invocation.cairn().people(page);
      const rows = data.people.map(({ name, admin, projects }) => [
        name,
        admin
          ? "admin of every project"
          : projects.map((one) => `${one.name} (${one.role})`).join(", ") || "no project",
      ]);
      const more = nextPageHint(data.next && `--after ${shellQuoted(data.next)}`);
      return { data, lines: [...columns(rows), ...more] };
    },
  },
  {
    name: "person remove",
    summary: "Remove a person from the server and all its projects",
    operands: "NAME",
    options: NO_PROJECT,
    examples: ["cairn person remove reviewer"],
    details:
      "Only the admin may. Their tokens, agents and sign-ins end, and so do the open invitations to their projects. Their changes stay, and the admin becomes the owner of what they alone owned.",
    async run(invocation) {
      const [name = ""] = invocation.operands;
      await invocation.cairn().removePerson(name);
      const line = `Removed ${name}, with their tokens and agents, and the open invitations to their projects.`;
      return { data: { name, removed: true }, lines: [line] };
    },
  },
];

import { ROLES } from "../../model/access.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { columns } from "../format.ts";

const JOIN_OPTIONS = {
  role: { value: "ROLE", help: "read, write (the default) or owner" },
  ...PROJECT_OPTION,
};

export const memberCommands: Command[] = [
  {
    name: "member add",
    summary: "Add a person to a project, or change their role",
    operands: "NAME",
    options: JOIN_OPTIONS,
    examples: ["cairn member add reviewer --role read --project deal"],
    details:
      "A person who is new to the server gets a token to sign in with. Unless an admin added them, it is good for this project only.",
    async run(invocation) {
      const data = await invocation
        .project()
        .addMember(invocation.operands[0] ?? "", invocation.choice("role", ROLES) ?? "write");
      const welcome = data.token
        ? ["Give them this token for `cairn login`; it is shown only once:", data.token]
        : [];
      return { data, lines: [`${data.name} has the role ${data.role}.`, ...welcome] };
    },
  },
  {
    name: "member remove",
    summary: "Remove a person, and with that their agents",
    operands: "NAME",
    options: PROJECT_OPTION,
    examples: ["cairn member remove reviewer --project deal"],
    async run(invocation) {
      const [name = ""] = invocation.operands;
      await invocation.project().removeMember(name);
      return { data: { name, removed: true }, lines: [`Removed ${name}.`] };
    },
  },
  {
    name: "member list",
    summary: "List a project's members",
    options: PROJECT_OPTION,
    examples: ["cairn member list --project deal"],
    async run(invocation) {
      const members = await invocation.project().members();
      return { data: { members }, lines: columns(members.map(({ name, role }) => [name, role])) };
    },
  },
  {
    name: "member invite",
    summary: "Print a one-time link by which a person joins in the web app",
    options: JOIN_OPTIONS,
    examples: ["cairn member invite --role read --project deal"],
    details: "The link lasts seven days.",
    async run(invocation) {
      const data = await invocation.project().invite(invocation.choice("role", ROLES) ?? "write");
      return { data, lines: [data.url] };
    },
  },
];

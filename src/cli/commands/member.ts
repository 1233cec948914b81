import { ROLES } from "../../model/access.ts";
import { foldName } from "../../model/paths.ts";
import { accessLines } from "../access-text.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import { count } from "../format.ts";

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
    details: "It also ends the project's open invitations, since they may hold one.",
    async run(invocation) {
      const [name = ""] = invocation.operands;
      const project = invocation.project();
      const { admins, invitations = [] } = await project.memberList();
      await project.removeMember(name);
      const isAdmin = admins.some((admin) => foldName(admin) === foldName(name));
      const notes = isAdmin
        ? ["As an admin of the server, they still have access."]
        : invitations.length > 0
          ? [`That also ended ${count(invitations.length, "open invitation")}, which they might have held.`]
          : [];
      return { data: { name, removed: true }, lines: [`Removed ${name}.`, ...notes] };
    },
  },
  {
    name: "member leave",
    summary: "Leave a project, with your agents",
    options: PROJECT_OPTION,
    examples: ["cairn member leave --project deal"],
    details: "Its last owner cannot. Your changes stay, and so do the files in your checkouts.",
    async run(invocation) {
      const project = invocation.project();
      await project.leave();
      return { data: { project: project.name, left: true }, lines: [`You have left ${project.name}.`] };
    },
  },
  {
    name: "member list",
    summary: "List everyone and everything that has access to a project",
    options: PROJECT_OPTION,
    examples: ["cairn member list --project deal"],
    details:
      "Anyone sees the members and admins. An owner also sees all agents, open invitations, webhooks and the wikis that follow the project.",
    async run(invocation) {
      const data = await invocation.cairnForProject().access(invocation.projectName());
      return { data, lines: accessLines(data) };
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
  {
    name: "member uninvite",
    summary: "End an invitation that nobody has used yet",
    operands: "ID",
    options: PROJECT_OPTION,
    examples: ["cairn member uninvite 3f9c2a7e41b05d8c6a10 --project deal"],
    details: "`cairn member list` shows the ids.",
    async run(invocation) {
      const [id = ""] = invocation.operands;
      await invocation.project().revokeInvitation(id);
      return { data: { id, revoked: true }, lines: [`Ended the invitation ${id}.`] };
    },
  },
];

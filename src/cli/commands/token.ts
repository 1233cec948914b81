import { type Command, limitOption } from "../command.ts";
import { columns, nextPageHint } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { secondsIn } from "./duration.ts";

export const tokenCommands: Command[] = [
  {
    name: "token create",
    summary: "Mint a token for an agent",
    options: {
      project: {
        value: "NAME",
        many: true,
        help: "The projects that it may use; inside a checkout, that one",
      },
      name: { value: "AGENT", help: "The agent's name, as history will show it" },
      role: { value: "ROLE", help: "read or write (the default)" },
      ttl: { value: "TIME", help: "How long it lasts, such as 90s, 30m, 1h or 7d (default 12h)" },
      path: { value: "GLOB", many: true, help: "Limit its writes to these globs or folders; ! excludes" },
    },
    examples: [
      "export CAIRN_TOKEN=$(cairn token create --project deal --name analyst)",
      "cairn token create --project deal --name scribe --ttl 1h --path 'notes/**'",
      "cairn token create --project deal --name clerk --path '!legal'",
    ],
    details: "Prints the token, this once. A token can mint only narrower ones, which end with it.",
    async run(invocation) {
      const request = {
        name: invocation.required("name"),
        projects: invocation.all("project") ?? [invocation.projectName()],
        role: invocation.choice("role", ["read", "write"]),
        ttlSeconds: lifetime(invocation),
        paths: invocation.all("path"),
      };
      const data = await invocation.cairnForProject().createToken(request);
      return { data, lines: [data.token] };
    },
  },
  {
    name: "token list",
    summary: "List the tokens that you may revoke",
    options: {
      project: { value: "NAME", help: "Only those for this project; its owners see everybody's" },
      after: { value: "ID", help: "Start after this token" },
      ...limitOption(100),
    },
    examples: ["cairn token list --project deal"],
    details:
      "ROLE and PROJECTS are a token's own limits, or name its person where it has none. It never has more than that person has now, which `cairn member list` shows.",
    async run(invocation) {
      const page = {
        project: invocation.text("project"),
        after: invocation.text("after"),
        limit: invocation.number("limit", 1),
      };
      const data = await invocation.cairn().tokens(page);
      const rows = data.tokens.map(({ id, name, for: person, role, projects, paths, expiresAt }) => [
        id,
        name,
        person ?? "",
        // As a token's limit, `owner` is no limit: the person may be only a reader.
        role === "owner" ? `${person ?? name}'s` : role,
        projects?.join(",") ?? `${person ?? name}'s`,
        expiresAt ?? "never",
        paths?.join(" ") ?? "",
      ]);
      const more = nextPageHint(data.next && `--after ${data.next}`);
      return {
        data,
        lines: [
          ...columns([["ID", "NAME", "FOR", "ROLE", "PROJECTS", "EXPIRES", "PATHS"], ...rows]),
          ...more,
        ],
      };
    },
  },
  {
    name: "token revoke",
    summary: "End a token, and all that it minted",
    operands: "ID",
    options: { project: { value: "NAME", help: "Not needed: the id is enough" } },
    examples: ["cairn token revoke 3f9c2a7e41b05d8c6a10"],
    details: "An owner may also revoke another person's token, which then loses the projects that they own.",
    async run(invocation) {
      const [id = ""] = invocation.operands;
      await invocation.cairn().revokeToken(id);
      return { data: { id, revoked: true }, lines: [`Revoked ${id}.`] };
    },
  },
];

function lifetime(invocation: Invocation): number | undefined {
  const ttl = invocation.text("ttl");
  if (ttl === undefined) return undefined;
  const seconds = secondsIn(ttl) ?? secondsIn(`${ttl}s`);
  if (seconds === undefined) throw invocation.misuse("--ttl takes a time such as 90s, 30m, 1h or 7d.");
  return seconds;
}

import { existsSync } from "node:fs";
import type { CreatedProject } from "../../client/import/create-from.ts";
import { KEPT_DAYS } from "../../model/deletion.ts";
import { isAbsent } from "../../model/errors.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, limitOption } from "../command.ts";
import { columns, listed, nextPageHint, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { progressBar } from "../progress.ts";

/** As Git reads it: a colon before any slash, as in `https://host/path` and `host:path`. */
const GIT_URL = /^[^/]{2,}:/;

const create: Command = {
  name: "create",
  summary: "Create a project",
  operands: "NAME",
  options: {
    from: {
      value: "DIR|URL",
      help: "Submit the files of this folder or Git URL as change 1; it is only read",
    },
    history: { help: "Import every first-parent commit of that Git repository, each as a change" },
    kind: { value: "KIND", help: "files (the default) or knowledge" },
    adapt: {
      help: "For knowledge from a folder: add missing titles and descriptions, and leave out other files",
    },
  },
  examples: [
    "cairn create deal --from ./deal-documents",
    "cairn create wiki --from https://git.example.com/wiki.git --history",
    "cairn create scratch",
  ],
  async run(invocation) {
    const [name = ""] = invocation.operands;
    const data = await createProject(invocation, name);
    return {
      data,
      lines: [
        `Created ${name}, at change ${data.seq}. Next: cairn checkout ${name}`,
        ...listed("Left out:", withReasons(data.skipped)),
      ],
    };
  },
};

async function createProject(invocation: Invocation, name: string): Promise<CreatedProject> {
  const kind = invocation.choice("kind", ["files", "knowledge"]);
  const source = invocation.text("from");
  const history = invocation.has("history");
  if (history && source === undefined) throw invocation.misuse("--history needs --from.");
  const isGit = history || (source !== undefined && GIT_URL.test(source) && !existsSync(source));
  const adapt = invocation.has("adapt");
  if (adapt && (kind !== "knowledge" || source === undefined || isGit))
    throw invocation.misuse("--adapt needs --kind knowledge and --from a folder, without --history.");
  const cairn = invocation.cairn();
  if (source === undefined)
    return { name: (await cairn.createProject(name, { kind })).name, seq: 0, skipped: [] };
  const options = { name, kind, onProgress: progressBar() };
  if (isGit) {
    const { createFromGit } = await import("../../client/import/create-from-git.ts");
    return createFromGit(cairn, { ...options, source, history });
  }
  const { createFrom } = await import("../../client/import/create-from.ts");
  return createFrom(cairn, { ...options, dir: source, adapt });
}

const projects: Command = {
  name: "projects",
  summary: "List your projects",
  options: {
    deleted: { help: "List the deleted ones that can still be brought back" },
    after: { value: "NAME", help: "Start after this project" },
    ...limitOption(100),
  },
  examples: ["cairn projects", "cairn projects --deleted"],
  async run(invocation) {
    const deleted = invocation.has("deleted") || undefined;
    const query = { deleted, after: invocation.text("after"), limit: invocation.number("limit", 1) };
    const data = await invocation.cairn().projects(query);
    if (data.projects.length === 0)
      return { data, lines: [deleted ? "No deleted projects." : "No projects yet. Next: cairn create NAME"] };
    const rows = data.projects.map(({ name, kind, role, id, deletedAt, keptUntil }) =>
      deleted
        ? [name, id, role, `deleted ${deletedAt}`, `kept until ${dayOf(keptUntil)}`]
        : [name, kind, role],
    );
    const more = nextPageHint(data.next && `--after ${shellQuoted(data.next)}`);
    return { data, lines: [...columns(rows), ...more] };
  },
};

const dayOf = (time = "") => time.slice(0, 10);

const deleteProject: Command = {
  name: "delete",
  summary: `Delete a project, which is kept for ${KEPT_DAYS} days`,
  operands: "NAME",
  options: {
    now: {
      help: "Erase it for good. A name means the live project if there is one; an id means a deleted one",
    },
    yes: { help: "Accepted for scripts; nothing ever prompts" },
  },
  examples: ["cairn delete scratch", "cairn delete scratch --now"],
  details: "For owners. All access ends and the name is free at once. `cairn undelete` brings it back.",
  async run(invocation) {
    const [name = ""] = invocation.operands;
    const cairn = invocation.cairn();
    const now = invocation.has("now");
    const deletion = await cairn
      .project(name)
      .delete({ now })
      .catch((error) => {
        if (!now || !isAbsent(error)) throw error;
        return cairn.eraseProject(name).catch((second) => Promise.reject(isAbsent(second) ? error : second));
      });
    const until = deletion.keptUntil ? `Until ${dayOf(deletion.keptUntil)}` : `For ${KEPT_DAYS} days`;
    const line = now
      ? `Erased ${name} for good.`
      : `Deleted ${name}. ${until}, this brings it back: cairn undelete ${name}`;
    return { data: { name, deleted: true, ...deletion }, lines: [line] };
  },
};

const undelete: Command = {
  name: "undelete",
  summary: "Bring a deleted project back",
  operands: "[NAME]",
  options: {
    project: { value: "NAME", help: "The project, in place of the operand" },
    as: { value: "NEW", help: "Give it this name, as when another project has taken its own" },
  },
  examples: ["cairn undelete deal", "cairn undelete deal --as deal-2026"],
  details:
    "For owners. Members, tokens, webhooks and checkouts carry on. NAME means the one deleted last; an id from `cairn projects --deleted` picks another.",
  async run(invocation) {
    const [nameOrId, other] = new Set([...invocation.operands, invocation.text("project")].filter(Boolean));
    if (!nameOrId || other) throw invocation.misuse("Name one project, as NAME or with --project.");
    const { name } = await invocation.cairn().undeleteProject(nameOrId, { as: invocation.text("as") });
    return { data: { name, deleted: false }, lines: [`${name} is back.`] };
  },
};

const rename: Command = {
  name: "rename",
  summary: "Give a project another name",
  operands: "NAME [NEW]",
  options: { project: { value: "NAME", help: "The project, in place of the first operand" } },
  examples: ["cairn rename deal acme-2026"],
  details:
    "For owners. Checkouts, tokens, webhooks and citations carry on. The old name is free at once, and leads to the project until it is used again.",
  async run(invocation) {
    const [first = "", second] = invocation.operands;
    const [from, name] = second === undefined ? [invocation.text("project"), first] : [first, second];
    if (from === undefined || (invocation.text("project") ?? from) !== from)
      throw invocation.misuse("Name one project, and then its new name.");
    await invocation.cairn().project(from).rename(name);
    return { data: { name, from }, lines: [`${from} is now ${name}. Checkouts and tokens carry on.`] };
  },
};

export const projectCommands = [create, projects, rename, deleteProject, undelete];

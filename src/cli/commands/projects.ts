import { existsSync } from "node:fs";
import type { CreatedProject } from "../../client/create-from.ts";
import { type Command, limitOption } from "../command.ts";
import { columns, listed, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { showProgress } from "../progress.ts";

/** As Git reads it: a colon before any slash, as in `https://host/path` and `host:path`. */
const GIT_URL = /^[^/]{2,}:/;

export const create: Command = {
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
  const options = { name, kind, onProgress: showProgress };
  if (isGit) {
    const { createFromGit } = await import("../../client/import/create-from-git.ts");
    return createFromGit(cairn, { ...options, source, history });
  }
  const { createFrom } = await import("../../client/create-from.ts");
  return createFrom(cairn, { ...options, dir: source, adapt });
}

export const projects: Command = {
  name: "projects",
  summary: "List your projects",
  options: { after: { value: "NAME", help: "Start after this project" }, ...limitOption(100) },
  examples: ["cairn projects"],
  async run(invocation) {
    const data = await invocation
      .cairn()
      .projects({ after: invocation.text("after"), limit: invocation.number("limit", 1) });
    const rows = columns(data.projects.map(({ name, kind, role }) => [name, kind, role]));
    const more = data.next ? [`More: cairn projects --after ${data.next}`] : [];
    return {
      data,
      lines: rows.length > 0 ? [...rows, ...more] : ["No projects yet. Next: cairn create NAME"],
    };
  },
};

export const deleteProject: Command = {
  name: "delete",
  summary: "Delete a project, with all its history",
  operands: "NAME",
  options: { yes: { help: "Accepted for scripts; nothing ever prompts" } },
  examples: ["cairn delete scratch"],
  async run(invocation) {
    const [name = ""] = invocation.operands;
    await invocation.cairn().project(name).delete();
    return { data: { name, deleted: true }, lines: [`Deleted ${name}.`] };
  },
};

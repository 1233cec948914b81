import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { withinAny } from "../../model/paths.ts";
import { describeReceipt, refuseLocalEdit, WRITE_OPTIONS } from "../save.ts";
import { unsubmitted } from "../session.ts";
import { Path, projectTool } from "../tool.ts";

const Place = Path.transform((path) => path.replace(/(?<=.)\/$/, ""));

/** It moves the newest version, and replaces nothing, so it needs no `base`. */
export const move = projectTool(
  {
    name: "move",
    description: "Move or rename a file or folder.",
    effect: "replaces",
    input: { path: Place, to: Place, ...WRITE_OPTIONS },
  },
  async (target, { path, key, propose, ...input }, prefix) => {
    if (!input.to.startsWith(prefix)) {
      throw new CairnError("invalid", "A file cannot be moved to another project.", {
        hint: `Give a \`to\` inside ${prefix}.`,
      });
    }
    const to = input.to.slice(prefix.length);
    const isInvolved = withinAny([path, to]);
    const edited = (await unsubmitted(target)).find((edit) => isInvolved(edit.path));
    if (edited) await refuseLocalEdit(target, edited.path);

    const [run, message] = [await target.run(), input.message ?? `Move ${path} to ${to}`];
    const commit = (sources: string[]) => {
      const files = sources.map((from) => ({ from, path: to + from.slice(path.length), create: true }));
      return target.project.commit({ message, run, propose, files }, { id: key });
    };
    // As a file first, so that a repeat gets its first answer although the file has left.
    const receipt = await commit([path]).catch(async (error) => {
      if (!hasCode(error, "not-found", "invalid")) throw error;
      return commit(await filesIn(target.project, path).catch(() => Promise.reject(error)));
    });
    return describeReceipt(target, { ...receipt, run });
  },
);

async function filesIn(project: ProjectClient, folder: string): Promise<string[]> {
  let page = await project.list(folder, { recursive: true });
  const pages = [page];
  while (page.next) {
    page = await project.list(folder, { recursive: true, after: page.next, at: page.seq });
    pages.push(page);
  }
  return pages.flatMap(({ entries }) => entries.map(({ path }) => path));
}

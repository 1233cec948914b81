import { tool } from "ai";
import { z } from "zod";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { formatCitation } from "../../knowledge/pages/marks.ts";
import { CairnError } from "../../model/errors.ts";
import type { StagedPages } from "./staged-pages.ts";

const READ_CHARACTERS = 12_000;

// Models often send null for what they leave out.
const position = z.int().min(1).nullish();
const project = z.string().describe("The wiki's name, or a source's");

export const FINISH = tool({
  description: "Save the staged pages as one change. With none staged, the wiki stays as it is.",
  inputSchema: z.object({ summary: z.string().describe("One short line on what changed") }),
  execute: ({ summary }) => summary,
});

/** All that the curator's model can do: read the wiki and its sources, and stage pages. */
export function toolsFor(projects: ProjectClient[], pages: StagedPages) {
  const linked = (name: string) => {
    const found = projects.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
    if (found) return found;
    const names = projects.map((candidate) => candidate.name).join(", ");
    throw new CairnError("not-found", `There is no such project. The projects are ${names}.`, {
      hint: "Name one of those.",
    });
  };
  return {
    find: tool({
      description: "Rank pages or documents by the words of a question, with their best passages.",
      inputSchema: z.object({ project, question: z.string() }),
      execute: async ({ project, question }) => (await linked(project).find({ question, limit: 5 })).results,
    }),
    grep: tool({
      description: "List lines that match a regular expression, in any letter case.",
      inputSchema: z.object({ project, pattern: z.string() }),
      execute: async ({ project, pattern }) =>
        (await linked(project).grep({ pattern, ignoreCase: true, limit: 30 })).matches,
    }),
    read_file: tool({
      description: "Read a source file's text, one page or from a line onwards, and get its citation.",
      inputSchema: z.object({ project, path: z.string(), page: position, line: position }),
      async execute({ project, path, page, line }) {
        const source = linked(project);
        // In this order, a file that changes in between shows as a stale citation.
        const { seq } = await source.state();
        const query = { page: page ?? undefined, line: line ?? undefined, characters: READ_CHARACTERS };
        return {
          ...(await source.excerpt(path, query)),
          citation: formatCitation({ project: source.name, seq, path }),
        };
      },
    }),
    read_page: tool({
      description: "Read a page of the wiki, by its path or title. Do this before you change it.",
      inputSchema: z.object({ path: z.string() }),
      execute: ({ path }) => pages.read(path),
    }),
    write_page: tool({
      description: "Stage a page: all of it, or with `old` the text that takes the place of that passage.",
      inputSchema: z.object({ path: z.string(), text: z.string(), old: z.string().nullish() }),
      async execute({ path, text, old }) {
        await pages.write(path, text, old ?? undefined);
        return "Staged.";
      },
    }),
    finish: FINISH,
  };
}

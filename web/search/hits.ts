import type { FindReply, ProjectClient } from "../../src/client/browser.ts";
import { literalPattern } from "../../src/model/patterns.ts";

/** A piece of text, and where it stands. */
export interface Hit {
  path: string;
  page?: number;
  line?: number;
  text: string;
}

const PASSAGES_PER_FILE = 3;
const OPENING_LENGTH = 60;
const READ_AS_MARKDOWN = /\.(md|markdown|pdf|(doc|xls|ppt)[xmb]?|od[pst]|rtf|epub)$/i;

export function hitsOf({ results }: FindReply): Hit[] {
  return results.flatMap(({ path, passages }) =>
    (passages.length > 0 ? passages.slice(0, PASSAGES_PER_FILE) : [{ text: "" }]).map((passage) => ({
      path,
      ...passage,
    })),
  );
}

/** Looks up the line of each hit in a file without pages. One that is not found opens at the top. */
export async function withLines(project: ProjectClient, hits: Hit[]): Promise<Hit[]> {
  const openingOf = ({ text }: Hit) =>
    [...(/[^\s…][^\r\n…]*/.exec(text)?.[0] ?? "")].slice(0, OPENING_LENGTH).join("").trim();
  const unpaged = hits.filter((hit) => hit.page === undefined && openingOf(hit));
  if (unpaged.length === 0) return hits;
  const request = {
    pattern: unpaged.map((hit) => literalPattern(openingOf(hit))).join("|"),
    paths: unpaged.map(({ path }) => path),
    limit: 1000,
  };
  const { matches } = await project.grep(request).catch(() => ({ matches: [] }));
  const lineOf = (hit: Hit) =>
    matches.find(({ path, text }) => path === hit.path && text.includes(openingOf(hit)))?.line;
  return hits.map((hit) => (unpaged.includes(hit) ? { ...hit, line: lineOf(hit) } : hit));
}

/** A passage of a note, or of the text made from a document, without Markdown's marks. */
export function asRead(hit: Hit): Hit {
  if (!READ_AS_MARKDOWN.test(hit.path)) return hit;
  const text = hit.text
    .replace(/^[ \t]*(#{1,6} |> |[-|: ]{3,}$)/gm, "")
    .replace(/^[ \t]*[-*+] (\[[ xX]\] )?/gm, "• ")
    .replace(/!?\[([^[\]\n]*)\]\([^()\n]*\)/g, "$1")
    .replace(/\*\*|~~/g, "")
    .replace(
      /^[^|\n]*\|.*\|.*/gm,
      (row) =>
        `${row
          .split("|")
          .map((cell) => cell.trim())
          .filter(Boolean)
          .join(" · ")};`,
    );
  return { ...hit, text };
}

import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import { linkedPages } from "./markdown-links.ts";
import { findMarks, type Marks } from "./marks.ts";
import { withoutCode } from "./prose.ts";

type ParsedPage = FrontMatter &
  Marks & {
    /** The targets of its wiki links and Markdown links. */
    targets: string[];
  };

/** Reads as much as it can. What breaks the contract is in `problems`, in order of line. */
export function parsePage(text: string): ParsedPage {
  const front = readFrontMatter(text);
  const prose = withoutCode(text.slice(front.bodyStart));
  const marks = findMarks(text, text.slice(0, front.bodyStart) + prose);
  const targets = new Set([...marks.links.map(({ target }) => target), ...linkedPages(prose)]);
  const problems = [...front.problems, ...marks.problems].sort((a, b) => a.line - b.line);
  return { ...front, ...marks, targets: [...targets].filter(Boolean), problems };
}

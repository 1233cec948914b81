import { linkedPages } from "./addresses.ts";
import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import { findMarks, type Marks } from "./marks.ts";
import { withoutCode } from "./prose.ts";

type ParsedPage = FrontMatter &
  Marks & {
    /** What its links of either kind name. */ targets: string[];
  };

/** Reads as much as it can. What is against the contract is in `flaws`, in order of line. */
export function parsePage(text: string): ParsedPage {
  const front = readFrontMatter(text);
  const prose = withoutCode(text.slice(front.bodyStart));
  const marks = findMarks(text, text.slice(0, front.bodyStart) + prose);
  const targets = new Set([...marks.links.map(({ target }) => target), ...linkedPages(prose)]);
  const flaws = [...front.flaws, ...marks.flaws].sort((a, b) => a.line - b.line);
  return { ...front, ...marks, targets: [...targets].filter(Boolean), flaws };
}

/** Where a link or citation is in its page. `text.slice(start, end)` is all of it, and lines count from 1. */
export interface Span {
  line: number;
  start: number;
  end: number;
}

/** `[[target#heading|label]]`, or with `!` before it an embedded page or attachment. */
export interface Link extends Span {
  /** Empty for a heading of the same page. */
  target: string;
  heading?: string;
  label?: string;
  isEmbed: boolean;
}

/** One version of a file in some project. */
export interface Cited {
  project: string;
  seq: number;
  path: string;
}

export type Citation = Cited & Span;

export interface PageProblem {
  line: number;
  rule: string;
  detail: string;
}

/** The links and citations of a page, and what is wrong with any of them. */
export interface Marks {
  links: Link[];
  citations: Citation[];
  problems: PageProblem[];
}

/** One line of a page, as written and with its code blanked out. */
interface Line {
  number: number;
  start: number;
  text: string;
  prose: string;
  lastBracket: number;
}

const CITATION = /^\[cite:\s*([a-z\d][\w.-]{0,63})@(\d{1,15}):(.+)\]$/is;

export function formatCitation({ project, seq, path }: Cited): string {
  return `[cite: ${project}@${seq}:${path.replace(/[[\]\\`]/g, "\\$&")}]`;
}

/** The states of a cited file that make its citation stale. */
export const STALE = ["changed", "deleted", "lost"] as const;

export function isStale({ standing }: { standing: string }): boolean {
  return STALE.some((stale) => stale === standing);
}

export function formatStale(stale: Cited & { page: string; line: number; standing: string }): string {
  return `${stale.page}:${stale.line} ${formatCitation(stale)} ${stale.standing}`;
}

/** Equal for two citations of the same thing. */
export function citationKey({ project, seq, path }: Cited): string {
  return `${project.toLowerCase()}@${seq}:${path}`;
}

/** The links and citations of `text` that are also in `prose`, its copy without code. Takes linear time. */
export function findMarks(text: string, prose: string): Marks {
  const marks: Marks = { links: [], citations: [], problems: [] };
  let number = 0;
  for (const { 1: content = "", index: start } of prose.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    number++;
    if (!content.includes("[")) continue;
    const written = text.slice(start, start + content.length);
    const line = { number, start, text: written, prose: content, lastBracket: content.lastIndexOf("]") };
    const opening = /\\.|\[cite:|\[\[(?!\[|cite:)/gi;
    for (let found = opening.exec(content); found; found = opening.exec(content)) {
      if (found[0] === "[[") opening.lastIndex = readLink(line, found.index, marks);
      else if (found[0].startsWith("[")) opening.lastIndex = readCitation(line, found.index, marks);
    }
  }
  return marks;
}

/** Returns the column at which to continue, as `readCitation` does. */
function readLink(line: Line, from: number, { links, problems }: Marks): number {
  const { prose, number } = line;
  let close = from + 2;
  while (close < prose.length && prose[close] !== "[" && prose[close] !== "]") close++;
  if (!prose.startsWith("]]", close)) {
    // Brackets inside brackets, as in [[1, 2], [3, 4]], are plain text.
    if (close >= line.lastBracket || prose.startsWith("[[", close))
      problems.push({ line: number, rule: "link", detail: "[[ has no ]] on its line" });
    return close;
  }
  const end = close + 2;
  // [[1]](address) is a Markdown link whose text is [1].
  if (prose[end] === "(") return end;
  // In a table the bar is written \|.
  const [address, label] = cut(line.text.slice(from + 2, close).replace("\\|", "|"), "|");
  const [target, heading] = cut(address, "#");
  const isEmbed = prose[from - 1] === "!";
  const span = { line: number, start: line.start + from - Number(isEmbed), end: line.start + end };
  if (target || heading) links.push({ target, heading, label, isEmbed, ...span });
  else problems.push({ line: number, rule: "link", detail: "the link names no page" });
  return end;
}

/** Brackets in a path come in pairs, or after a backslash. */
function readCitation({ text, number, start }: Line, from: number, { citations, problems }: Marks): number {
  let end = from + 1;
  let depth = 1;
  for (; depth > 0 && end < text.length; end++) {
    if (text[end] === "\\") end++;
    else if (text[end] === "[") depth++;
    else if (text[end] === "]") depth--;
  }
  const [, project, seq, written] = (depth === 0 && CITATION.exec(text.slice(from, end))) || [];
  if (project && written) {
    const path = written.replace(/\\([[\]\\`])/g, "$1");
    citations.push({ project, seq: Number(seq), path, line: number, start: start + from, end: start + end });
  } else problems.push({ line: number, rule: "citation", detail: "a citation is [cite: PROJECT@SEQ:PATH]" });
  return end;
}

function cut(text: string, mark: string): [before: string, after?: string] {
  const at = text.indexOf(mark);
  return at === -1 ? [text.trim()] : [text.slice(0, at).trim(), text.slice(at + 1).trim() || undefined];
}

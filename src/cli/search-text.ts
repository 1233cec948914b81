// How the results of `grep` and `find` read in a terminal.
import type { Coverage, Found, GrepMatch, Passage } from "../api/search.ts";
import { clipped } from "../model/describe.ts";
import { count } from "./format.ts";

/** Agents' shells cut a command's output at about 30,000 characters. */
export const OUTPUT_CHARS = 25_000;
/** With the closing lines, under 6 kB. */
const FIND_BYTES = 5300;
const GAPS_NAMED = 3;

export function pageLabel(page?: number): string {
  return page === undefined ? "" : `[page ${page}] `;
}

/** Each match's lines, as ripgrep prints them. */
export function describeMatches(matches: GrepMatch[]): string[][] {
  return matches.map(({ path, page, line, text, before, after }, at) => {
    const first = line - (before?.length ?? 0);
    const context = (from: number, lines: string[] = []) =>
      lines.map((other, index) => `${path}-${from + index}-${other}`);
    const last = matches[at - 1];
    const isApart = last && (last.path !== path || last.line + (last.after?.length ?? 0) + 1 < first);
    return [
      ...(isApart && (before || after) ? ["--"] : []),
      ...context(first, before),
      `${path}:${line}:${pageLabel(page)}${text}`,
      ...context(line + 1, after),
    ];
  });
}

/** Every document, with as many passages as fit. The best document's come first. */
export function describeResults(results: Found[], room = FIND_BYTES): string[] {
  if (results.length === 0) return ["Nothing was found."];
  const headings = results.map(({ path, title }) => (title ? `${path}: ${clipped(title, 80)}` : path));
  const wanted = results
    .flatMap(({ passages }, rank) =>
      passages.map((passage, at) => ({ passage, cost: (rank + 1) ** 1.5 * (at + 1) })),
    )
    .sort((a, b) => a.cost - b.cost);
  let used = bytesOf(headings);
  const shown = new Set<Passage>();
  for (const { passage } of wanted) {
    used += bytesOf(passageLines(passage));
    if (used > room && shown.size > 0) break;
    shown.add(passage);
  }
  const lines = results.flatMap(({ passages }, rank) => [
    headings[rank] as string,
    ...passages.filter((passage) => shown.has(passage)).flatMap(passageLines),
  ]);
  if (shown.size === wanted.length) return lines;
  const more = count(wanted.length - shown.size, "more passage");
  return [
    ...lines,
    `${more}: name a path, use --passages N with --limit N, or \`cairn read PATH --pages N\`.`,
  ];
}

function passageLines({ page, text }: Passage): string[] {
  const [first, ...rest] = text.split(/\n+/);
  return [`  ${pageLabel(page)}${first}`, ...rest.map((line) => `    ${line}`)];
}

const bytesOf = (lines: string[]) => Buffer.byteLength(lines.join("\n")) + 1;

export function describeGaps({ unsearched, unsearchedCount }: Omit<Coverage, "seq">): string[] {
  if (unsearchedCount === 0) return [];
  const named = unsearched.slice(0, GAPS_NAMED).map(({ path, status }) => `${clipped(path, 80)} (${status})`);
  if (unsearchedCount > named.length) named.push(`and ${unsearchedCount - named.length} more`);
  return [`${count(unsearchedCount, "file")} not searched in full: ${named.join(", ")}. --json says why.`];
}

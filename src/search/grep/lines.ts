import { readRange } from "../../documents/read-range.ts";
import { type Layout, pageAt } from "../store/text-files.ts";
import type { GrepMatch, GrepQuery } from "../types.ts";
import { type Hit, isMatch } from "./ripgrep.ts";

const SHOWN_BYTES = 1000;

/** One file's hits as matches. A line of context goes with the match before it, or else with the next. */
export function matchesOf(
  { path, file, layout }: { path: string; file: string; layout: Layout },
  hits: Hit[],
  { before = 0, after = 0 }: GrepQuery,
): GrepMatch[] {
  const matches: GrepMatch[] = [];
  let waiting: Hit[] = [];
  for (const hit of wholeLines(hits, layout)) {
    const last = matches.at(-1);
    if (!isMatch(hit)) {
      if (last && hit.line <= last.line + after) last.after?.push(shown(file, hit));
      else waiting.push(hit);
      continue;
    }
    const rest = (hit.continuations ?? []).map((lineOffset) => shown(file, { lineOffset }));
    const leading = waiting.filter(({ line }) => line >= hit.line - before);
    matches.push({
      path,
      page: pageAt(layout.pages, hit.lineOffset),
      line: hit.line,
      text: [shown(file, hit), ...rest].join(" "),
      before: before > 0 ? leading.map((line) => shown(file, line)) : undefined,
      after: after > 0 ? [] : undefined,
    });
    waiting = [];
  }
  return matches;
}

/** Numbers lines as they were before the long ones were broken, and keeps one piece of each. */
function wholeLines(hits: Hit[], { breaks }: Layout): Hit[] {
  const byLine = new Map<number, Hit>();
  for (const hit of hits) {
    const line = hit.line - breaks.filter((offset) => offset < hit.lineOffset).length;
    const earlier = byLine.get(line);
    if (!earlier || (!isMatch(earlier) && isMatch(hit))) byLine.set(line, { ...hit, line });
  }
  return [...byLine.values()];
}

/** A line; a long one is cut around its first match. */
function shown(
  file: string,
  { lineOffset, matchOffset = lineOffset }: Pick<Hit, "lineOffset" | "matchOffset">,
): string {
  const early = matchOffset - lineOffset < SHOWN_BYTES / 2;
  const start = early ? lineOffset : matchOffset - SHOWN_BYTES / 2;
  const bytes = readRange(file, start, start + SHOWN_BYTES + 1);
  const newline = bytes.indexOf("\n");
  let text = bytes.toString("utf8", 0, newline < 0 ? SHOWN_BYTES : newline).replace(/\r$/, "");
  // A cut may fall inside a character.
  if (start > lineOffset) text = text.replace(/^\ufffd*/, "…");
  if (newline < 0 && bytes.length > SHOWN_BYTES) text = `${text.replace(/\ufffd$/, "")}…`;
  return text;
}

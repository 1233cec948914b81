import { readRange } from "../../documents/read-range.ts";
import { type Layout, OVERLAP_BYTES, pageAt } from "../store/text-files.ts";
import type { GrepMatch, GrepQuery } from "../types.ts";
import { type Hit, isMatch } from "./ripgrep.ts";

const SHOWN_BYTES = 1000;

interface Text {
  path: string;
  /** Its copy in the cache. */
  file: string;
  layout: Layout;
}

/** One file's hits as matches. A line of context goes with the match before it, or else with the next. */
export function matchesOf(
  { path, file, layout }: Text,
  hits: Hit[],
  { before = 0, after = 0, maxCount }: GrepQuery,
): GrepMatch[] {
  const matches: GrepMatch[] = [];
  let waiting: Hit[] = [];
  for (const hit of wholeLines(hits, layout)) {
    const last = matches.at(-1);
    if (!isMatch(hit) || matches.length === maxCount) {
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

/** Each match among one file's hits, without the rest of its line. */
export function* matchedPartsOf(
  { path, file, layout }: Text,
  hits: Hit[],
  { maxCount }: GrepQuery,
): Generator<GrepMatch> {
  for (const hit of hits.filter(isMatch).slice(0, maxCount)) {
    // A broken line's next piece starts with a copy of the last one's end.
    const newFrom = hit.lineOffset + (layout.breaks.includes(hit.lineOffset - 1) ? OVERLAP_BYTES : 0);
    for (const [start, end] of hit.ranges ?? []) {
      if (end <= Math.max(start, newFrom)) continue;
      const part = readRange(file, start, Math.min(end, start + SHOWN_BYTES)).toString();
      const text = end - start > SHOWN_BYTES ? withEllipsis(part) : part;
      yield {
        path,
        page: pageAt(layout.pages, start),
        line: lineOf(hit, layout),
        text: text.replace(/\s*\n\s*/g, " "),
      };
    }
  }
}

/** As it was numbered before the long lines were broken. */
function lineOf({ line, lineOffset }: Hit, { breaks }: Layout): number {
  return line - breaks.filter((offset) => offset < lineOffset).length;
}

/** Keeps one piece of each line. */
function wholeLines(hits: Hit[], layout: Layout): Hit[] {
  const byLine = new Map<number, Hit>();
  for (const hit of hits) {
    const line = lineOf(hit, layout);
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
  return newline < 0 && bytes.length > SHOWN_BYTES ? withEllipsis(text) : text;
}

const withEllipsis = (cut: string) => `${cut.replace(/\ufffd$/, "")}…`;

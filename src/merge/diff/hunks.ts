import type { DiffHunk } from "../../model/api/history.ts";
import { ifOverBudget } from "../budget.ts";
import { diffLines, type Hunk } from "../diff-lines.ts";

const CONTEXT_LINES = 3;
const NO_NEWLINE = "\\ No newline at end of file";

interface Hunks {
  hunks: DiffHunk[];
  bytes: number;
  truncated?: true;
}

/** How two texts differ, with context, in whole lines of at most `maxBytes` together. */
export function hunksOf(beforeText: string, afterText: string, maxBytes: number): Hunks {
  const [before, after] = [withEndings(beforeText), withEndings(afterText)];
  const result: Hunks = { hunks: [], bytes: 0 };
  for (const edits of neighbours(editsOf(before, after))) {
    const { oldStart, newStart } = edits[0] as Hunk;
    const lead = Math.min(CONTEXT_LINES, oldStart);
    const shown = { oldLines: 0, newLines: 0, lines: [] as string[] };
    for (const [sign, line] of signedLines(edits, oldStart - lead, before, after)) {
      result.bytes += Buffer.byteLength(line) + 1;
      if (result.bytes > maxBytes) break;
      if (sign !== "+") shown.oldLines++;
      if (sign !== "-") shown.newLines++;
      shown.lines.push(...(line.endsWith("\n") ? [sign + line.slice(0, -1)] : [sign + line, NO_NEWLINE]));
    }
    // A unified diff counts from 1, but names an empty range by the line before it.
    if (shown.lines.length > 0) {
      result.hunks.push({
        oldStart: oldStart - lead + Math.sign(shown.oldLines),
        newStart: newStart - lead + Math.sign(shown.newLines),
        ...shown,
      });
    }
    if (result.bytes > maxBytes) return { ...result, truncated: true };
  }
  return result;
}

function withEndings(text: string): string[] {
  return text === "" ? [] : text.split(/(?<=\n)/);
}

/** Texts that differ too intricately are shown as replaced whole. */
function editsOf(before: string[], after: string[]): Hunk[] {
  try {
    return diffLines(before, after);
  } catch (error) {
    return ifOverBudget(error, [{ oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length }]);
  }
}

/** Groups the edits whose context would touch. */
function neighbours(edits: Hunk[]): Hunk[][] {
  const groups: Hunk[][] = [];
  for (const [index, edit] of edits.entries()) {
    const previous = edits[index - 1];
    if (!previous || edit.oldStart - previous.oldEnd > 2 * CONTEXT_LINES) groups.push([]);
    groups.at(-1)?.push(edit);
  }
  return groups;
}

function* signedLines(edits: Hunk[], start: number, before: string[], after: string[]) {
  let at = start;
  for (const { oldStart, oldEnd, newStart, newEnd } of edits) {
    for (const line of before.slice(at, oldStart)) yield [" ", line] as const;
    for (const line of before.slice(oldStart, oldEnd)) yield ["-", line] as const;
    for (const line of after.slice(newStart, newEnd)) yield ["+", line] as const;
    at = oldEnd;
  }
  for (const line of before.slice(at, at + CONTEXT_LINES)) yield [" ", line] as const;
}

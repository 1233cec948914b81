import type { DiffHunk } from "../../model/schemas/diff.ts";
import { diffLinesOrWhole, type Hunk } from "../diff-lines.ts";

const CONTEXT_LINES = 3;
const NO_NEWLINE = "\\ No newline at end of file";

export interface Hunks {
  hunks: DiffHunk[];
  bytes: number;
  truncated?: true;
}

/** Old lines and those that take their place. Context is old lines that stay. */
interface Run {
  removed: string[];
  added: string[];
  isContext?: boolean;
}

/** How two texts differ, with context, in whole lines of at most `maxBytes` together. */
export function hunksOf(beforeText: string, afterText: string, maxBytes: number): Hunks {
  const [before, after] = [withEndings(beforeText), withEndings(afterText)];
  const result: Hunks = { hunks: [], bytes: 0 };
  for (const edits of neighbours(diffLinesOrWhole(before, after))) {
    const { oldStart, newStart } = edits[0] as Hunk;
    const lead = Math.min(CONTEXT_LINES, oldStart);
    const shown = { oldLines: 0, newLines: 0, lines: [] as string[] };
    const fitting = [];
    for (const run of runsOf(edits, oldStart - lead, before, after)) {
      const { removed, added } = within(run, maxBytes, result);
      fitting.push(
        removed.map((line) => [run.isContext ? " " : "-", line] as const),
        added.map((line) => ["+", line] as const),
      );
      if (result.bytes > maxBytes) break;
    }
    for (const [sign, line] of fitting.flat()) {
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

function* runsOf(edits: Hunk[], start: number, before: string[], after: string[]): Generator<Run> {
  const context = (from: number, to: number) => ({
    removed: before.slice(from, to),
    added: [],
    isContext: true,
  });
  let at = start;
  for (const { oldStart, oldEnd, newStart, newEnd } of edits) {
    yield context(at, oldStart);
    yield { removed: before.slice(oldStart, oldEnd), added: after.slice(newStart, newEnd) };
    at = oldEnd;
  }
  yield context(at, at + CONTEXT_LINES);
}

/** As much of a run as fits, counted in `used`. Old and new lines are cut alike, or an edit would read as a deletion. */
function within({ removed, added }: Run, maxBytes: number, used: { bytes: number }): Run {
  const bytesOf = (line?: string) => (line === undefined ? 0 : Buffer.byteLength(line) + 1);
  let count = 0;
  for (; count < Math.max(removed.length, added.length); count++) {
    used.bytes += bytesOf(removed[count]) + bytesOf(added[count]);
    if (used.bytes > maxBytes) break;
  }
  return { removed: removed.slice(0, count), added: added.slice(0, count) };
}

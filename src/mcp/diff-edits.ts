import { patchOf } from "../merge/diff/patch.ts";
import type { Diff } from "../model/schemas/diff.ts";
import { boundedList, shortenClash, type TextPosition } from "./result-size.ts";

const EDITS_CHARS = 1700;

/** The edits of the files whose patch begins in one part of a diff, so that each is listed once. */
export function editsStartingIn(
  { files }: Diff,
  { line = 1, column = 1 }: Partial<TextPosition>,
  next?: TextPosition,
): object {
  const isPast = (position: TextPosition, start: number) =>
    position.line > start || (position.line === start && (position.column ?? 1) > 1);
  let start = 1;
  const begun = files.filter((file) => {
    const isHere = !isPast({ line, column }, start) && (!next || isPast(next, start));
    start += patchOf(file).split("\n").length - 1;
    return isHere;
  });
  const edits = begun.flatMap(({ path, edits = [] }) =>
    edits.map(({ where, before, after }) => {
      const brief = shortenClash({ where, base: before, theirs: after, mine: null }, EDITS_CHARS);
      return { path, where: brief.where, before: brief.base, after: brief.theirs };
    }),
  );
  const count = begun.reduce((sum, { moreEdits = 0 }) => sum + moreEdits, edits.length);
  // One edit under a very long path could pass the size of a result.
  return boundedList(
    "edits",
    JSON.stringify(edits[0] ?? "").length > EDITS_CHARS ? [] : edits,
    count,
    EDITS_CHARS,
  );
}

import { shortened } from "../model/clashes.ts";
import type { Clash, Conflict } from "../model/errors.ts";
import { listed } from "./format.ts";

const MAX_CLASHES_SHOWN = 30;
const MAX_TEXT_CHARS = 400;

/** Each file with its reason, and below it what the three versions have at each clash. */
export function describeConflicts(heading: string, conflicts: Conflict[]): string[] {
  let room = MAX_CLASHES_SHOWN;
  const entries = conflicts.map(({ path, reason, clashes = [], moreClashes = 0, blockedBy = [], merged }) => {
    const shown = clashes.slice(0, room);
    room -= shown.length;
    const more = clashes.length - shown.length + moreClashes;
    const rest =
      more > 0 ? [`Clashes not shown: ${more}; --json${merged ? " or the merged file" : ""} has them`] : [];
    const blockers = blockedBy.map(({ seq, actor, message }) => `${seq}  ${actor}: ${message}`);
    const details = [...shown.flatMap(describeClash), ...rest, ...listed("In the way:", blockers)];
    return [`${path}: ${reason}`, ...details.map((line) => `  ${line}`)];
  });
  return listed(heading, entries);
}

function describeClash(clash: Clash): string[] {
  const { where, ...texts } = shortened(clash, MAX_TEXT_CHARS);
  const sides = Object.entries(texts).flatMap(([side, text]) => {
    const lines = text === null ? ["(nothing)"] : text.replace(/\r?\n$/, "").split(/\r?\n/);
    return lines.map((line, index) => `  ${(index === 0 ? `${side}:` : "").padEnd(8)}${line}`);
  });
  return [where, ...sides];
}

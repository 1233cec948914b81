import { sharedEnd, sharedStart } from "../../collections/shared-ends.ts";
import { type Lines, lengthOf, type Range } from "./lines.ts";

/** Whole lines of one version, and those that stand in their place in the other. */
export interface Change {
  old: Range;
  fresh: Range;
}

/** This many equal bytes count as the place where two versions meet again. */
const PROBE_BYTES = 256;
const FIRST_WINDOW_BYTES = 1024;
/** How many times over the versions may be searched. */
const MAX_PASSES = 24;

/**
 * Where two long texts differ, in order. All lines between the changes are the same in both, but a change may hold
 * equal lines too. It compares bytes natively, so its time goes by the size of the changes more than by the texts'.
 */
export function changesBetween(before: Lines, after: Lines): Change[] {
  const changes: Change[] = [];
  const search = { before, after, bytesLeft: MAX_PASSES * (before.size + after.size) };
  const open = [{ old: { start: 0, end: before.size }, fresh: { start: 0, end: after.size } }];
  for (let next = open.pop(); next; next = open.pop()) {
    const change = trimmed(before, after, next);
    const { old, fresh } = change;
    const meeting = findMeeting(search, change);
    if (meeting) {
      open.push(
        { old: { ...old, start: meeting.old }, fresh: { ...fresh, start: meeting.fresh } },
        { old: { ...old, end: meeting.old }, fresh: { ...fresh, end: meeting.fresh } },
      );
    } else if (lengthOf(old) + lengthOf(fresh) > 0) changes.push(change);
  }
  return changes;
}

/** Without the lines that both have at the start, and then at the end. */
function trimmed(before: Lines, after: Lines, { old, fresh }: Change): Change {
  const [one, other] = [
    before.bytes.subarray(old.start, old.end),
    after.bytes.subarray(fresh.start, fresh.end),
  ];
  const same = sharedStart(one, other);
  const isSame = same === one.length && same === other.length;
  const head = isSame ? same : before.startOf(old.start + same) - old.start;
  const rest = sharedEnd(one.subarray(head), other.subarray(head));
  const startsLines =
    before.startFrom(old.end - rest) === old.end - rest &&
    after.startFrom(fresh.end - rest) === fresh.end - rest;
  const tail = startsLines || rest === 0 ? rest : old.end - before.endOf(old.end - rest);
  return {
    old: { start: old.start + head, end: old.end - tail },
    fresh: { start: fresh.start + head, end: fresh.end - tail },
  };
}

interface Search {
  before: Lines;
  after: Lines;
  bytesLeft: number;
}

/** The starts of equal lines near the start of a change. Samples of each version are sought in ever more of the other. */
function findMeeting(search: Search, { old, fresh }: Change): { old: number; fresh: number } | undefined {
  const { before, after } = search;
  const longest = Math.max(lengthOf(old), lengthOf(fresh));
  if (Math.min(lengthOf(old), lengthOf(fresh)) < PROBE_BYTES) return undefined;
  for (let window = FIRST_WINDOW_BYTES; window < 4 * longest && search.bytesLeft > 0; window *= 4) {
    const seek = (from: Lines, own: Range, within: Lines, other: Range, share: number) => {
      const start = from.startFrom(own.start + Math.floor(Math.min(window, lengthOf(own)) * share));
      const end = from.endOf(start + PROBE_BYTES - 1);
      if (start + PROBE_BYTES > own.end) return undefined;
      const area = within.bytes.subarray(
        other.start,
        Math.min(other.start + window + end - start, other.end),
      );
      const at = area.indexOf(from.bytes.subarray(start, end));
      search.bytesLeft -= at < 0 ? area.length : at;
      const found = other.start + at;
      const isWhole =
        at >= 0 &&
        within.startFrom(found) === found &&
        within.endOf(found) === found + from.endOf(start) - start;
      return isWhole ? ([start, found] as const) : undefined;
    };
    for (const share of [1 / 16, 1 / 4, 5 / 8]) {
      const forwards = seek(before, old, after, fresh, share);
      if (forwards) return { old: forwards[0], fresh: forwards[1] };
      const backwards = seek(after, fresh, before, old, share);
      if (backwards) return { old: backwards[1], fresh: backwards[0] };
    }
  }
  return undefined;
}

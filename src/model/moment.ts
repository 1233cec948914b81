// A change can be named by its seq, by a label, or by a date or time.

export const MAX_LABEL_LENGTH = 64;

const LABEL = /^[\p{L}\p{N}]([\p{L}\p{M}\p{N} ._+-]*[\p{L}\p{M}\p{N}])?$/u;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;
const DAY_MS = 24 * 3600 * 1000;

/** A label never reads as a seq, a date or a range. */
export function isLabelName(name: string): boolean {
  const isAmbiguous = /^\d+$|\.\./.test(name) || DATE.test(name);
  return name.length <= MAX_LABEL_LENGTH && LABEL.test(name) && !isAmbiguous;
}

/** The milliseconds that an ISO 8601 date or time covers, both ends included. Without a zone it is in UTC. */
export function periodOf(text: string): { first: number; last: number } | undefined {
  const [, date, time, zone = "Z"] = DATE.exec(text) ?? [];
  const first = Date.parse(`${date}T${time ?? "00:00"}${zone}`);
  // `Date` would take 30 February for a day in March.
  if (!date || Number.isNaN(first) || !new Date(date).toISOString().startsWith(date)) return undefined;
  // `log` prints minutes, and such a time must take in the change that it stood beside.
  const lengthMs = { 0: DAY_MS, ["00:00".length]: 60_000, ["00:00:00".length]: 1000 }[time?.length ?? 0] ?? 1;
  return { first, last: first + lengthMs - 1 };
}

/** A seq as a number, or a label, date or time as it is. Undefined for any other text. */
export function parseSeq(text: string): number | string | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  return isLabelName(text) || periodOf(text) ? text : undefined;
}

/**
 * How a date or time becomes a seq.
 * - `at`: the last change by its end. There must be one.
 * - `from`: the same, or 0.
 * - `since`: the last change before its start, or 0.
 * - `before`: the first change from its start on.
 */
export type Edge = "at" | "from" | "since" | "before";

/** A label, a date or a time in a request, until the server has looked its seq up. */
export class Moment {
  constructor(
    readonly text: string,
    readonly edge: Edge,
  ) {}
}

/** A request's query or body, once each moment in it is a seq. */
export type WithSeqs<Input> = Input extends object
  ? { [Key in keyof Input]: Exclude<Input[Key], Moment> }
  : Input;

import type { Node } from "../engine/node.ts";
import type { Sides, Writer } from "../sides.ts";

const NAME = /^(last|date)?[ _-]?(updated?|modified|edited|changed|mod)[ _-]?(at|on|date|time)?$/i;
const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Every edit moves a "last modified" date, so two of them are no clash: the later one holds. */
export function laterDate(name: string | undefined, { theirs, mine }: Sides<Node>): Writer | undefined {
  if (!NAME.test(name ?? "")) return undefined;
  const [first, second] = [timeOf(theirs.value), timeOf(mine.value)];
  if (Number.isNaN(first + second)) return undefined;
  return second > first ? "mine" : "theirs";
}

/** A time without a zone is read as UTC, so that every machine gives the same answer. */
function timeOf(value: string): number {
  const text = value.replace(/^"|"$/g, "");
  const [whole, time, , , zone] = ISO_DATE.exec(text) ?? [];
  return whole
    ? Date.parse(text.replace(/ (?=\d)/, "T").replace(" ", "") + (time && !zone ? "Z" : ""))
    : Number.NaN;
}

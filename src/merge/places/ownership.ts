// "Rent: 100" does not say whose rent it is. It belongs to the nearest line above it that does.
import { ABSENT, type Node } from "../engine/node.ts";

const LABELLED = /^([^:=]{1,30}[:=]).{0,40}$/;
const FIGURE = /\d[\d.,]*/g;

/** What stays the same when a value changes: the label before it, or all but the figures. */
export function shapeOf({ value, fields }: Node): string {
  return fields ? value : (LABELLED.exec(value)?.[1] ?? value).replace(FIGURE, "0");
}

export function isHeading({ value }: Node): boolean {
  return /^#+ |:$|^\[.*\]$/.test(value);
}

/**
 * For each unit, the index of the one that identifies it: itself, one above it, or `ABSENT`.
 * A shape that comes once under each of several headings is a field. One that repeats under a single heading is a list,
 * whose items are known by their values.
 */
export function ownersAbove(units: readonly Node[], isDistinct: (index: number) => boolean): Int32Array {
  const shapes = units.map(shapeOf);
  const inText = tally(shapes);
  let section = 0;
  const opens = units.map(
    (unit, at) => isDistinct(at) && (isHeading(unit) || inText.get(shapes[at] as string) === 1),
  );
  const keys = shapes.map((shape, at) => {
    if (opens[at]) section++;
    return `${section} ${shape}`;
  });
  const inSection = tally(keys);
  let owner = ABSENT;
  return Int32Array.from(keys, (key, at) => {
    if (opens[at] || (isDistinct(at) && (inSection.get(key) as number) > 1)) owner = at;
    return owner;
  });
}

function tally(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

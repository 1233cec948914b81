import { WholeFileClash } from "../driver.ts";
import { ABSENT, type Child, isCombined, type Merged, nodeOf } from "../engine/node.ts";
import { mapSides, pickPresent, type Side, type Sides } from "../sides.ts";
import type { Span, TextKind, Written } from "./span.ts";

/** Writes a merged tree of spans. Each node and each gap between two comes from a version, byte for byte. */
export function write(merged: Merged): string {
  if (!isCombined(merged)) return merged.source;
  const { children } = merged;
  const sides = merged.sides as Sides<Span>;
  const empty = [sides.theirs, sides.mine].find((side) => side.children?.length === 0);
  if (children.length === 0 && empty) return empty.source;
  if (children.length === 0) return edge(sides, 0).trimEnd() + edge(sides, -1).trimStart();
  const written: Written = {
    pieces: children.map((child) => write(child.merged)),
    gaps: [
      edge(sides, 0),
      ...children.slice(1).map((next, at) => gapBetween(sides, children[at] as Child, next)),
      edge(sides, -1),
    ],
  };
  (sides.theirs.kind as TextKind).finish?.(written, merged);
  const { pieces, gaps } = written;
  const parts = [gaps[0]];
  for (let at = 0; at < pieces.length; at++) parts.push(pieces[at], gaps[at + 1]);
  return parts.join("");
}

/** The layout before a version's child, or after its last if `at` is their number. */
export function gapBefore({ text, start, end, children = [] }: Span, at: number): string {
  return text.slice(children[at - 1]?.end ?? start, children[at]?.start ?? end);
}

/** The layout before the first child or after the last. A version without children has no say. */
function edge(sides: Sides<Span>, which: 0 | -1): string {
  const edges = mapSides(sides, (side) =>
    side.children?.length ? gapBefore(side, which === 0 ? 0 : side.children.length) : undefined,
  );
  return chooseGap(edges) ?? "";
}

function gapBetween(sides: Sides<Span>, previous: Child, next: Child): string {
  const gap = chooseGap({
    base: gapIn(sides.base, previous.base, next.base),
    theirs: gapIn(sides.theirs, previous.theirs, next.theirs),
    mine: gapIn(sides.mine, previous.mine, next.mine),
  });
  return gap ?? newGap(sides, previous, next);
}

function gapIn(parent: Span, previous: number, next: number): string | undefined {
  return previous !== ABSENT && next === previous + 1 ? gapBefore(parent, next) : undefined;
}

/** The layout between two children that are neighbours in no version. */
function newGap(sides: Sides<Span>, previous: Child, next: Child): string {
  const inner = (side: Side, at: number) =>
    at > 0 && at < (sides[side].children?.length ?? 0) ? gapBefore(sides[side], at) : undefined;
  const around = (side: Side) => inner(side, next[side]);
  const after = (side: Side) => (previous[side] === ABSENT ? undefined : inner(side, previous[side] + 1));
  const nearby =
    chooseGap(mapSides(sides, (_, side) => around(side))) ??
    chooseGap(mapSides(sides, (_, side) => after(side)));
  const parent =
    (sides.theirs.children?.length ?? 0) >= (sides.mine.children?.length ?? 0) ? sides.theirs : sides.mine;
  const neighbours = { previous: nodeOf(previous.merged) as Span, next: nodeOf(next.merged) as Span };
  const gap = parent.kind.gap?.({ parent, ...neighbours, nearby }) ?? nearby ?? "\n";
  const { text, end } = neighbours.previous;
  return text[end] === "\r" ? gap.replace(/\r?\n/g, "\r\n") : gap;
}

/** Of the versions that have a gap here, the one that changed it. */
function chooseGap(gaps: Sides<string | undefined>): string | undefined {
  const gap = pickPresent(gaps);
  const isLost = gaps.mine !== undefined && gaps.mine !== gap && gaps.mine !== gaps.base;
  // A gap holds only layout, unless a driver has missed something.
  if (isLost && /\p{L}/u.test(gaps.mine as string))
    throw new WholeFileClash("Both changed text that cannot be divided.");
  return gap;
}

/** The child that a merged node ends with. */
export function lastChildOf(merged: Merged): Merged | undefined {
  return isCombined(merged) ? merged.children.at(-1)?.merged : merged.children?.at(-1);
}

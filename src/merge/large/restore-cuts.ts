import { groupBy } from "../../collections/group-by.ts";
import type { Budget } from "../budget.ts";
import { SIDES, type Side, WRITERS, type Writer } from "../sides.ts";
import { CONTEXT_RECORDS, type Cut, cutsIn, type Excerpts } from "./excerpt.ts";
import type { Lines } from "./lines.ts";
import { Records } from "./records.ts";
import { isShared, rangeIn } from "./stretches.ts";

/** A cut's witnesses with the lines around them, and how far into those the witnesses start. */
interface Anchor {
  cut: Cut;
  text: string;
  lead: number;
}

const ANCHOR_LINES = CONTEXT_RECORDS / 2;
const CHARS_PER_STEP = 64;

/**
 * A text that was made from excerpts, with each cut back in place. The pieces are views of it and of the versions.
 * Undefined unless every cut that belongs there is found exactly once, with the lines around it untouched.
 */
export function restoreCuts(excerpts: Excerpts, result: Buffer, budget: Budget): Buffer[] | undefined {
  const { texts, cuts } = excerpts;
  const lines = texts.base.like(result);
  if (WRITERS.some((side) => hasLookalike(excerpts, side, budget))) return undefined;
  const hasAllAdded = (side: Side) => cuts.every(({ source }) => source === "base" || source === side);
  const taken = SIDES.find((side) => texts[side].bytes.equals(result) && hasAllAdded(side));
  const places = taken
    ? cutsIn(cuts, taken).map((cut) => ({ cut, at: cut.inExcerpt[taken] as number }))
    : findCuts(excerpts, lines, budget);
  if (!places) return undefined;
  const pieces: Buffer[] = [];
  let done = 0;
  for (const { cut, at } of places) {
    if (at < done) return undefined;
    const { start, end } = rangeIn(cut, cut.source);
    pieces.push(result.subarray(done, at), cut.records.lines.bytes.subarray(start, end));
    done = at + cut.witnesses.length;
  }
  return [...pieces, result.subarray(done)];
}

/** Whether the lines around a cut in what `writer` added are also in the other's excerpt, which could pass for it. */
function hasLookalike({ texts, cuts }: Excerpts, writer: Writer, budget: Budget): boolean {
  const anchors = cuts.filter(({ source }) => source === writer).map((cut) => anchorOf(cut, texts[writer]));
  const other = texts[writer === "mine" ? "theirs" : "mine"];
  return anchors.length > 0 && [...search(anchors, other, budget).values()].some(({ length }) => length > 0);
}

function findCuts({ texts, cuts }: Excerpts, result: Lines, budget: Budget) {
  const wanted = cuts.filter((cut) => isShared(cut) || cut.source !== "base");
  const anchors = wanted.map((cut) => anchorOf(cut, texts[cut.source]));
  const found = search(anchors, result, budget);
  const places = anchors.map((anchor) => {
    const all = found.get(anchor) ?? [];
    return { cut: anchor.cut, at: all.length === 1 ? all[0] : placeFromEdge(anchor, texts, result, all) };
  });
  if (places.some(({ at }) => at === undefined)) return undefined;
  places.sort((a, b) => (a.at as number) - (b.at as number));
  const areApart = places.every(({ at }, index) => at !== places[index - 1]?.at);
  return areApart ? (places as { cut: Cut; at: number }[]) : undefined;
}

function anchorOf(cut: Cut, excerpt: Lines): Anchor {
  const at = cut.inExcerpt[cut.source] as number;
  const [records, all] = [Records.byLine(excerpt), { start: 0, end: excerpt.size }];
  const start = records.skip(at, -ANCHOR_LINES, all);
  const end = records.skip(at + cut.witnesses.length, ANCHOR_LINES, all);
  return { cut, text: excerpt.text(start, end), lead: at - start };
}

/** For each anchor, where its witnesses would start, in every place that it occurs. */
function search(anchors: Anchor[], result: Lines, budget: Budget): Map<Anchor, number[]> {
  const byFirstLine = groupBy(anchors, ({ text }) => text.slice(0, text.indexOf(result.ending) + 1));
  const found = new Map(anchors.map((anchor) => [anchor, [] as number[]]));
  const text = result.text();
  result.each({ start: 0, end: result.size }, (line, start) => {
    for (const anchor of byFirstLine.get(line) ?? []) {
      const isThere = text.startsWith(anchor.text, start / result.unit);
      budget.spend(isThere ? anchor.text.length / CHARS_PER_STEP : 1);
      if (isThere) found.get(anchor)?.push(start + anchor.lead);
    }
  });
  return found;
}

/** Among repeated lines, a cut is still known by all that comes before it, or after it. */
function placeFromEdge({ cut }: Anchor, texts: Excerpts["texts"], { bytes }: Lines, places: number[]) {
  const sides = Object.keys(cut.inExcerpt) as Side[];
  const before = (side: Side) => texts[side].bytes.subarray(0, cut.inExcerpt[side]);
  const after = (side: Side) => texts[side].bytes.subarray(cut.inExcerpt[side]);
  const [first, last] = [before(cut.source).length, bytes.length - after(cut.source).length];
  if (places.includes(first) && sides.every((side) => before(side).equals(bytes.subarray(0, first))))
    return first;
  return places.includes(last) && sides.every((side) => after(side).equals(bytes.subarray(last)))
    ? last
    : undefined;
}

// The engine cannot hold a node for each of millions of lines. It gets an excerpt of each version, from which the
// middle of every long unchanged stretch is cut, and the cuts are put back into its result.

import { getOrInsert } from "../../collections/get-or-insert.ts";
import { sampleOf } from "../engine/distinctive-words.ts";
import { formatOf } from "../formats.ts";
import { allSides, mapSides, SIDES, type Side, type Sides, WRITERS } from "../sides.ts";
import { changesBetween } from "./changes.ts";
import { MAX_ENGINE_BYTES } from "./limits.ts";
import { Lines, lengthOf, type Range, totalOf } from "./lines.ts";
import { Records } from "./records.ts";
import { countMoved, isShared, rangeIn, type Stretch, sidesWith, stretchesOf } from "./stretches.ts";
import { Witnesses } from "./witnesses.ts";

export interface Cut extends Stretch {
  /** The first version that has it, and that version's records. */
  source: Side;
  records: Records;
  /** The few of its records that the excerpts have in its place. */
  witnesses: Buffer;
  /** Where each of those starts in that version. */
  witnessStarts: number[];
  /** Where they start in each excerpt that has them. */
  inExcerpt: Partial<Sides<number>>;
}

export interface Excerpts {
  texts: Sides<Lines>;
  cuts: Cut[];
  /** For the engine's option of that name. */
  sample?: number[];
}

export interface ExcerptOptions {
  /** Also cuts what one writer added or deleted. That suits only lines without keys. */
  cutsChanges?: boolean;
  /** The engine takes lines that both added only once, so if both add any, it must see them all. */
  joinsAdditions?: boolean;
}

/** The engine looks no further than this from a change to tell what a line is. */
export const CONTEXT_RECORDS = 24;
/** The engine finds a header and tests keys on these, besides the changed ones. */
const HEAD_RECORDS = 2050;

/** Undefined if the versions differ too much. */
export async function excerptsOf(
  path: string,
  sides: Sides<Buffer>,
  { cutsChanges = false, joinsAdditions = false }: ExcerptOptions = {},
): Promise<Excerpts | undefined> {
  const base = Lines.of(sides.base.length > 0 ? sides.base : sides.theirs).like(sides.base);
  if (!WRITERS.every((side) => base.isLike(sides[side]))) return undefined;
  const lines = mapSides(sides, (bytes) => base.like(bytes));
  const changes = { theirs: changesBetween(base, lines.theirs), mine: changesBetween(base, lines.mine) };
  const moved = WRITERS.map((side) => countMoved(base, lines[side], changes[side], MAX_ENGINE_BYTES));
  const ofBase = await Records.of(path, base);
  if (!ofBase || moved.includes(Infinity)) return undefined;

  const records = { ...mapSides(lines, Records.byLine), base: ofBase };
  const hasKeys = ["table", "jsonl"].includes(formatOf(path));
  const heads = mapSides(records, (all) => all.skip(0, hasKeys ? HEAD_RECORDS : 0, whole(all.lines)));
  // What is left of a stretch must outnumber the lines that moved past it, or it would count as the one that moved.
  const context = CONTEXT_RECORDS + Math.max(...moved);
  const bothAdd = WRITERS.every((side) => changes[side].some(({ fresh }) => lengthOf(fresh) > 0));
  const cutsAdditions = !hasKeys && !(joinsAdditions && bothAdd);
  const cuts = stretchesOf(base.size, changes)
    .filter((stretch) => isShared(stretch) || (cutsChanges && (cutsAdditions || "base" in stretch.at)))
    .flatMap((stretch) => middleOf(stretch, records, heads, context) ?? []);
  const kept = mapSides(lines, (all, side) => rangesBetween(cutsIn(cuts, side), side, all.size));
  if (allSides(kept).some((ranges) => totalOf(ranges) > MAX_ENGINE_BYTES)) return undefined;

  // Lines that both only append are matched by their place, and without keys are joined as they are.
  const areAppends = [...changes.theirs, ...changes.mine].every(({ old }) => old.start === base.size);
  const sampled = areAppends ? undefined : sampledIn(ofBase);
  const seen = areAppends && !hasKeys && cuts.every(isShared) ? undefined : linesIn(lines, kept);
  addWitnesses(cuts, seen, sampled);
  const texts = mapSides(lines, (all, side) => all.like(joined(all, kept[side], cutsIn(cuts, side), side)));
  // Two additions that differ only in what was cut would pass for one.
  if (!cuts.every(isShared) && texts.theirs.bytes.equals(texts.mine.bytes)) return undefined;
  if (!(await cutsBetweenRecords(path, { texts, cuts }))) return undefined;
  return {
    texts,
    cuts,
    sample: sampled && indexesInExcerpt(ofBase, kept.base, cutsIn(cuts, "base"), sampled),
  };
}

/** A version's cuts, in order. */
export function cutsIn(cuts: Cut[], side: Side): Cut[] {
  return cuts.filter(({ at }) => side in at).sort((a, b) => (a.at[side] as number) - (b.at[side] as number));
}

const whole = ({ size }: Lines): Range => ({ start: 0, end: size });

function middleOf(
  stretch: Stretch,
  all: Sides<Records>,
  heads: Sides<number>,
  context: number,
): Cut | undefined {
  const sides = sidesWith(stretch);
  const source = sides[0] as Side;
  const [records, range] = [all[source], rangeIn(stretch, source)];
  const inHead = Math.max(0, ...sides.map((side) => heads[side] - (stretch.at[side] as number)));
  if (inHead >= stretch.length) return undefined;
  const start = records.skip(range.start + inHead, context, range);
  const end = records.skip(range.end, -context, range);
  if (end <= start) return undefined;
  const at = Object.fromEntries(
    sides.map((side) => [side, (stretch.at[side] as number) + start - range.start]),
  );
  return {
    at,
    length: end - start,
    source,
    records,
    witnesses: Buffer.alloc(0),
    witnessStarts: [],
    inExcerpt: {},
  };
}

function rangesBetween(cuts: Cut[], side: Side, size: number): Range[] {
  const left = cuts.map((cut) => rangeIn(cut, side));
  return [...left, undefined].map((next, index) => ({
    start: left[index - 1]?.end ?? 0,
    end: next?.start ?? size,
  }));
}

function linesIn(lines: Sides<Lines>, ranges: Sides<Range[]>): Set<string> {
  const seen = new Set<string>();
  for (const side of SIDES)
    for (const range of ranges[side]) lines[side].each(range, (line) => seen.add(line));
  return seen;
}

/** Where the records start that the engine would sample in the whole text. */
function sampledIn(records: Records): Set<number> {
  const indexes = new Set(sampleOf(records.count(whole(records.lines))));
  const starts = new Set<number>();
  let index = 0;
  records.each(whole(records.lines), (_, start) => indexes.has(index++) && starts.add(start));
  return starts;
}

function indexesInExcerpt(records: Records, kept: Range[], cuts: Cut[], sampled: Set<number>): number[] {
  const starts: number[] = [];
  kept.forEach((range, index) => {
    records.each(range, (_, start) => starts.push(start));
    for (const start of cuts[index]?.witnessStarts ?? [])
      records.each(records.around(start), () => starts.push(start));
  });
  return starts.flatMap((start, index) => (sampled.has(start) ? [index] : []));
}

/** Each version needs its own witnesses, so only cuts that are in the same versions share any. */
function addWitnesses(cuts: Cut[], seen: Set<string> | undefined, sampled?: Set<number>): void {
  const bySides = new Map<string, Witnesses>();
  for (const cut of cuts) {
    const own = cut.source === "base" ? sampled : undefined;
    const witnesses = getOrInsert(bySides, sidesWith(cut).join(), () => new Witnesses(seen, own));
    const ranges = witnesses.in(cut.records, rangeIn(cut, cut.source));
    cut.witnessStarts = ranges.map(({ start }) => start);
    cut.witnesses = Buffer.concat(
      ranges.map(({ start, end }) => cut.records.lines.bytes.subarray(start, end)),
    );
  }
}

function joined({ bytes }: Lines, kept: Range[], cuts: Cut[], side: Side): Buffer {
  let size = 0;
  const pieces = kept.flatMap(({ start, end }, index) => {
    const cut = cuts[index];
    size += end - start;
    if (!cut) return [bytes.subarray(start, end)];
    cut.inExcerpt[side] = size;
    size += cut.witnesses.length;
    return [bytes.subarray(start, end), cut.witnesses];
  });
  return Buffer.concat(pieces);
}

/** The cuts were made between the base's rows. A quote that a writer opened may have put one inside a cell. */
async function cutsBetweenRecords(path: string, { texts, cuts }: Excerpts): Promise<boolean> {
  for (const side of SIDES) {
    const records = await Records.of(path, texts[side]);
    const starts = cuts.flatMap(({ inExcerpt }) => inExcerpt[side] ?? []);
    if (!records || starts.some((start) => records.around(start).start !== start)) return false;
  }
  return true;
}

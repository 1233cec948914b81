import { ABSENT } from "../../../../engine/node.ts";
import {
  mapSides,
  otherWriter,
  SIDES,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
  type Writers,
} from "../../../../sides.ts";
import { type Direction, LAST_LINE, lineName, quotedSheet } from "../address.ts";
import { type Grid, isFilled, shownLine } from "../cell.ts";
import type { Clashes } from "../clashes.ts";
import { Additions, cellsOfLine } from "./appended.ts";
import { LineMap } from "./line-map.ts";
import type { LineMatch, LinePairs } from "./lines.ts";
import { type Indexes, mergedOrder } from "./order.ts";

/** The rows, or the columns, of one sheet through all versions and the merge. */
export class Axis {
  readonly direction: Direction;
  readonly toMerged: Sides<LineMap>;
  readonly fromBase: Writers<LineMap>;
  readonly toBase: Writers<LineMap>;
  readonly pairs: Writers<LinePairs>;
  /** The lines of each version that hold something. */
  readonly filled: Sides<Set<number>>;
  /** The merged lines, up to where all versions go on blank. */
  readonly lines: Indexes[];
  readonly #lengths: Sides<number>;
  readonly #twins: Set<Indexes>;
  readonly #grids: Sides<Grid>;
  readonly #sheet: string;
  /** Its name among the lists whose deleted members a winner may restore. */
  readonly #list: string;
  readonly #clashes: Clashes;
  readonly #restored: Map<number, Side>;

  constructor(
    direction: Direction,
    grids: Sides<Grid>,
    match: LineMatch,
    sheet: { index: number; name: string },
    clashes: Clashes,
  ) {
    const { budget, undo } = clashes;
    this.direction = direction;
    this.pairs = match;
    this.#grids = grids;
    this.#sheet = sheet.name;
    this.#list = `${sheet.index} ${direction}`;
    this.#clashes = clashes;
    this.#restored = clashes.restored(this.#list);
    this.filled = mapSides(grids, (grid) => filledLines(grid, direction));
    this.#lengths = padded(match, this.filled);
    const order = mergedOrder(match, {
      undo,
      budget,
      restored: this.#restored,
      label: (line) => lineName(direction, line),
      clash: (texts) => clashes.add(`${quotedSheet(sheet.name)}, the order of the ${direction}`, texts),
    });
    const additions = new Additions(order, grids, direction, this.filled);
    for (const pair of additions.arrange(match.twins)) {
      const texts = {
        base: null,
        theirs: this.text("theirs", pair.theirs),
        mine: this.text("mine", pair.mine),
      };
      clashes.addUnsettled(this.place(pair.mine), texts);
    }
    this.lines = additions.lines;
    this.#twins = additions.twins;

    const mapOf = (targets: Int32Array, length: number) =>
      new LineMap(targets, length, LAST_LINE[direction], budget);
    const targets = mapSides(this.#lengths, (length) => new Int32Array(length).fill(ABSENT));
    const positions = new Map(additions.covered.size > 0 ? this.lines.map((line, at) => [line, at]) : []);
    for (const [own, line] of additions.covered) targets.mine[own] = positions.get(line) ?? ABSENT;
    this.lines.forEach((line, at) => {
      for (const side of SIDES) if (line[side] !== ABSENT) targets[side][line[side]] = at;
      const owner = this.#restored.get(line.base);
      if (owner) for (const side of WRITERS) if (side !== owner) line[side] = ABSENT;
    });
    this.toMerged = mapSides(targets, (own) => mapOf(own, this.lines.length));
    const forward = (side: Writer) => mapOf(Int32Array.from(match[side].toSide), this.#lengths[side]);
    const backward = (side: Writer) => {
      const bases = new Int32Array(this.#lengths[side]).fill(ABSENT);
      for (const [base, line] of match[side].toSide.entries()) if (line !== ABSENT) bases[line] = base;
      return mapOf(bases, this.#lengths.base);
    };
    this.fromBase = { theirs: forward("theirs"), mine: forward("mine") };
    this.toBase = { theirs: backward("theirs"), mine: backward("mine") };
  }

  /** A version's line for a merged one. `ABSENT` if it has none, or has no say in it. */
  source(side: Side, merged: number): number {
    return (
      this.lines[merged]?.[side] ?? (merged < 0 ? ABSENT : merged - this.lines.length + this.#lengths[side])
    );
  }

  /** Whether both writers added this merged line under one key. */
  isTwin(merged: number): boolean {
    return this.#twins.has(this.lines[merged] as Indexes);
  }

  /** Whether the base has nothing in one of a writer's lines. */
  isNew(side: Writer, line: number): boolean {
    return !this.filled.base.has(this.toBase[side].at(line));
  }

  /** Whether the writer deleted a base line, or may have put something else in its place. */
  isGone(side: Writer, base: number): boolean {
    if (base === ABSENT || this.#restored.has(base)) return false;
    return this.fromBase[side].at(base) === ABSENT || this.pairs[side].unsure.has(base);
  }

  /** The base lines for which `isGone` holds. */
  gone(side: Writer): number[] {
    return [...this.pairs[side].toSide.keys()].filter((base) => this.isGone(side, base));
  }

  /** Whether the other writer inserted beside a base line that may be any of this writer's lines there. */
  hasUnclearOrder(side: Writer, base: number): boolean {
    const other = otherWriter(side);
    const insertsAt = (writer: Writer, step: number) => {
      const line = this.fromBase[writer].at(base);
      return line !== ABSENT && line + step >= 0 && this.toBase[writer].at(line + step) === ABSENT;
    };
    const { unsure } = this.pairs[side];
    if (!unsure.has(base)) return false;
    // What is inserted at either end of a run of blank lines stays beside its filled neighbour.
    if (!this.filled.base.has(base)) return insertsAt(other, 1) && unsure.has(base + 1);
    const isShifted = (step: number) =>
      insertsAt(side, step) || (base + step >= 0 && this.fromBase[side].at(base + step) === ABSENT);
    return [-1, 1].some(
      (step) => insertsAt(other, step) && (unsure.has(base + step) || [-1, 0, 1].some(isShifted)),
    );
  }

  /** Settles a clash over a base line that is gone in a writer's version. It takes effect in the next round. */
  settle(base: number, winner: Side): void {
    if (winner === "base" || this.fromBase[winner].at(base) !== ABSENT)
      this.#clashes.restore(this.#list, base, winner);
  }

  place(line: number): string {
    return `${quotedSheet(this.#sheet)}, ${lineName(this.direction, line)}`;
  }

  text(side: Side, line: number): string | null {
    if (line === ABSENT) return null;
    return shownLine(cellsOfLine(this.#grids[side], this.direction, line).map(([, cell]) => cell));
  }
}

function filledLines({ rows }: Grid, direction: Direction): Set<number> {
  const lines = new Set<number>();
  rows.forEach((row, line) => {
    if (direction === "columns") {
      for (const cell of row?.cells ?? []) if (cell.type !== "blank") lines.add(cell.column);
    } else if (row?.cells.some(isFilled)) lines.add(line);
  });
  return lines;
}

/** Pairs blank lines until all versions end together, with room for what both have appended. Returns their lengths. */
function padded(match: LineMatch, filled: Sides<Set<number>>): Sides<number> {
  const ends = mapSides(filled, (lines) => [...lines].reduce((end, line) => Math.max(end, line + 1), 0));
  const needed = WRITERS.map(
    (side) => match[side].toSide.length + Math.max(0, ends[side] - match[side].length),
  );
  const end = Math.max(ends.base, ...needed);
  const length = end + Math.min(end - ends.base, filled.mine.size);
  for (const side of WRITERS)
    while (match[side].toSide.length < length) match[side].toSide.push(match[side].length++);
  return { base: length, theirs: match.theirs.length, mine: match.mine.length };
}

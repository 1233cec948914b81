import { ABSENT } from "../../../../engine/node.ts";
import { range } from "../../../../engine/sequences.ts";
import { SIDES, type Side, type Sides, WRITERS, type Writer, type Writers } from "../../../../sides.ts";
import type { Direction } from "../address.ts";
import { type Cell, cellAt, type Grid, isFilled, markOf } from "../cell.ts";
import { referencesIn } from "../formula.ts";
import type { Indexes } from "./order.ts";

const LOOK_BACK = 12;

/** The filled cells of a row or column, each with its place along the line. */
export function cellsOfLine(grid: Grid, direction: Direction, line: number): [number, Cell][] {
  if (direction === "rows")
    return (grid.rows[line]?.cells ?? []).filter(isFilled).map((cell) => [cell.column, cell]);
  const cells: [number, Cell][] = [];
  grid.rows.forEach((_, row) => {
    const cell = cellAt(grid, row, line);
    if (cell && isFilled(cell)) cells.push([row, cell]);
  });
  return cells;
}

/**
 * Appending to a table inserts nothing: it fills the blank lines after it, so two writers fill the same ones.
 * This moves mine on to the blank lines after theirs, and makes one line of two that have the same key.
 */
export class Additions {
  /** The merged lines. */
  lines: Indexes[];
  /** Where each of my blank lines now is whose place has gone to a filled one. */
  readonly covered = new Map<number, Indexes>();
  readonly twins = new Set<Indexes>();
  readonly #grids: Sides<Grid>;
  readonly #direction: Direction;
  readonly #filled: Sides<Set<number>>;

  constructor(lines: Indexes[], grids: Sides<Grid>, direction: Direction, filled: Sides<Set<number>>) {
    this.lines = lines;
    this.#grids = grids;
    this.#direction = direction;
    this.#filled = filled;
  }

  /** Returns the pairs that cannot be joined, since one of the two took the place of something in the base. */
  arrange(twins: Writers<number>[]): Writers<number>[] {
    const byLine = (side: Writer) =>
      new Map(twins.length > 0 ? this.lines.map((line) => [line[side], line]) : []);
    const [theirs, mine] = [byLine("theirs"), byLine("mine")];
    const joins = new Map<number, Indexes>();
    const refused = twins.filter((pair) => {
      const [first, second] = [theirs.get(pair.theirs), mine.get(pair.mine)];
      if (!first || !second) return false;
      if (this.#has(first, "base") || this.#has(second, "base")) return first !== second;
      joins.set(pair.mine, first);
      return false;
    });
    // My twins step aside until the others have their places.
    const vacated = new Set([...joins.keys()].map((line) => mine.get(line) as Indexes));
    for (const line of vacated) line.mine = ABSENT;
    const targets = new Set(joins.values());
    for (let at = 0; at < this.lines.length; at++) {
      const line = this.lines[at] as Indexes;
      if (!this.#adds(line, "theirs") || !this.#adds(line, "mine")) continue;
      const heading = this.#sharedHeading(at);
      for (const each of heading) this.twins.add(each);
      at = this.#moveMine(at + heading.length, joins);
    }
    for (const [own, line] of joins) {
      if (this.#has(line, "mine")) {
        refused.push({ theirs: line.theirs, mine: own });
        continue;
      }
      if (line.mine !== ABSENT) this.covered.set(line.mine, line);
      line.mine = own;
    }
    for (const line of targets) this.twins.add(line);
    if (vacated.size > 0)
      this.lines = this.lines.filter((line) => SIDES.some((side) => line[side] !== ABSENT));
    return refused;
  }

  #has(line: Indexes, side: Side): boolean {
    return this.#filled[side].has(line[side]);
  }

  #adds(line: Indexes | undefined, side: Writer): boolean {
    return line !== undefined && this.#has(line, side) && !this.#has(line, "base");
  }

  /** The rows of text with which both start a new table alike, if each goes on with records of their own. */
  #sharedHeading(start: number): Indexes[] {
    if (this.#direction !== "rows") return [];
    const [theirs = [], mine = []] = WRITERS.map((side) => {
      const rows: [number, Cell][][] = [];
      if (this.#filled[side].has((this.lines[start] as Indexes)[side] - 1)) return rows;
      for (let at = start; this.#adds(this.lines[at], side); at++)
        rows.push(cellsOfLine(this.#grids[side], "rows", (this.lines[at] as Indexes)[side]));
      return rows;
    });
    const textOf = (cells: [number, Cell][] = []) =>
      cells.map(([at, { text }]) => `${at} ${text}`).join("\t");
    const isTitles = (cells: [number, Cell][]) => cells.every(([, { type }]) => type === "text");
    const length = theirs.findIndex((cells, at) => !isTitles(cells) || textOf(cells) !== textOf(mine[at]));
    if ((theirs[length - 1]?.length ?? 0) < 2 || mine.length === length) return [];
    const labels = new Set(theirs.slice(length).map((cells) => textOf(cells.slice(0, 1))));
    const isRepeated = mine.slice(length).some((cells) => labels.has(textOf(cells.slice(0, 1))));
    return isRepeated ? [] : this.lines.slice(start, start + length);
  }

  /** Returns the index of the last line that it dealt with. */
  #moveMine(start: number, joins: Map<number, Indexes>): number {
    const { lines } = this;
    const [theirs, mine] = [
      this.#recordsFrom(start, "theirs", joins),
      this.#recordsFrom(start, "mine", joins),
    ];
    if (theirs.length === 0 || mine.length === 0 || !this.#isList(start, theirs, mine)) return start;
    const moved = mine.map((line) => line.mine).filter((line) => line !== ABSENT);
    for (const line of mine) line.mine = ABSENT;
    const first = start + theirs.length;
    const isFree = (line?: Indexes) =>
      line && line.base !== ABSENT && !SIDES.some((side) => this.#has(line, side));
    let free = 0;
    while (free < moved.length && isFree(lines[first + free])) free++;
    const inserted = moved.slice(free).map(() => ({ base: ABSENT, theirs: ABSENT, mine: ABSENT }));
    if (inserted.length > 0)
      this.lines = [...lines.slice(0, first + free), ...inserted, ...lines.slice(first + free)];
    const last = first + moved.length - 1;
    for (const line of this.lines.slice(start, last + 1)) {
      if (line.mine === ABSENT || this.#has(line, "mine")) continue;
      this.covered.set(line.mine, this.lines[last] as Indexes);
      line.mine = ABSENT;
    }
    for (const [at, own] of moved.entries()) (this.lines[first + at] as Indexes).mine = own;
    return last;
  }

  /** Whether both added to a list. Otherwise they filled in one form, or gave two values to one label. */
  #isList(start: number, theirs: Indexes[], mine: Indexes[]): boolean {
    const cellsOf = (side: Writer, line: number) => cellsOfLine(this.#grids[side], this.#direction, line);
    const first = (this.lines[start] as Indexes).theirs;
    const earlier = range(1, LOOK_BACK).map((back) => cellsOf("theirs", first - back));
    const length = earlier.findIndex((cells) => cells.length === 0);
    const isRecord = this.#direction === "rows" && (earlier[0]?.length ?? 0) > 1;
    if (length === 1 && !isRecord) return false;
    const labels = earlier.slice(0, length < 0 ? undefined : length).map((cells) => cells[0]?.[1].text);
    if (labels.length < 3 || new Set(labels).size < labels.length) return true;
    const labelsOf = (side: Writer, lines: Indexes[]) =>
      lines.flatMap((line) => cellsOf(side, line[side])[0]?.[1] ?? []).filter(({ type }) => type === "text");
    const taken = new Set(labelsOf("theirs", theirs).map(({ text }) => text));
    return !labelsOf("mine", mine).some(({ text }) => taken.has(text));
  }

  /** The added lines from `start` on, if they go on with the table before them. Otherwise none. */
  #recordsFrom(start: number, side: Writer, joins: Map<number, Indexes>): Indexes[] {
    const cellsOf = (line: number) => cellsOfLine(this.#grids[side], this.#direction, line);
    const first = (this.lines[start] as Indexes)[side];
    const previous = cellsOf(first - 1);
    const records: Indexes[] = [];
    for (let line = this.lines[start]; line; line = this.lines[start + records.length]) {
      const own = first + records.length;
      const isTwin = side === "mine" && joins.has(own);
      if (!isTwin && !(this.#adds(line, side) && line[side] === own)) break;
      const cells = cellsOf(own);
      if (cells[0]?.[0] !== previous[0]?.[0] || cells.length < Math.min(2, previous.length)) break;
      if (
        this.#direction === "rows" &&
        cells.some(([, cell]) => continuesFrom(this.#grids[side], cell, first - 1))
      )
        return [];
      records.push(line);
    }
    return records;
  }
}

/** A total or a running balance would skip the rows that came between it and `row`. */
function continuesFrom(grid: Grid, cell: Cell, row: number): boolean {
  if (cell.type !== "formula") return false;
  const above = cellAt(grid, row, cell.column);
  const isFilledDown = above !== undefined && markOf(above) === markOf(cell);
  return referencesIn(cell.text).some(({ sheets, area, fixed }) => {
    if (sheets.length > 0 || area?.rows[1] !== row) return false;
    return area.rows[0] < row || (!fixed.rows[1] && isFilledDown);
  });
}

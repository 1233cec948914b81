import { groupBy } from "../../../../../collections/group-by.ts";
import type { Side, Writer } from "../../../../sides.ts";
import { type Area, areaName, type Position, type Span } from "../address.ts";
import { type Cell, cellAt, isFilled, markOf } from "../cell.ts";
import type { Comparison } from "../comparison.ts";
import { referencesIn } from "../formula.ts";
import type { SheetMatch } from "./sheets.ts";

/** Cells in a writer's version. */
export interface Destination {
  sheet: SheetMatch;
  area: Area;
}

interface Placed extends Position {
  cell: Cell;
}

/** A sheet, and how many rows and columns from their places in the base some cells are on it. */
interface Shift extends Position {
  sheet: SheetMatch;
}

/** Finds the cells that a writer cut and pasted, apart from whole rows and columns. */
export class Moves {
  readonly #comparison: Comparison;
  readonly #side: Writer;
  #arrivals?: Map<string, (Placed & { sheet: SheetMatch })[]>;
  readonly #targets = new Map<Side, Set<string>>();

  constructor(comparison: Comparison, side: Writer) {
    this.#comparison = comparison;
    this.#side = side;
  }

  /**
   * Where all that an area of the base held is now. Undefined if any of it has stayed, or it is nowhere.
   * It is unclear unless its label or the references to it went along: an amount may just be due a month later.
   */
  find(sheet: SheetMatch, area: Area): Destination | "unclear" | undefined {
    const cells = this.#vacated(sheet, area);
    const [first] = cells;
    if (!first) return undefined;
    const shifts = this.#arrivalsLike(first.cell)
      .map((to) => ({ sheet: to.sheet, rows: to.rows - first.rows, columns: to.columns - first.columns }))
      .filter((shift) => cells.every((placed) => this.#hasArrived(placed, shift)));
    const destinations = shifts.flatMap((shift) => {
      const moved = ([start, end]: Span, by: number): Span => [start + by, end + by];
      const [rows, columns] = [moved(area.rows, shift.rows), moved(area.columns, shift.columns)];
      const to = { sheet: shift.sheet, area: { rows, columns } };
      const isSure = this.#hasLabel(sheet, cells, shift) || this.#wasFollowed({ sheet, area }, to);
      return isSure && rows[0] >= 0 && columns[0] >= 0 ? [to] : [];
    });
    if (destinations.length === 1) return destinations[0];
    return shifts.length > 0 ? "unclear" : undefined;
  }

  /** The base's filled cells in an area, if the writer has emptied them all. */
  #vacated(sheet: SheetMatch, { rows, columns }: Area): Placed[] {
    const { base } = sheet.grids;
    const cells: Placed[] = [];
    for (let row = rows[0]; row <= Math.min(rows[1], base.rows.length); row++) {
      this.#comparison.clashes.budget.spend(1);
      for (const cell of base.rows[row]?.cells ?? []) {
        if (cell.column < columns[0] || cell.column > columns[1] || !isFilled(cell)) continue;
        const placed = { rows: row, columns: cell.column, cell };
        if (!this.#isVacated(sheet, placed)) return [];
        cells.push(placed);
      }
    }
    return cells;
  }

  #isVacated(sheet: SheetMatch, { rows, columns }: Position): boolean {
    const side = this.#side;
    const [row, column] = [sheet.rows.fromBase[side].at(rows), sheet.columns.fromBase[side].at(columns)];
    return !sheet.versions[side] || !isFilled(cellAt(sheet.grids[side], row, column));
  }

  #arrivalsLike(cell: Cell) {
    this.#arrivals ??= groupBy(
      this.#comparison.sheets.flatMap((sheet) =>
        (sheet.versions[this.#side]?.rows ?? []).flatMap((row, rows) =>
          (row?.cells ?? [])
            .map((cell) => ({ sheet, rows, columns: cell.column, cell }))
            .filter((placed) => isFilled(placed.cell) && this.#isNew(sheet, placed)),
        ),
      ),
      (placed) => markOf(placed.cell),
    );
    return this.#arrivals.get(markOf(cell)) ?? [];
  }

  #isNew({ grids, rows, columns }: SheetMatch, placed: Placed): boolean {
    const side = this.#side;
    const before = cellAt(
      grids.base,
      rows.toBase[side].at(placed.rows),
      columns.toBase[side].at(placed.columns),
    );
    return !before || markOf(before) !== markOf(placed.cell);
  }

  #hasArrived(placed: Placed, { sheet, rows, columns }: Shift): boolean {
    this.#comparison.clashes.budget.spend(1);
    const cell = cellAt(sheet.grids[this.#side], placed.rows + rows, placed.columns + columns);
    return cell !== undefined && markOf(cell) === markOf(placed.cell);
  }

  /** Whether a text went along that heads the cells' row or column. */
  #hasLabel(sheet: SheetMatch, cells: Placed[], shift: Shift): boolean {
    const first = cells[0] as Placed;
    if (first.cell.type === "text" && cells.some(({ cell }) => cell.type !== "text")) return true;
    return (["rows", "columns"] as const).some((along) => {
      for (let line = first[along] - 1; ; line--) {
        const at = { ...first, [along]: line };
        const cell = cellAt(sheet.grids.base, at.rows, at.columns);
        if (!cell || !this.#isVacated(sheet, at) || !this.#hasArrived({ ...at, cell }, shift)) return false;
        if (cell.type === "text") return true;
      }
    });
  }

  /** Whether the base refers to one place, and the writer to the other instead. */
  #wasFollowed(from: Destination, to: Destination): boolean {
    const [before, after] = [this.#targetsIn("base"), this.#targetsIn(this.#side)];
    const [old, fresh] = [this.#keyOf(from), this.#keyOf(to)];
    return before.has(old) && !after.has(old) && after.has(fresh) && !before.has(fresh);
  }

  #keyOf({ sheet, area }: Destination): string {
    return `${this.#comparison.sheets.indexOf(sheet)} ${areaName(area)}`;
  }

  /** All that a version's formulas refer to. */
  #targetsIn(side: Side): Set<string> {
    const known = this.#targets.get(side);
    if (known) return known;
    const { books, sheets, toMerged } = this.#comparison;
    const targets = new Set<string>();
    const add = (formula: string, home?: SheetMatch) => {
      for (const reference of referencesIn(formula)) {
        const [sheet, area] = [toMerged[side].sheetOf(reference, home), reference.area];
        if (sheet && area) targets.add(this.#keyOf({ sheet, area }));
      }
    };
    for (const formula of books[side].items.flatMap(({ formulas }) => formulas)) add(formula);
    for (const home of sheets) {
      const { items = [], rows = [] } = home.versions[side] ?? {};
      for (const formula of items.flatMap(({ formulas }) => formulas)) add(formula, home);
      for (const { type, text } of rows.flatMap((row) => row?.cells ?? []))
        if (type === "formula") add(text, home);
    }
    this.#targets.set(side, targets);
    return targets;
  }
}

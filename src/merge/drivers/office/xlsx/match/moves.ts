import { groupBy } from "../../../../../collections/group-by.ts";
import type { Side, Sides, Writer } from "../../../../sides.ts";
import { type Area, areaName, DIRECTIONS, LAST_LINE, overlap, type Position } from "../address.ts";
import { BLANK, type Cell, cellAt, isFilled, markOf } from "../cell.ts";
import type { Clashes } from "../clashes.ts";
import { referencesIn } from "../formula.ts";
import type { Workbook } from "../read/workbook.ts";
import type { Translation } from "../translation.ts";
import type { SheetMatch } from "./sheets.ts";

const LABEL_WITHIN_LINES = 100;

/** Cells in a writer's version. */
export interface Destination {
  sheet: SheetMatch;
  area: Area;
}

/** The versions of a workbook, with their sheets and lines matched. */
interface Matched {
  books: Sides<Workbook>;
  sheets: SheetMatch[];
  toMerged: Sides<Translation>;
  clashes: Clashes;
}

interface Placed extends Position {
  cell: Cell;
}

/** A sheet, and how many rows and columns from their places in the base some cells are on it. */
interface Shift extends Position {
  sheet: SheetMatch;
}

function shifted({ rows, columns }: Area, by: Position): Area {
  return {
    rows: [rows[0] + by.rows, rows[1] + by.rows],
    columns: [columns[0] + by.columns, columns[1] + by.columns],
  };
}

/** Finds the cells that a writer cut and pasted, apart from whole rows and columns. */
export class Moves {
  readonly #comparison: Matched;
  readonly #side: Writer;
  #arrivals?: Map<string, (Placed & { sheet: SheetMatch })[]>;
  readonly #targets = new Map<Side, Set<string>>();

  constructor(comparison: Matched, side: Writer) {
    this.#comparison = comparison;
    this.#side = side;
  }

  /**
   * Where the cells of an area of the base are now. Undefined if any has stayed, or most are nowhere.
   * It is unclear unless their label or the references to them went along: an amount may just be due a month later.
   */
  find(sheet: SheetMatch, area: Area): Destination | "unclear" | undefined {
    const cells = this.#departed(sheet, area);
    const [first] = cells;
    if (!first) return undefined;
    const labels = this.#labels(sheet, cells);
    const isEmptied = cells.every((placed) => !isFilled(this.#successor(sheet, placed)));
    if (labels.length === 0 && !isEmptied) return undefined;
    const shifts = [first, ...labels]
      .flatMap((from) =>
        this.#arrivalsLike(from.cell).map((to) => ({
          sheet: to.sheet,
          rows: to.rows - from.rows,
          columns: to.columns - from.columns,
        })),
      )
      .filter((shift) => {
        // Some may have been edited since. Within their own area, though, they were sorted.
        const share = shift.sheet === sheet && overlap(area, shifted(area, shift)) ? 1 : 0.5;
        return cells.filter((placed) => this.#hasArrived(placed, shift)).length >= share * cells.length;
      });
    // The cells of a deleted line may live on in a list of finished things, or in a copy of the sheet.
    const isDeleted = DIRECTIONS.some(
      (along) => sheet[along].fromBase[this.#side].span(area[along]) === "deleted",
    );
    const destinations = new Map<string, Destination>();
    for (const shift of shifts) {
      const to = { sheet: shift.sheet, area: shifted(area, shift) };
      if (DIRECTIONS.some((along) => to.area[along][0] < 0 || to.area[along][1] > LAST_LINE[along])) continue;
      const mayBeCopy = isDeleted || (shift.rows === 0 && shift.columns === 0);
      const isLabelled = !mayBeCopy && labels.some((label) => this.#hasArrived(label, shift));
      if (isLabelled || this.#wasFollowed({ sheet, area }, to)) destinations.set(this.#keyOf(to), to);
    }
    if (destinations.size === 1) return [...destinations.values()][0];
    return destinations.size > 1 || (isEmptied && shifts.length > 0) ? "unclear" : undefined;
  }

  /** The base's filled cells in an area, if the writer has none of them in its place. */
  #departed(sheet: SheetMatch, { rows, columns }: Area): Placed[] {
    const { base } = sheet.grids;
    const cells: Placed[] = [];
    for (let row = rows[0]; row <= Math.min(rows[1], base.rows.length); row++) {
      this.#comparison.clashes.budget.spend(1);
      for (const cell of base.rows[row]?.cells ?? []) {
        if (cell.column < columns[0] || cell.column > columns[1] || !isFilled(cell)) continue;
        const placed = { rows: row, columns: cell.column, cell };
        if (!this.#hasDeparted(sheet, placed)) return [];
        cells.push(placed);
      }
    }
    return cells;
  }

  #hasDeparted(sheet: SheetMatch, placed: Placed): boolean {
    return markOf(this.#successor(sheet, placed) ?? BLANK) !== markOf(placed.cell);
  }

  /** What the writer has in a place of the base. */
  #successor(sheet: SheetMatch, { rows, columns }: Position): Cell | undefined {
    const side = this.#side;
    const [row, column] = [sheet.rows.fromBase[side].at(rows), sheet.columns.fromBase[side].at(columns)];
    return sheet.versions[side] && cellAt(sheet.grids[side], row, column);
  }

  /** The texts that head the cells' first row and column, if they have left their places too. */
  #labels(sheet: SheetMatch, cells: Placed[]): Placed[] {
    const first = cells[0] as Placed;
    if (first.cell.type === "text" && cells.some(({ cell }) => cell.type !== "text")) return [first];
    return DIRECTIONS.flatMap((along) => {
      for (let line = first[along] - 1; line >= first[along] - LABEL_WITHIN_LINES; line--) {
        const at = { ...first, [along]: line };
        const cell = cellAt(sheet.grids.base, at.rows, at.columns);
        if (!cell || !this.#hasDeparted(sheet, { ...at, cell })) break;
        if (cell.type === "text") return [{ ...at, cell }];
      }
      return [];
    });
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

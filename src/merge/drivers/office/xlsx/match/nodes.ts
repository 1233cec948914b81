import type { Budget } from "../../../../budget.ts";
import type { Fields, Kind, Node } from "../../../../engine/node.ts";
import { countShared } from "../../../../engine/words.ts";
import { allSides, mapSides, type Side, type Sides } from "../../../../sides.ts";
import { columnName } from "../address.ts";
import { type Cell, cellAt, type Grid, isDate, isFilled, markOf } from "../cell.ts";
import { agreeingColumns } from "./agreement.ts";
import { countSame, rowsAroundEmptied, rowsBySection } from "./alike-rows.ts";
import type { LineNode, LineRules } from "./lines.ts";

const ROW: Kind = { name: "row", order: "listed", isUniqueByKey: true, duplicates: "both" };
const COLUMN: Kind = { name: "column", order: "listed", isRenamable: true, duplicates: "one" };
const HEADER_WITHIN_ROWS = 10;
const MIN_KEPT_CELLS = 3;
const MIN_IDS = 4;
const IDENTIFYING_LENGTH = 8;
/** A column is known by this many of its cells. */
const SAMPLE_CELLS = 1000;

interface Lines {
  nodes: Sides<LineNode[]>;
  rules: Omit<LineRules, "agree" | "hasShifted">;
}

/** The first of the top rows that has nearly as many titles as any. Undefined if none starts a table. */
function headerRow({ rows }: Grid): number | undefined {
  const counts: [row: number, texts: number, cells: number][] = [];
  for (let row = 0; row < rows.length && counts.length < HEADER_WITHIN_ROWS; row++) {
    const cells = rows[row]?.cells.filter(isFilled) ?? [];
    const periods = cells.filter(isPeriod).length;
    const titles =
      cells.filter(({ type }) => type === "text").length +
      (periods > 1 && periods >= cells.length - 2 ? periods : 0);
    if (cells.length > 0) counts.push([row, titles, cells.length]);
  }
  const most = Math.max(...counts.map(([, texts]) => texts));
  return counts.find(([, texts, cells]) => texts > most / 2 && texts * 2 >= cells)?.[0];
}

export function titlesOf(grid: Grid): string[] {
  return grid.rows[headerRow(grid) ?? -1]?.cells.filter(isFilled).map(markOf) ?? [];
}

/** A year or a date, as models have over their columns. */
function isPeriod(cell: Cell): boolean {
  return isDate(cell) || (cell.type === "number" && /^(19|20)\d\d$/.test(cell.text));
}

/** The share of the first list's values that the second still has. */
export function keptShare(before: string[], after: string[]): number {
  const counts = new Map<string, number>();
  for (const mark of after) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  let kept = 0;
  for (const mark of before) {
    const count = counts.get(mark) ?? 0;
    if (count > 0) kept++;
    counts.set(mark, count - 1);
  }
  return before.length === 0 ? 1 : kept / before.length;
}

interface ColumnNode extends LineNode {
  marks: string[];
  texts: string[];
}

/** Columns are known by their headers, and otherwise by their cells in any order. */
export function columnLines(grids: Sides<Grid>, budget: Budget): Lines {
  // In a form, another row may pass for the header in each version, and a number in it then names nothing.
  const areNumbersTitles = new Set(allSides(grids).map(headerRow)).size === 1;
  const nodes = mapSides(grids, (grid) => columnNodes(grid, areNumbersTitles));
  const shareOf = (a: LineNode, b: LineNode | undefined) =>
    b ? keptShare((a as ColumnNode).marks, (b as ColumnNode).marks) : 0;
  return {
    nodes,
    rules: {
      isRecognisable(siblings, index, edited, isInPlace) {
        const base = siblings.node("base", index) as ColumnNode;
        const keepsTexts = base.texts.length > 0 && keptShare(base.texts, (edited as ColumnNode).texts) === 1;
        return isInPlace
          ? keepsTexts || base.marks.length === 1 || shareOf(base, edited) >= 0.5
          : shareOf(base, edited) >= 0.75;
      },
      knownPairs: (side) => agreeingColumns(grids.base, grids[side], budget),
      // The header has moved, and the cells have stayed.
      isMisleading: (side, base, edited) =>
        base.line !== edited.line &&
        shareOf(base, edited) <
          shareOf(
            base,
            nodes[side].find(({ line }) => line === base.line),
          ),
      isStray: (old) => {
        const countOf = (line: number) => nodes.base.find((node) => node.line === line)?.marks.length ?? 0;
        return countOf(old) === 1 || (countOf(old) === 2 && countOf(old - 1) === 0);
      },
      wasCleared: (side, old, line) => {
        const row = grids.base.rows.findIndex((_, at) => isFilled(cellAt(grids.base, at, old)));
        return keepsFormat(cellAt(grids.base, row, old), cellAt(grids[side], row, line), grids.base);
      },
    },
  };
}

function columnNodes(grid: Grid, areNumbersTitles: boolean): ColumnNode[] {
  const samples: Cell[][] = [];
  grid.rows.forEach((row) => {
    for (const cell of row?.cells ?? []) {
      if (cell.type === "blank") continue;
      samples[cell.column] ??= [];
      const sample = samples[cell.column] as Cell[];
      if (sample.length < SAMPLE_CELLS) sample.push(cell);
    }
  });
  const header = headerRow(grid) ?? -1;
  return samples.flatMap((cells, line) => {
    const marks = cells.map(markOf);
    const texts = cells.filter(({ type }) => type === "text").map(markOf);
    const source = marks.join("\n");
    const title = cellAt(grid, header, line);
    const isTitle = title && isFilled(title) && title.type !== "formula";
    const isAmount = title?.type === "number" && !areNumbersTitles && !isPeriod(title);
    const key = isTitle && !isAmount ? title.text : undefined;
    return [{ kind: COLUMN, line, key, source, value: source, marks, texts }];
  });
}

function keepsFormat(before: Cell | undefined, after: Cell | undefined, base: Grid): boolean {
  return (
    before !== undefined &&
    before.format.key !== base.defaultFormat.key &&
    before.format.key === after?.format.key
  );
}

function isStrayRow({ rows }: Grid, row: number): boolean {
  return rows[row]?.cells.filter(isFilled).length === 1 && !rows[row - 1]?.cells.some(isFilled);
}

/** What the rows of one version share. */
interface Table {
  grid: Grid;
  /** The columns that all versions have, in the base's order. */
  columns: number[];
  names: string[];
  indexes: Map<string, number>;
}

class RowNode implements LineNode, Fields {
  readonly kind = ROW;
  readonly line: number;
  readonly value: string;
  readonly source: string;
  readonly fields?: Fields;
  readonly #table: Table;

  constructor(table: Table, line: number, value: string, isRecord: boolean) {
    this.#table = table;
    this.line = line;
    this.value = value;
    // The engine takes a short source without letters for a bare value, but several numbers together identify a row.
    this.source = value.length >= IDENTIFYING_LENGTH && value.trim().includes("\t") ? `row\t${value}` : value;
    this.fields = isRecord ? this : undefined;
  }

  names(): string[] {
    return this.#table.names;
  }

  get(name: string): string | undefined {
    const { grid, columns, indexes } = this.#table;
    const cell = cellAt(grid, this.line, columns[indexes.get(name) ?? -1] ?? -1);
    // A formula tells nothing of which record it is in.
    if (!cell || cell.type === "formula") return "";
    // The engine knows a date by its spelling, and takes other numbers for amounts.
    return isDate(cell) ? `2000-01-01 ${markOf(cell)}` : markOf(cell);
  }

  cells(): (Cell | undefined)[] {
    return this.#table.columns.map((column) => cellAt(this.#table.grid, this.line, column));
  }
}

/** A record's first cell, if it reads like `0042`, `INV-7` or `12`. */
function idCell(node: Node): Cell | undefined {
  const cell = node.fields && (node as RowNode).cells()[0];
  return cell && cell.type !== "formula" && !isDate(cell) && /^[\p{L}#_/-]*\d[\w/-]*$/u.test(cell.text)
    ? cell
    : undefined;
}

/** Ids never repeat. Numbers must also rise, since amounts may be unique by chance. */
function haveIds(nodes: Sides<RowNode[]>): boolean {
  const ids = mapSides(nodes, (rows) => rows.flatMap((row) => idCell(row) ?? []));
  const numbers = ids.base.filter(({ type }) => type === "number").map(({ text }) => Number(text));
  return (
    ids.base.length >= MIN_IDS &&
    numbers.every((number, at) => number > (numbers[at - 1] ?? -1)) &&
    allSides(ids).every((cells) => new Set(cells.map(({ text }) => text)).size === cells.length)
  );
}

/** Rows are records of the columns that every version has filled, so that a new column is no edit of every row. */
export function rowLines(grids: Sides<Grid>, shared: Sides<number>[], budget: Budget): Lines {
  const named = allSides(mapSides(grids, (grid, side) => ({ side, row: headerRow(grid) }))).find(
    ({ row }) => row !== undefined,
  );
  const indexes = new Map<string, number>();
  shared.forEach((column, at) => {
    const title = named && cellAt(grids[named.side], named.row as number, column[named.side])?.text;
    indexes.set(title && !indexes.has(title) ? title : `(${columnName(at)})`, at);
  });
  const nodesOf = (grid: Grid, side: Side) => {
    const columns = shared.map((column) => column[side]);
    const table = { grid, columns, names: [...indexes.keys()], indexes };
    const positions = new Map(columns.map((column, at) => [column, at]));
    const header = headerRow(grid) ?? -1;
    const nodes: RowNode[] = [];
    grid.rows.forEach((row, line) => {
      const marks: string[] = [];
      for (const cell of row?.cells ?? []) {
        const at = positions.get(cell.column);
        if (at !== undefined && cell.type !== "blank") marks[at] = markOf(cell);
      }
      // A formula is known without its references, which is too little for a row that has no neighbours.
      const isLone = () =>
        !grid.rows[line - 1]?.cells.some(isFilled) && !grid.rows[line + 1]?.cells.some(isFilled);
      if (marks.every((mark) => mark[0] === "=") && isLone()) return;
      if (marks.length > 0) nodes.push(new RowNode(table, line, marks.join("\t"), line > header));
    });
    return nodes;
  };
  const nodes = mapSides(grids, nodesOf);
  return {
    nodes,
    rules: {
      ids: () => (haveIds(nodes) ? (node) => idCell(node)?.text : undefined),
      knownPairs: (side) =>
        new Map([
          ...rowsBySection(nodes.base, nodes[side], budget),
          ...rowsAroundEmptied(nodes.base, nodes[side]),
        ]),
      isRecognisable(siblings, index, edited, isInPlace) {
        const base = siblings.node("base", index) as RowNode;
        const { recordKey, ownWords, wordsOf } = siblings;
        const hasOtherKey = recordKey?.of(base) !== recordKey?.of(edited);
        if (hasOtherKey && recordKey?.reason === "name") return false;
        // A header or a title is no record, so other words there replace nothing.
        if (isInPlace && (!base.fields || isStrayRow(grids.base, base.line))) return true;
        const after = (edited as RowNode).cells();
        const filled = base
          .cells()
          .flatMap((cell, at) => (cell && isFilled(cell) ? [{ cell, now: after[at] }] : []));
        const changed = filled.filter(({ cell, now }) => !now || markOf(cell) !== markOf(now));
        const keepsTexts = changed.every(({ cell }) => cell.type !== "text");
        const keepsSome = changed.length < filled.length || filled.length === 1;
        if (isInPlace && keepsTexts && keepsSome && !hasOtherKey) return true;
        if (isInPlace && changed.length === 1 && filled.length >= MIN_KEPT_CELLS + 1) return true;
        // One label was reworded, beside values that no other row has.
        const words = wordsOf(edited);
        return changed.length === 1 && filled.length > 1 && countShared(ownWords.of(index), words) > 0;
      },
      countSame,
      isStray: (old) => isStrayRow(grids.base, old),
      wasCleared: (side, old, line) =>
        shared.some((column) =>
          keepsFormat(
            cellAt(grids.base, old, column.base),
            cellAt(grids[side], line, column[side]),
            grids.base,
          ),
        ),
    },
  };
}

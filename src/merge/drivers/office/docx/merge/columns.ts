import type { Budget } from "../../../../budget.ts";
import { ABSENT, type Report } from "../../../../engine/node.ts";
import { allSides, mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { type Column, mergeColumns } from "../../../table-columns.ts";
import { Format } from "../format.ts";
import { type Block, plainText } from "../model.ts";
import { columnNames, GRID, widthsOf } from "../table-grid.ts";

/** Whether a writer added, deleted, moved or replaced a column, and did not just reword the first row. */
export function hasOtherColumns(base: Block, table: Block): boolean {
  const [before, after] = [columnNames(base), columnNames(table)];
  const places = new Map(before.map((name, at) => [name, at]));
  const isReplaced = (column: number) => {
    const [old, fresh] = [base, table].map((one) => cellsIn(one, column).map(plainText)) as [
      string[],
      string[],
    ];
    const kept = new Set(fresh);
    return old.length > 2 && old.filter((text) => kept.has(text)).length * 2 < old.length;
  };
  return (
    before.length !== after.length ||
    after.some((name, at) => (places.has(name) ? places.get(name) !== at : isReplaced(at)))
  );
}

/**
 * Restates the three versions with the same columns, and names those. Undefined if cells span columns, if a writer
 * resized them, or put something in one that the other deleted. `says` tells cells apart.
 */
export function withSameColumns(
  tables: Sides<Block>,
  says: (cell: Block) => string,
  report: Report,
  budget: Budget,
): { tables: Sides<Block>; names: string[] } | undefined {
  if (!allSides(tables).every((table) => isRegular(table) && !isResized(tables.base, table)))
    return undefined;
  const grids = mapSides(tables, (table) => ({
    columns: columnNames(table),
    rows: table.blocks.slice(1).map((row) => row.blocks.map(plainText)),
  }));
  const kept: Column[] = [];
  for (const column of mergeColumns(grids, report, budget)) {
    const [deleter, second] = WRITERS.filter((side) => column.base !== ABSENT && column[side] === ABSENT);
    if (!deleter) {
      kept.push(column);
      continue;
    }
    const [old, keeper] = [cellsIn(tables.base, column.base), otherWriter(deleter)];
    if (second ? !report.agree : hasNewContent(old, cellsIn(tables[keeper], column[keeper]), says))
      return undefined;
    report.edit(`column ${grids.base.columns[column.base]}`, old.map(plainText).join("\n"), null);
  }
  const ownerOf = (column: Column) => (column.theirs === ABSENT ? "mine" : "theirs");
  const blanks = kept.map((column) =>
    emptied(cellsIn(tables[ownerOf(column)], column[ownerOf(column)]).at(-1) as Block),
  );
  const restated = mapSides(tables, (table, side) => ({
    ...table,
    blocks: table.blocks.map((row) => ({
      ...row,
      blocks: kept.map((column, at) => row.blocks[column[side]] ?? (blanks[at] as Block)),
    })),
  }));
  const names = kept.map((column) => grids[ownerOf(column)].columns[column[ownerOf(column)]] as string);
  // A writer whose columns are the merged ones has their widths too.
  const isWhole = (side: Writer) =>
    grids[side].columns.length === kept.length && kept.every((column, at) => column[side] === at);
  const whole = WRITERS.find(isWhole);
  const widths = whole ? widthsOf(tables[whole]) : sharedWidths(tables, kept);
  return { tables: mapSides(restated, (table) => withWidths(table, widths)), names };
}

/** Word also fits the columns to what is typed. Such widths give way to the other writer's. */
export function withOneGrid(tables: Sides<Block>): Sides<Block> {
  const fitted = WRITERS.findLast((side) => !isResized(tables.base, tables[side]));
  const grids = mapSides(tables, ({ format }) => format.get(GRID));
  if (!fitted || WRITERS.some((side) => grids[side] === grids.base)) return tables;
  return { ...tables, [fitted]: withWidths(tables[fitted], widthsOf(tables.base)) };
}

/** Whether a writer chose other widths for the same columns. Cells keep their preferred widths when Word fits them. */
function isResized(base: Block, table: Block): boolean {
  const preferred = ({ blocks }: Block) =>
    blocks[0]?.blocks.map(({ format }) => format.get("tcPr/tcW")).join();
  const isChosen = table.format.get("tblPr/tblLayout") !== undefined || preferred(table) !== preferred(base);
  return isChosen && base.format.get(GRID) !== table.format.get(GRID) && !hasOtherColumns(base, table);
}

/** Each column's own width, scaled so that the table is no wider than either writer's. */
function sharedWidths(tables: Sides<Block>, columns: Column[]): number[] {
  const { theirs, mine } = mapSides(tables, widthsOf);
  const sum = (all: number[]) => all.reduce((total, width) => total + width, 0);
  const widths = columns.map((column) => theirs[column.theirs] ?? mine[column.mine] ?? 0);
  const scale = Math.min(1, Math.max(sum(theirs), sum(mine)) / sum(widths) || 1);
  return widths.map((width) => tables.base.origin.tokens.roundLength(Math.round(width * scale), 2));
}

function withWidths(table: Block, widths: number[]): Block {
  const { origin, format } = table;
  const xml = `<w:tblGrid>${widths.map((width) => `<w:gridCol w:w="${width}"/>`).join("")}</w:tblGrid>`;
  const grid = { key: GRID, meaning: widths.join(" "), isUnstable: false, origin, path: [], xml };
  if (widths.length === 0 || format.get(GRID) === grid.meaning) return table;
  return { ...table, format: new Format([...format.settings.values(), grid], format.repeated) };
}

function cellsIn({ blocks }: Block, column: number): Block[] {
  return blocks.flatMap((row) => row.blocks[column] ?? []);
}

function hasNewContent(before: Block[], after: Block[], says: (cell: Block) => string): boolean {
  const left = new Map<string, number>();
  for (const cell of before) left.set(says(cell), (left.get(says(cell)) ?? 0) + 1);
  return after.some((cell) => {
    const count = left.get(says(cell)) ?? 0;
    left.set(says(cell), count - 1);
    return count <= 0 && cell.blocks.some(({ type, runs }) => type !== "paragraph" || runs.length > 0);
  });
}

function isRegular(table: Block): boolean {
  const count = table.blocks[0]?.blocks.length ?? 0;
  return count >= widthsOf(table).length && table.blocks.every((row) => row.blocks.length === count);
}

function emptied(cell: Block): Block {
  const format = new Format([...cell.format.settings.values()].filter(({ key }) => key !== "tcPr/vMerge"));
  const blocks = cell.blocks.slice(-1).map((paragraph) => ({ ...paragraph, runs: [], isUnchanged: false }));
  return { ...cell, format, blocks };
}

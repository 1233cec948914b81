import { clipped } from "../../../../model/describe.ts";
import { type Block, plainText } from "./model.ts";

const MAX_NAME_LENGTH = 60;

export const GRID = "tblGrid";

/** A row's cells, each with the first of the table's columns that it covers. */
export function placedCells(row: Block): { cell: Block; column: number; span: number }[] {
  let next = Number(row.format.get("trPr/gridBefore") ?? 0);
  return row.blocks.map((cell) => {
    const [column, span] = [next, Number(cell.format.get("tcPr/gridSpan")) || 1];
    next += span;
    return { cell, column, span };
  });
}

export function widthsOf(table: Block): number[] {
  return table.format.get(GRID)?.split(" ").map(Number) ?? [];
}

/** A column without a name goes by its number, and a repeated name gets one. */
export function columnNames(table: Block): string[] {
  const header = new Map(
    (table.blocks[0] ? placedCells(table.blocks[0]) : []).map(({ cell, column }) => [
      column,
      plainText(cell),
    ]),
  );
  const count = table.blocks.reduce((most, row) => Math.max(most, row.blocks.length), widthsOf(table).length);
  const names = new Set<string>();
  for (let column = 0; column < count; column++) {
    const name =
      clipped(header.get(column)?.replace(/\s+/g, " ").trim() ?? "", MAX_NAME_LENGTH) || String(column + 1);
    names.add(names.has(name) ? `${name} (${column + 1})` : name);
  }
  return [...names];
}

import type { TableEdit } from "../files/sheets/csv.ts";
import type { Cell } from "../files/sheets/sheet.ts";

/** Writes `values` from a cell to the right and down, and makes room where the table ends. */
export function setCells(start: Cell, values: string[][]): TableEdit {
  return (rows, written) => {
    for (const [down, line] of values.entries()) {
      for (const [right, value] of line.entries()) {
        const [row, column] = [start.row + down, start.column + right];
        if (value === "" && rows[row]?.[column] === undefined) continue;
        while (rows.length <= row) rows.push(emptyLike(rows.at(-1)));
        const cells = rows[row] as string[];
        cells[column] = written(value, cells[column]);
      }
    }
  };
}

export function insertRow({ row }: Cell): TableEdit {
  return (rows) => rows.splice(row, 0, emptyLike(rows[row] ?? rows.at(-1)));
}

export function deleteRow({ row }: Cell): TableEdit {
  return (rows) => rows.splice(row, 1);
}

/** A row that ends before the column, such as a title or an empty line, stays as it is. */
export function insertColumn({ column }: Cell): TableEdit {
  return (rows) => {
    for (const cells of rows) if (column < cells.length && cells.join() !== "") cells.splice(column, 0, "");
  };
}

export function deleteColumn({ column }: Cell): TableEdit {
  return (rows) => {
    for (const cells of rows) cells.splice(column, 1);
  };
}

function emptyLike(cells: string[] = []): string[] {
  return cells.map(() => "");
}

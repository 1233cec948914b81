import type { Direction } from "../address.ts";
import { isFilled, markOf } from "../cell.ts";
import { areasIn, referencesIn } from "../formula.ts";
import type { Sheet, Workbook } from "../read/workbook.ts";

/** One version of a sheet, and the line from which it is looked at. */
export interface Tail {
  book: Workbook;
  sheet: Sheet;
  start: number;
}

/**
 * Whether a writer deleted a table's last lines, and did not just empty them. That shows only if something past them
 * has moved back, or a range over them has shrunk. In an undo such a range had only been extended, unless it is a table's.
 */
export function hasShifted(before: Tail, after: Tail, direction: Direction, isUndo: boolean): boolean {
  const reach = reachOf(after, direction, isUndo);
  return [...reachOf(before, direction, isUndo)].some(([name, old]) => (reach.get(name) ?? old) < old);
}

/** How far past the start each kind of content, format and reference goes. */
function reachOf({ book, sheet, start }: Tail, direction: Direction, isUndo: boolean): Map<string, number> {
  const reach = new Map<string, number>();
  const add = (name: string, line: number, least = 0) => {
    if (line - start >= (reach.get(name) ?? least)) reach.set(name, line - start);
  };
  const addSpan = (name: string, [first, last]: readonly [number, number]) =>
    add(name, last, first < start && (name === "table" || (!isUndo && first < last)) ? -1 : 0);
  const addFormula = (text: string, home?: Sheet) =>
    referencesIn(text).forEach(({ sheets: [name = home?.name], area }, at) => {
      if (area && name?.toLowerCase() === sheet.name.toLowerCase())
        addSpan(`${at} ${markOf({ type: "formula", text })}`, area[direction]);
    });

  const styles = direction === "rows" ? sheet.rows.map((row) => row?.style) : sheet.columns;
  styles.forEach((style, line) => {
    if (style?.isSized || style?.isHidden) add(`size ${style.size}`, line);
  });
  for (const { kind, range } of sheet.items)
    for (const area of areasIn(range)) addSpan(kind, area[direction]);
  for (const { formulas } of book.items) for (const text of formulas) addFormula(text);
  for (const home of book.sheets) {
    for (const { formulas } of home.items) for (const text of formulas) addFormula(text, home);
    home.rows.forEach((row, at) => {
      for (const cell of row?.cells ?? []) {
        const line = direction === "rows" ? at : cell.column;
        if (home === sheet && line >= start)
          add(isFilled(cell) ? `cell ${markOf(cell)}` : `format ${cell.format.key}`, line);
        else if (cell.type === "formula") addFormula(cell.text, home);
      }
    });
  }
  return reach;
}

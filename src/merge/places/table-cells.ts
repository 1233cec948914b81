import { getOrInsert } from "../../collections/get-or-insert.ts";
import { Unreadable } from "../driver.ts";
import { driverFor } from "../drivers/index.ts";
import { cellName, columnOf } from "../drivers/office/xlsx/address.ts";
import type { Span } from "../text/span.ts";
import { indexAt, type LinedText } from "./lined-text.ts";
import { noSuchPlace, type Place, shortText } from "./place.ts";
import type { UnitMap } from "./unit-map.ts";

/** The rows of a CSV file, with its header. Undefined if it is not valid. */
export async function rowsOf({ text }: LinedText, path: string): Promise<Span[] | undefined> {
  try {
    return (await driverFor("table")).read(text, path).children;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** `B7` is what a spreadsheet program would show there. */
export function findTableCell(text: LinedText, rows: Span[], name: string): Place {
  const [, letters = "", number] = /(?:^|!)\$?([A-Z]{1,3})\$?(\d{1,9})$/i.exec(name.trim()) ?? [];
  const index = rowNumbers(text, rows).indexOf(Number(number));
  const place = cellPlace(text, rows, index, columnOf(letters));
  if (place) return place;
  throw noSuchPlace(
    `This table has no cell ${JSON.stringify(name)}.`,
    "Name one such as B7. The header is row 1.",
  );
}

/** A cell goes with its row, and with the name of its column. */
export function followTableCell(place: Place, rows: UnitMap<Span>, after: LinedText): Place | undefined {
  const index = rows.indexAt(place.range?.start ?? -1);
  const column = columnOf(place.cell ?? "");
  const old = rows.before[index]?.children ?? [];
  const columnIn = (at: number | undefined) => {
    const fresh = rows.after[at ?? -1]?.children ?? [];
    const named = fresh.findIndex(({ key }) => key === old[column]?.key);
    const isOnlyRenamed =
      fresh.length === old.length && old.every(({ key }, n) => n === column || key === fresh[n]?.key);
    return named < 0 && isOnlyRenamed && fresh[column]?.value === old[column]?.value ? column : named;
  };
  const successor = rows.successorOf(index);
  const others = rows.after[successor ?? -1]?.children;
  const keepsOtherCells =
    column > 0 && old.every(({ value }, n) => n === column || value === others?.[n]?.value);
  const partner = rows.partnerOf(index) ?? (keepsOtherCells ? successor : undefined);
  const moved = cellPlace(after, rows.after, partner ?? -1, columnIn(partner));
  return moved && { ...moved, isEdited: moved.text !== place.text };
}

function cellPlace(text: LinedText, rows: readonly Span[], index: number, column: number): Place | undefined {
  const cell = rows[index]?.children?.[column];
  if (!cell) return undefined;
  const { start, end } = rows[index] as Span;
  const name = cellName((rowNumbers(text, rows)[index] as number) - 1, column);
  return {
    kind: "cell",
    range: { start, end },
    line: text.lineAt(cell.start),
    cell: name,
    text: shortText(cell.value),
  };
}

const numbered = new WeakMap<readonly Span[], number[]>();

/** An empty line counts as a row, but not a line break inside a cell, or the `sep=` line that Excel hides. */
function rowNumbers({ text, lines }: LinedText, rows: readonly Span[]): number[] {
  return getOrInsert(numbered, rows, () => {
    let breaks = /^sep=.\n/.test(text) ? 1 : 0;
    return rows.map(({ start, end }) => {
      const number = indexAt(lines, start) + 1 - breaks;
      breaks += indexAt(lines, end) - indexAt(lines, start);
      return number;
    });
  });
}

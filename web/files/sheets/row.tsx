// biome-ignore-all lint/a11y: the grid has the focus and the keys, and names its current cell
import { type CSSProperties, memo, type ReactNode } from "react";
import { type Axis, type Layout, mergeAt, NUMBERS_PX, placeOf, sizeOf } from "./layout.ts";
import { borderStyleOf, fillStyleOf, textStyleOf } from "./look-style.ts";
import { type Area, type Cell, cellName, type Look, type Sheet, textAt } from "./sheet.ts";

const FIGURE = /^[-+(]?\p{Sc}?\s*[-(]?\d[\d.,' ]*[%)]?\s*\p{Sc}?$/u;

interface Props {
  sheet: Sheet;
  layout: Layout;
  /** Its place among the rows that are shown. */
  place: number;
  /** Where it has merged cells: the places of the first and the last row that are drawn with it. */
  first?: number;
  last?: number;
  /** The current cell, if it touches this row, and what stands in for its text while it is typed in. */
  current?: Cell;
  input?: ReactNode;
  /** By the names of cells. */
  commented: ReadonlyMap<string, unknown>;
}

/** Only rows that scroll into view are drawn anew. */
export const Row = memo(
  ({ sheet, layout, place, first = place, last = place, current, input, commented }: Props) => {
    const { rows, columns } = layout;
    const row = rows.shown[place] as number;
    return (
      <tr
        aria-rowindex={place + 2}
        className={row === layout.header ? "header" : undefined}
        style={{ height: sizeOf(rows, row) }}
      >
        <th scope="row" className={`row-number ${followsHidden(rows, place) ? "after-hidden" : ""}`}>
          <div>{row + 1}</div>
        </th>
        {columns.shown.map((column, across) => {
          const merge = mergeAt(layout, { row, column });
          const span = merge && spanOf(layout, merge, first, last);
          if (span && (span.place !== place || span.across !== across)) return null;
          const cell = merge?.from ?? { row, column };
          const isCurrent = cell.row === current?.row && cell.column === current.column;
          const isFrozen = across + (span?.columns ?? 1) <= columns.frozen;
          const name = cellName(cell);
          const look = lookAt(sheet, cell);
          const borders = borderStyleOf(look, lookAt(sheet, merge?.to ?? cell));
          const text = textAt(sheet, cell);
          const runOn = merge || look.wraps || !text ? 0 : roomAfter(sheet, layout, row, across);
          const isLeft = (look.align ?? (look.isNumber ? "end" : "start")) === "start";
          return (
            <td
              key={column}
              id={isCurrent ? "current-cell" : undefined}
              aria-selected={isCurrent}
              data-cell={name}
              rowSpan={span?.rows}
              colSpan={span?.columns}
              className={`${isFrozen ? "frozen" : ""} ${commented.has(name) ? "commented" : ""}`}
              style={{ ...fillStyleOf(look), ...(isFrozen && frozenStyleOf(columns, across)) }}
            >
              {borders && <div className="borders" style={borders} />}
              {(isCurrent && input) ||
                (text && (
                  <div
                    className={isLeft && runOn ? "text runs-on" : "text"}
                    style={{ ...textStyleOf(look), right: isLeft ? -runOn : 0 }}
                  >
                    <div>{text}</div>
                  </div>
                ))}
            </td>
          );
        })}
      </tr>
    );
  },
);

export const followsHidden = ({ shown }: Axis, place: number) =>
  shown[place] !== (shown[place - 1] ?? -1) + 1;

export function frozenStyleOf({ frozen, starts, shown }: Axis, across: number): CSSProperties | undefined {
  return across < frozen ? { left: NUMBERS_PX + (starts[shown[across] as number] as number) } : undefined;
}

/** A CSV file has no types, so what reads as a figure is laid out as one. */
function lookAt(sheet: Sheet, cell: Cell): Look {
  if (sheet.format) return sheet.format.looks[cell.row]?.[cell.column] ?? {};
  return { isNumber: FIGURE.test(textAt(sheet, cell).slice(0, 40)) };
}

/** The part of a merged area that lies in the rows from `first` to `last`. */
function spanOf({ rows, columns }: Layout, { from, to }: Area, first: number, last: number) {
  const [place, across] = [Math.max(placeOf(rows, from.row), first), placeOf(columns, from.column)];
  const end = Math.min(placeOf(rows, to.row + 1), last + 1);
  return { place, across, rows: end - place, columns: placeOf(columns, to.column + 1) - across };
}

/** As in a spreadsheet, words run on into empty neighbours. This is how far they may, in pixels. */
function roomAfter(sheet: Sheet, layout: Layout, row: number, across: number): number {
  let room = 0;
  for (let next = across + 1; next < layout.columns.shown.length; next++) {
    const cell = { row, column: layout.columns.shown[next] as number };
    if (textAt(sheet, cell) || mergeAt(layout, cell)) break;
    room += sizeOf(layout.columns, cell.column);
  }
  return room;
}

// biome-ignore-all lint/a11y: the grid has the focus and the keys, and names its current cell
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type MouseEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
} from "react";
import { useCommenting } from "../../comments/comments-context.ts";
import { HEADING_PX, type Layout, NUMBERS_PX, placeOf, sizeOf } from "./layout.ts";
import { followsHidden, frozenStyleOf, Row } from "./row.tsx";
import { cellName, columnName, parseCellName, type Sheet } from "./sheet.ts";
import { type Cursor, useKeys } from "./use-keys.tsx";

interface Props extends Cursor {
  sheet: Sheet;
  layout: Layout;
  /** What lies over the cells. */
  children?: ReactNode;
}

/** The cells of a sheet, of which only the rows in view are drawn. */
export function Cells({ sheet, layout, children, ...cursor }: Props) {
  const { rows, columns, header } = layout;
  const { current, onPick, onEdit } = cursor;
  const scroller = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const list = useScrolling(scroller, layout, current);
  const { input, ...handlers } = useKeys(table, sheet, layout, cursor);
  const { threads, open } = useThreads(sheet.name);
  function onClick({ target }: MouseEvent) {
    const name = (target as Element).closest<HTMLElement>("[data-cell]")?.dataset.cell ?? "";
    const [cell, thread] = [parseCellName(name), threads.get(name)];
    if (cell) onPick({ row: cell.row, column: cell.column });
    if (thread) open(thread);
  }
  const items = list.getVirtualItems();
  const frozen = Array.from({ length: rows.frozen }, (_, place) => place);
  const moving = items.map(({ index }) => index + rows.frozen);
  const draw = (places: number[]) =>
    places.map((place) => {
      const row = rows.shown[place] as number;
      const merges = layout.merges.get(row);
      const isCurrent = row === current.row || merges?.some(({ from }) => from.row === current.row);
      return (
        <Row
          key={row}
          {...{ sheet, layout, place, commented: threads }}
          {...(merges && { first: places[0], last: places.at(-1) })}
          {...(isCurrent && { current, input })}
        />
      );
    });
  const isDrawn =
    [...frozen, ...moving].some((place) => rows.shown[place] === current.row) &&
    columns.shown.includes(current.column);
  // Once the header has scrolled away, its words stand in for the letters.
  const labels = (list.range?.startIndex ?? 0) > header ? sheet.rows[header] : undefined;
  return (
    <div ref={scroller} className={`pane-body sheet ${sheet.format ? "formatted" : ""}`}>
      <div
        style={{
          height: HEADING_PX + (rows.starts.at(-1) ?? 0),
          paddingTop: (items[0]?.start ?? 0) - list.options.scrollMargin,
        }}
      >
        <table
          ref={table}
          role="grid"
          className={sheet.format?.hasNoGridLines ? "no-lines" : undefined}
          aria-label={sheet.name || "Table"}
          aria-rowcount={rows.shown.length + 1}
          aria-activedescendant={isDrawn ? "current-cell" : undefined}
          aria-readonly={!onEdit}
          tabIndex={0}
          onClick={onClick}
          {...handlers}
        >
          <thead>
            <tr aria-rowindex={1} style={{ height: HEADING_PX }}>
              <td className="row-number" style={{ width: NUMBERS_PX }} />
              {columns.shown.map((column, across) => (
                <th
                  key={column}
                  className={`${across < columns.frozen ? "frozen" : ""} ${followsHidden(columns, across) ? "after-hidden" : ""}`}
                  style={{ width: sizeOf(columns, column), ...frozenStyleOf(columns, across) }}
                >
                  <div>{labels?.[column]?.trim() || columnName(column)}</div>
                </th>
              ))}
            </tr>
          </thead>
          {rows.frozen > 0 && (
            <tbody className="frozen" style={{ top: HEADING_PX }}>
              {draw(frozen)}
            </tbody>
          )}
          <tbody>{draw(moving)}</tbody>
        </table>
        {children}
      </div>
    </div>
  );
}

/** The rows below the frozen ones. It scrolls to the current cell whenever that moves. */
function useScrolling(
  scroller: { current: HTMLElement | null },
  { rows, columns }: Layout,
  current: Cursor["current"],
) {
  const endOfFrozen = ({ starts, shown, frozen }: Layout["rows"]) =>
    starts[shown[frozen] ?? starts.length - 1] ?? 0;
  const top = HEADING_PX + endOfFrozen(rows);
  const list = useVirtualizer({
    count: rows.shown.length - rows.frozen,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => sizeOf(rows, rows.shown[index + rows.frozen] as number),
    // Sizes are asked for again when this function is another.
    getItemKey: useCallback((index: number) => rows.shown[index + rows.frozen] as number, [rows]),
    overscan: 10,
    scrollMargin: top,
    scrollPaddingStart: top,
  });
  const reveal = useEffectEvent(({ row, column }: Cursor["current"]) => {
    const place = placeOf(rows, row) - rows.frozen;
    if (place >= 0) list.scrollToIndex(place);
    const element = scroller.current;
    const [start, end] = [columns.starts[column], columns.starts[column + 1]];
    if (!element || start === undefined || end === undefined || start < endOfFrozen(columns)) return;
    const least = NUMBERS_PX + end - element.clientWidth;
    element.scrollLeft = Math.min(Math.max(element.scrollLeft, least), start - endOfFrozen(columns));
  });
  const exists = current.row < rows.starts.length - 1;
  useEffect(() => {
    if (exists) reveal(current);
  }, [current, exists]);
  return list;
}

/** The open threads of a sheet, by the names of their cells. */
function useThreads(sheet: string) {
  const { placed, open } = useCommenting();
  const threads = useMemo(() => {
    const cells = placed.map((thread) => [parseCellName(thread.cell ?? ""), thread] as const);
    return new Map(
      cells.flatMap(([cell, thread]) =>
        cell && [sheet, ""].includes(cell.sheet) ? [[cellName(cell), thread] as const] : [],
      ),
    );
  }, [placed, sheet]);
  return { threads, open };
}

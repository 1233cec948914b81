// biome-ignore-all lint/suspicious/noArrayIndexKey: cells have no identity but their place
// biome-ignore-all lint/a11y: the grid has the focus and the keys, and names its current cell
import "./sheets.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { useCommenting, usePicked } from "../../comments/comments-context.ts";
import { plural } from "../../ui/index.ts";
import { CellInput } from "./cell-input.tsx";
import {
  type Cell,
  cellName,
  columnName,
  headerRowOf,
  MAX_COLUMNS,
  MAX_ROWS,
  parseCellName,
  type Sheet,
} from "./sheet.ts";

const ROW_PX = 28;
const MAX_CELL_CHARACTERS = 2000;
const FIGURE = /^[-+(]?\p{Sc}?\s*[-(]?\d[\d.,' ]*[%)]?\s*\p{Sc}?$/u;
const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
  Home: [-MAX_ROWS, -MAX_COLUMNS],
  End: [MAX_ROWS, 0],
};

interface Props {
  sheet: Sheet;
  /** The name of the cell to go to. */
  cell?: string;
  /** More rows are being read. */
  isPartial?: boolean;
  /** Lets cells be typed in. */
  onEdit?(cell: Cell, value: string): void;
  onMove?(cell: Cell): void;
}

/** A sheet with its letters and numbers, under a bar that shows all of the current cell. */
export function Grid({ sheet, cell, isPartial, onEdit, onMove }: Props) {
  const [current, setCurrent] = useState<Cell>(parseCellName(cell) ?? { row: 0, column: 0 });
  useEffect(() => setCurrent((current) => parseCellName(cell) ?? current), [cell]);
  const name = cellName(current);
  const [hasPicked, setPicked] = useState(false);
  usePicked({ cell: hasPicked || cell ? cellName(current, sheet.name) : undefined });
  const count = (total: number, most: number, noun: string) =>
    total > most ? `the first ${plural(most, noun)}` : plural(total, noun);
  return (
    <>
      <div className="toolbar cell-bar">
        <strong>{name}</strong>
        <output className="grow">{sheet.formulas?.get(name) ?? textAt(sheet, current)}</output>
        <span className="muted" hidden={onEdit !== undefined}>
          {isPartial
            ? "Reading more rows…"
            : `${count(sheet.rows.length, MAX_ROWS, "row")}, ${count(sheet.columns, MAX_COLUMNS, "column")}`}
        </span>
      </div>
      <Cells
        sheet={sheet}
        current={current}
        onEdit={onEdit}
        onPick={(cell) => {
          setCurrent(cell);
          setPicked(true);
          onMove?.(cell);
        }}
      />
    </>
  );
}

interface CellsProps extends Pick<Props, "sheet" | "onEdit"> {
  current: Cell;
  onPick(cell: Cell): void;
}

function Cells({ sheet, current, onPick, onEdit }: CellsProps) {
  const [typing, setTyping] = useState<string>();
  const scroller = useRef<HTMLDivElement>(null);
  const rows = Math.min(sheet.rows.length, MAX_ROWS);
  const list = useVirtualizer({
    count: rows,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
    scrollMargin: ROW_PX,
    scrollPaddingStart: ROW_PX,
  });
  const { header, widths } = useMemo(() => layoutOf(sheet), [sheet]);
  const { placed, open } = useCommenting();
  const threads = new Map(
    placed.flatMap((thread) => {
      const cell = parseCellName(thread.cell ?? "");
      return cell && [sheet.name, ""].includes(cell.sheet) ? [[cellName(cell), thread] as const] : [];
    }),
  );
  const shown = list.getVirtualItems();
  const isDrawn = shown.some(({ index }) => index === current.row);
  const exists = current.row < rows;
  useEffect(() => {
    if (!exists) return;
    list.scrollToIndex(current.row);
    const heading = scroller.current?.querySelectorAll("thead th")[current.column];
    heading?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [list, current, exists]);
  const startTyping = () => onEdit && setTyping(sheet.rows[current.row]?.[current.column] ?? "");
  function endTyping(value: string | undefined, key?: string) {
    setTyping(undefined);
    if (value !== undefined) onEdit?.(current, value);
    if (key) scroller.current?.querySelector("table")?.focus({ preventScroll: true });
    // It may go one past the end, where the edit has just made room.
    if (key === "Enter")
      onPick({ ...current, row: current.row + Number(Boolean(value) || current.row < rows - 1) });
    if (key === "Tab")
      onPick({
        ...current,
        column: current.column + Number(Boolean(value) || current.column < widths.length - 1),
      });
  }
  function onKeyDown(event: KeyboardEvent) {
    const { key, target, currentTarget, ctrlKey, metaKey } = event;
    if (target !== currentTarget || ctrlKey || metaKey) return;
    if (STEPS[key]) move(STEPS[key]);
    else if (!onEdit) return;
    else if (key === "Enter" || key === "F2") startTyping();
    else if (key === "Delete" || key === "Backspace") onEdit(current, "");
    else if (key.length === 1) setTyping(key);
    else return;
    event.preventDefault();
  }
  function move(step: [number, number]) {
    const within = (index: number, count: number) => Math.max(0, Math.min(index, count - 1));
    onPick({
      row: within(current.row + step[0], rows),
      column: within(current.column + step[1], widths.length),
    });
  }
  // Once the header has scrolled away, its words stand in for the letters.
  const labels = (list.range?.startIndex ?? 0) > header ? sheet.rows[header] : undefined;
  return (
    <div ref={scroller} className="pane-body sheet">
      <div style={{ height: list.getTotalSize() + ROW_PX, paddingTop: (shown[0]?.start ?? ROW_PX) - ROW_PX }}>
        <table
          role="grid"
          aria-label={sheet.name || "Table"}
          aria-rowcount={rows + 1}
          aria-activedescendant={isDrawn && current.column < widths.length ? "current-cell" : undefined}
          aria-readonly={!onEdit}
          tabIndex={0}
          onKeyDown={onKeyDown}
          onDoubleClick={() => typing ?? startTyping()}
        >
          <thead>
            <tr aria-rowindex={1}>
              <td className="row-number" />
              {widths.map((width, column) => (
                <th key={column} style={{ width: `${width}ch` }}>
                  {labels?.[column]?.trim() || columnName(column)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ index: row }) => (
              <tr key={row} aria-rowindex={row + 2} className={row === header ? "header" : undefined}>
                <th scope="row" className="row-number">
                  {row + 1}
                </th>
                {widths.map((_, column) => {
                  const text = textAt(sheet, { row, column });
                  const isCurrent = row === current.row && column === current.column;
                  const thread = threads.get(cellName({ row, column }));
                  return (
                    <td
                      key={column}
                      id={isCurrent ? "current-cell" : undefined}
                      aria-selected={isCurrent}
                      className={`${FIGURE.test(text.slice(0, 40)) ? "figure" : ""} ${thread ? "commented" : ""}`}
                      onClick={() => {
                        onPick({ row, column });
                        if (thread) open(thread);
                      }}
                    >
                      {isCurrent && typing !== undefined ? (
                        <CellInput name={cellName(current)} initial={typing} onEnd={endTyping} />
                      ) : (
                        text
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function textAt({ rows }: Sheet, { row, column }: Cell): string {
  return rows[row]?.[column]?.slice(0, MAX_CELL_CHARACTERS) ?? "";
}

/** Widths come from the first rows, so that they hold still while the sheet scrolls. Titles do not count. */
function layoutOf(sheet: Sheet) {
  const header = headerRowOf(sheet);
  const sample = Array.from(sheet.rows.slice(Math.max(header, 0), 200));
  const widths = Array.from({ length: Math.min(sheet.columns, MAX_COLUMNS) }, (_, column) => {
    const longest = Math.max(6, ...sample.map((row) => row?.[column]?.length ?? 0));
    return Math.min(longest, 48) + 4;
  });
  return { header, widths };
}

import { type KeyboardEvent, type RefObject, useState } from "react";
import { CellInput } from "./cell-input.tsx";
import { type Axis, type Layout, mergeAt, placeOf } from "./layout.ts";
import { type Cell, cellName, MAX_COLUMNS, MAX_ROWS, type Sheet } from "./sheet.ts";

export interface Cursor {
  current: Cell;
  onPick(cell: Cell): void;
  /** Lets cells be typed in. */
  onEdit?(cell: Cell, value: string): void;
}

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

/** The handlers that move through a grid and type in it, and the `input` of the cell that is being typed in. */
export function useKeys(table: RefObject<HTMLElement | null>, sheet: Sheet, layout: Layout, cursor: Cursor) {
  const { current, onPick, onEdit } = cursor;
  const [typing, setTyping] = useState<string>();
  const startTyping = () => onEdit && setTyping(sheet.rows[current.row]?.[current.column] ?? "");
  function endTyping(value: string | undefined, key?: string) {
    setTyping(undefined);
    if (value !== undefined) onEdit?.(current, value);
    if (key) table.current?.focus({ preventScroll: true });
    // It may go one past the end, where the edit has just made room.
    const next = (line: number, { shown }: Axis) => line + Number(Boolean(value) || line < shown.length - 1);
    if (key === "Enter") onPick({ ...current, row: next(current.row, layout.rows) });
    if (key === "Tab") onPick({ ...current, column: next(current.column, layout.columns) });
  }
  function onKeyDown(event: KeyboardEvent) {
    const { key, target, currentTarget, ctrlKey, metaKey } = event;
    if (target !== currentTarget || ctrlKey || metaKey) return;
    if (STEPS[key]) onPick(moved(layout, current, STEPS[key]));
    else if (!onEdit) return;
    else if (key === "Enter" || key === "F2") startTyping();
    else if (key === "Delete" || key === "Backspace") onEdit(current, "");
    else if (key.length === 1) setTyping(key);
    else return;
    event.preventDefault();
  }
  return {
    input: typing !== undefined && <CellInput name={cellName(current)} initial={typing} onEnd={endTyping} />,
    onKeyDown,
    onDoubleClick: () => typing ?? startTyping(),
  };
}

/** A step passes over hidden rows and columns, and a merged area counts as one cell. */
function moved(layout: Layout, cell: Cell, [down, right]: [number, number]): Cell {
  const { from, to } = mergeAt(layout, cell) ?? { from: cell, to: cell };
  const along = (axis: Axis, first: number, last: number, step: number) => {
    const place = step > 0 ? placeOf(axis, last + 1) + step - 1 : placeOf(axis, first) + step;
    return axis.shown[Math.max(0, Math.min(place, axis.shown.length - 1))] ?? 0;
  };
  const next = {
    row: along(layout.rows, from.row, to.row, down),
    column: along(layout.columns, from.column, to.column, right),
  };
  return mergeAt(layout, next)?.from ?? next;
}

import "./sheets.css";
import { Eye, EyeOff } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { usePicked } from "../../comments/comments-context.ts";
import { Button, plural } from "../../ui/index.ts";
import { Cells } from "./cells.tsx";
import { DrawingLayer, reachOf } from "./drawing-layer.tsx";
import { layoutOf } from "./layout.ts";
import {
  type Cell,
  cellName,
  type Drawing,
  type Line,
  MAX_COLUMNS,
  MAX_ROWS,
  parseCellName,
  type Sheet,
  textAt,
} from "./sheet.ts";
import type { Cursor } from "./use-keys.tsx";

interface Props extends Pick<Cursor, "onEdit"> {
  sheet: Sheet;
  /** The name of the cell to go to. */
  cell?: string;
  /** More rows are being read. */
  isPartial?: boolean;
  drawings?: Drawing[];
  onMove?(cell: Cell): void;
}

/** A sheet with its letters and numbers, under a bar that shows all of the current cell. */
export function Grid({ sheet, cell, isPartial, drawings, onEdit, onMove }: Props) {
  const [current, setCurrent] = useState<Cell>(parseCellName(cell) ?? { row: 0, column: 0 });
  useEffect(() => setCurrent((current) => parseCellName(cell) ?? current), [cell]);
  const name = cellName(current);
  const [hasPicked, setPicked] = useState(false);
  usePicked({ cell: hasPicked || cell ? cellName(current, sheet.name) : undefined });
  const hidden = useMemo(() => hiddenIn(sheet), [sheet]);
  const [wantsHidden, setWantsHidden] = useState<boolean>();
  const showsHidden = wantsHidden ?? isHidden(sheet, parseCellName(cell));
  const layout = useMemo(
    () => layoutOf(sheet, showsHidden, drawings?.map(reachOf) ?? []),
    [sheet, showsHidden, drawings],
  );
  function onPick(cell: Cell) {
    setCurrent(cell);
    setPicked(true);
    onMove?.(cell);
  }
  return (
    <>
      <div className="toolbar cell-bar">
        <strong>{name}</strong>
        <output className="grow">{sheet.formulas?.get(name) ?? textAt(sheet, current)}</output>
        <span className="muted" hidden={onEdit !== undefined}>
          {isPartial ? "Reading more rows…" : extentOf(sheet)}
        </span>
        {hidden && (
          <Button
            variant="ghost"
            icon={showsHidden ? EyeOff : Eye}
            aria-label={showsHidden ? `Hide again: ${hidden}` : `Show hidden: ${hidden}`}
            onClick={() => setWantsHidden(!showsHidden)}
          >
            <span>{showsHidden ? "Hide again" : "Show hidden"}</span>
          </Button>
        )}
      </div>
      <Cells {...{ sheet, layout, current, onEdit, onPick }}>
        {drawings && <DrawingLayer drawings={drawings} layout={layout} />}
      </Cells>
    </>
  );
}

function extentOf({ rows, columns }: Sheet): string {
  const count = (total: number, most: number, noun: string) =>
    total > most ? `the first ${plural(most, noun)}` : plural(total, noun);
  return `${count(rows.length, MAX_ROWS, "row")}, ${count(columns, MAX_COLUMNS, "column")}`;
}

/** Such as "2 rows and 1 column". Empty lines past the last cell do not count. */
function hiddenIn({ format, rows, columns }: Sheet): string {
  const count = (lines: Line[] = [], end: number) =>
    lines.slice(0, end).filter((line) => line?.isHidden).length;
  const [down, across] = [count(format?.rows, rows.length), count(format?.columns, columns)];
  return [down && plural(down, "row"), across && plural(across, "column")].filter(Boolean).join(" and ");
}

function isHidden({ format }: Sheet, cell: Cell | undefined): boolean {
  return Boolean(cell && (format?.rows[cell.row]?.isHidden || format?.columns[cell.column]?.isHidden));
}

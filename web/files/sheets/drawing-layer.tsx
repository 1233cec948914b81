// biome-ignore-all lint/suspicious/noArrayIndexKey: drawings have no identity but their place
import { HEADING_PX, type Layout, NUMBERS_PX } from "./layout.ts";
import type { Cell, Drawing } from "./sheet.ts";

/** Our cells are this much larger than a spreadsheet's own. */
const SCALE = 1.17;
const USUAL_CELL = { width: 64, height: 20 };

/** About the last cell that a drawing covers. */
export function reachOf({ at, width, height }: Drawing): Cell {
  return {
    row: at.row + Math.ceil(height / USUAL_CELL.height),
    column: at.column + Math.ceil(width / USUAL_CELL.width),
  };
}

/** Charts and pictures, over the cells where they lie. */
export function DrawingLayer({
  drawings,
  layout: { rows, columns },
}: {
  drawings: Drawing[];
  layout: Layout;
}) {
  return drawings.map(({ name, canvas, at, offset, width, height }, index) => (
    <div
      key={index}
      className="drawing"
      role="img"
      aria-label={name}
      ref={(element) => element?.replaceChildren(canvas)}
      style={{
        top: HEADING_PX + (rows.starts[at.row] ?? 0) + offset.top * SCALE,
        left: NUMBERS_PX + (columns.starts[at.column] ?? 0) + offset.left * SCALE,
        width: width * SCALE,
        height: height * SCALE,
      }}
    />
  ));
}

import { ABSENT } from "../../../../engine/node.ts";
import { otherWriter, type Writer } from "../../../../sides.ts";
import { DIRECTIONS, type Direction, isOneCell } from "../address.ts";
import { BLANK, cellAt, isFilled, isSameContent } from "../cell.ts";
import type { Comparison, Site } from "../comparison.ts";
import type { Reference } from "../formula.ts";
import type { SheetMatch } from "../match/sheets.ts";

/** A reference that a writer edited, in the merge. Undefined if the other has taken away or rearranged its cells. */
export function followed(
  comparison: Comparison,
  side: Writer,
  sheet: SheetMatch,
  reference: Reference,
  site: Site,
): Reference | undefined {
  const elsewhere = pasted(comparison, side, sheet, reference, site);
  if (elsewhere) return elsewhere === "unclear" ? undefined : elsewhere;
  const moved = comparison.toMerged[side].reference(reference, site.sheet);
  return typeof moved === "string" || isMisled(side, sheet, reference, site) ? undefined : moved;
}

/** The reference in the merge, if the other writer has cut its cells and pasted them elsewhere. */
function pasted(
  comparison: Comparison,
  side: Writer,
  sheet: SheetMatch,
  reference: Reference,
  site: Site,
): Reference | "unclear" | undefined {
  const { area, shape } = reference;
  if (!area || !sheet.versions.base || reference.sheets.length > 1) return undefined;
  const [rows, columns] = DIRECTIONS.map((along) => sheet[along].toBase[side].span(area[along]));
  if (typeof rows !== "object" || typeof columns !== "object") return undefined;
  const other = otherWriter(side);
  const to = comparison.moves[other].find(sheet, { rows, columns });
  if (typeof to !== "object") return to;
  // A formula that works on its own row goes on doing so, whichever record has moved into that row.
  const isOwnRow = sheet === site.sheet && area.rows.every((row) => row === site.positions?.[side]?.rows);
  if (isOwnRow && to.sheet === sheet && to.area.columns[0] === columns[0]) return undefined;
  // Only a formula can follow, and not one that spans whole lines or a line that this writer added.
  const isResized = [rows, columns].some(([first, last], at) => {
    const [start, end] = area[DIRECTIONS[at] as Direction];
    return end - start !== last - first;
  });
  if (site.isRange || isResized || shape === "rows" || shape === "columns") return "unclear";
  const sheets =
    to.sheet === site.sheet && reference.sheets.length === 0 ? [] : [to.sheet.versions[other]?.name ?? ""];
  const moved = comparison.toMerged[other].reference({ ...reference, sheets, area: to.area }, site.sheet);
  return typeof moved === "string" ? "unclear" : moved;
}

/** Whether a reference may come to mean something else, although its row and column still exist. */
function isMisled(side: Writer, sheet: SheetMatch, { area, fixed }: Reference, site: Site): boolean {
  if (!area || !sheet.versions.base) return false;
  const other = otherWriter(side);
  const [row, column] = DIRECTIONS.map((along) => sheet[along].toBase[side].at(area[along][0])) as [
    number,
    number,
  ];
  const isReplaced = DIRECTIONS.some(
    (along) =>
      area[along][0] === area[along][1] && sheet[along].isGone(other, along === "rows" ? row : column),
  );
  if (isReplaced) return true;
  const own = site.positions?.[side];
  if (!own) return false;
  // After a sort, "the row above" is another row.
  const rows = sheet.rows.toMerged[side];
  const isNeighbour = (end: 0 | 1) => !fixed.rows[end] && Math.abs(area.rows[end] - own.rows) === 1;
  const isRunning = area.rows[0] < area.rows[1] && area.rows[1] === own.rows && !fixed.rows[1];
  if (
    sheet === site.sheet &&
    !rows.keepsOrder &&
    (isRunning || (area.rows[0] === area.rows[1] && isNeighbour(0)))
  ) {
    const line = isRunning ? own.rows : area.rows[0];
    if (rows.isMoved(own.rows) || rows.isMoved(line)) return true;
  }
  if (!isOneCell(area) || row === ABSENT || column === ABSENT) return false;
  // The cell was cut away, or stayed behind while the rest of its row moved.
  const before = cellAt(sheet.grids.base, row, column);
  const after = cellAt(
    sheet.grids[other],
    sheet.rows.fromBase[other].at(row),
    sheet.columns.fromBase[other].at(column),
  );
  if (!before || !isFilled(before)) return false;
  if (!after || !isFilled(after)) return true;
  if (before.type === "formula" || isSameContent(before, after)) return false;
  return isSameContent(before, cellAt(sheet.grids[other], row, column) ?? BLANK);
}

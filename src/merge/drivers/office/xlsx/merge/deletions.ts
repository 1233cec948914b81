import { ABSENT } from "../../../../engine/node.ts";
import { mapSides, otherWriter, WRITERS, type Writer } from "../../../../sides.ts";
import { DIRECTIONS, type Direction, placeName, quotedSheet } from "../address.ts";
import { cellAt, isFilled, isSameContent, markOf, shown } from "../cell.ts";
import type { Comparison } from "../comparison.ts";
import { type CellPair, cellPairs, pairAt, sheetEdits } from "../edits.ts";
import { keptShare, titlesOf } from "../match/nodes.ts";
import { SHEETS, type SheetMatch, summaryOf } from "../match/sheets.ts";

/** A deleted sheet clashes with any edit of it. */
export function checkDeletedSheet(comparison: Comparison, sheet: SheetMatch): void {
  const { clashes } = comparison;
  const [keeper] = sheet.writers;
  // A library drops a sheet that is only a chart without being asked.
  const mayBeLost =
    keeper &&
    sheet.versions.base?.root.name === "chartsheet" &&
    comparison.books[otherWriter(keeper)].program === "exceljs";
  const edit = keeper && sheetEdits(comparison, sheet, keeper).next().value;
  if (keeper ? !edit && !mayBeLost : clashes.agree) return;
  const texts = mapSides(sheet.versions, summaryOf);
  if (keeper && edit) texts[keeper] = `${edit.where}: ${edit.after ?? "deleted"}`;
  const winner = clashes.add(`sheet ${quotedSheet(sheet.name)}`, texts);
  if (sheet.versions[winner]) clashes.restore(SHEETS, sheet.index, winner);
}

/**
 * A writer may archive a sheet under a new name, and start afresh under the old name and headings.
 * Corrections then go to the archive, but nothing tells which of the two an addition belongs in.
 */
export function checkArchivedSheet(comparison: Comparison, sheet: SheetMatch): void {
  const { base } = sheet.versions;
  if (!base || sheet.writers.length < 2) return;
  for (const side of WRITERS) {
    const other = otherWriter(side);
    const heir = comparison.books[other].sheets.find(
      ({ name }) => name.toLowerCase() === base.name.toLowerCase(),
    );
    if (!heir || heir === sheet.versions[other] || keptShare(titlesOf(base), titlesOf(heir)) < 0.5) continue;
    for (const { before, after, to, isEdited } of cellPairs(comparison, sheet, side)) {
      if (!isEdited || isFilled(before)) continue;
      const renamed = `renamed the sheet to ${sheet.versions[other]?.name}, and started a new one`;
      const texts = { base: null, theirs: renamed, mine: renamed, [side]: shown(after) };
      comparison.clashes.addUnsettled(placeName(base.name, to.rows, to.columns), texts);
    }
  }
}

/** Finds the edits in rows and columns that the other writer deleted, replaced, or moved only in part. */
export function checkLines(comparison: Comparison, sheet: SheetMatch): void {
  if (sheet.writers.length < 2 || !sheet.versions.base) return;
  const { clashes } = comparison;
  const clash = (direction: Direction, base: number) => {
    const axis = sheet[direction];
    const lines = { base, theirs: axis.fromBase.theirs.at(base), mine: axis.fromBase.mine.at(base) };
    const texts = mapSides(lines, (line, side) => axis.text(side, line));
    if (!clashes.agree || texts.theirs !== texts.mine)
      axis.settle(base, clashes.add(axis.place(base), texts));
  };
  for (const side of WRITERS) {
    const other = otherWriter(side);
    const gone = { rows: sheet.rows.gone(other), columns: sheet.columns.gone(other) };
    for (const direction of DIRECTIONS) {
      const axis = sheet[direction];
      for (const base of gone[direction])
        if (axis.filled.base.has(base) && axis.fromBase[side].at(base) === ABSENT) clash(direction, base);
        else if (axis.hasUnclearOrder(other, base)) clash(direction, base);
    }
    for (const base of gone.rows) if (continuesMovedBlock(comparison, sheet, side, base)) clash("rows", base);
    const isSorted = !sheet.rows.fromBase[other].keepsOrder;
    const rows = gone.rows.map((base) => sheet.rows.fromBase[side].at(base)).filter((row) => row !== ABSENT);
    const reported = { rows: new Set<number>(), columns: new Set<number>() };
    for (const pair of cellPairs(
      comparison,
      sheet,
      side,
      gone.columns.length > 0 || isSorted ? undefined : rows,
    )) {
      if (!pair.isEdited && pair.restyled.length === 0) continue;
      for (const direction of DIRECTIONS) {
        const base = pair.from[direction];
        if (!sheet[direction].isGone(other, base) || reported[direction].has(base)) continue;
        if (isPartOfFill(comparison, sheet, side, pair, direction)) continue;
        reported[direction].add(base);
        clash(direction, base);
      }
      if (isSorted && pair.isEdited && isBesideSort(sheet, side, pair)) {
        const where = placeName(sheet.name, pair.to.rows, pair.to.columns);
        const texts = {
          base: shown(pair.before) ?? "",
          theirs: "sorted the rows beside it",
          mine: "sorted the rows beside it",
        };
        clashes.addUnsettled(where, { ...texts, [side]: shown(pair.after) });
      }
    }
  }
}

/** Whether a writer added a row under one that the other has cut and pasted elsewhere. */
function continuesMovedBlock({ moves }: Comparison, sheet: SheetMatch, side: Writer, base: number): boolean {
  const next = sheet.rows.fromBase[side].at(base) + 1;
  if (!sheet.rows.filled[side].has(next) || !sheet.rows.isNew(side, next)) return false;
  const columns = sheet.grids.base.rows[base]?.cells.filter(isFilled).map(({ column }) => column) ?? [];
  const area = { rows: [base, base], columns: [columns[0] ?? 0, columns.at(-1) ?? 0] } as const;
  return typeof moves[otherWriter(side)].find(sheet, area) === "object";
}

/** A format or a formula that was also put into the next line was meant for all lines, so one of them may go. */
function isPartOfFill(
  comparison: Comparison,
  sheet: SheetMatch,
  side: Writer,
  pair: CellPair,
  direction: Direction,
): boolean {
  if (pair.isEdited && pair.after.type !== "formula") return false;
  const axis = sheet[direction];
  return [-1, 1].some((step) => {
    let line = pair.to[direction] + step;
    while (line >= 0 && axis.isGone(otherWriter(side), axis.toBase[side].at(line))) line += step;
    comparison.clashes.budget.spend(Math.abs(line - pair.to[direction]));
    if (line < 0) return false;
    const next = pairAt(comparison, sheet, side, { ...pair.to, [direction]: line });
    const isSameEdit = !pair.isEdited || (next.isEdited && markOf(next.after) === markOf(pair.after));
    return isSameEdit && pair.restyled.every((name) => next.restyled.includes(name));
  });
}

/** A sort moves one block of columns. Whether a cell past an empty column moved with its row shows only if it had a neighbour. */
function isBesideSort(sheet: SheetMatch, side: Writer, { from, to }: CellPair): boolean {
  const other = otherWriter(side);
  const { rows, columns, grids } = sheet;
  if (from.rows === ABSENT || !rows.filled.base.has(from.rows) || rows.isGone(other, from.rows)) return false;
  if (!rows.fromBase[other].isMoved(from.rows)) return false;
  const row = rows.fromBase[other].at(from.rows);
  return [-1, 1].every((step) => {
    for (let column = to.columns; column === to.columns || columns.filled[side].has(column); column += step) {
      const base = columns.toBase[side].at(column);
      const [before, after] = [
        cellAt(grids.base, from.rows, base),
        cellAt(grids[other], row, columns.fromBase[other].at(base)),
      ];
      if (before && after && isFilled(before) && isSameContent(before, after)) return false;
    }
    return true;
  });
}

import type { Writer } from "../../../../sides.ts";
import { cellName, DIRECTIONS, type Direction } from "../address.ts";
import { lineStyleOf } from "../cell.ts";
import { areasIn } from "../formula.ts";
import type { Anchor, Item, Marker } from "../item.ts";
import { cornerOf } from "../read/items.ts";
import type { Axis } from "./axis.ts";
import type { LineMap } from "./line-map.ts";
import type { SheetMatch } from "./sheets.ts";

/** About two pixels, in the units of a drawing. */
const ROUNDING = 20_000;

/** Where a drawing's corner is in another version. */
export function movedCorner(corner: string, sheet: SheetMatch, mapOf: (axis: Axis) => LineMap): string {
  const [row, column] = cornerOf(areasIn(corner));
  return corner && cellName(mapOf(sheet.rows).near(row), mapOf(sheet.columns).near(column));
}

/**
 * Whether a writer moved or resized a drawing. `isExact` if their program measures rows and columns as the base's did.
 * Otherwise, or if those have changed, a drawing may shift by up to a line on its own.
 */
export function isPlacedAnew(
  base: Item,
  own: Item,
  side: Writer,
  sheet: SheetMatch,
  isExact: boolean,
): boolean {
  const followed = movedCorner(base.range, sheet, (axis) => axis.fromBase[side]);
  if (own.range !== base.range && own.range !== followed) return true;
  const [before, after] = [base.anchor, own.anchor] as [Anchor, Anchor];
  if (!before.to || !after.to ? hasOtherSize(before, after) : isStretched(before, after, side, sheet))
    return true;
  return isExact && !isSamePlace(before, after) && hasSameLines(sheet, side);
}

export function isSamePlace(a: Anchor, b: Anchor): boolean {
  return isSameMarker(a.from, b.from) && (a.to && b.to ? isSameMarker(a.to, b.to) : !hasOtherSize(a, b));
}

/** The start of a line is also the end of the one before it. */
function isSameMarker(a: Marker, b: Marker): boolean {
  return DIRECTIONS.every((along) => {
    const [first, second] = a[along].line <= b[along].line ? [a[along], b[along]] : [b[along], a[along]];
    if (first.line === second.line) return Math.abs(first.offset - second.offset) <= ROUNDING;
    return second.line === first.line + 1 && second.offset <= ROUNDING && first.offset > ROUNDING;
  });
}

function hasOtherSize({ size: before }: Anchor, { size: after }: Anchor): boolean {
  return !!before && !!after && DIRECTIONS.some((along) => Math.abs(before[along] - after[along]) > ROUNDING);
}

/** Whether the far corner has followed neither its cell nor the near corner. */
function isStretched(before: Anchor, after: Anchor, side: Writer, sheet: SheetMatch): boolean {
  return DIRECTIONS.some((along) => {
    const [old, fresh] = [before, after].map(({ to }) => (to as Marker)[along].line) as [number, number];
    const readings = [
      sheet[along].fromBase[side].near(old),
      old + after.from[along].line - before.from[along].line,
    ];
    return readings.every((reading) => Math.abs(reading - fresh) > 1);
  });
}

function hasSameLines(sheet: SheetMatch, side: Writer): boolean {
  const { base, [side]: own } = sheet.grids;
  const keepsSizes = (direction: Direction) =>
    [base, own].every((grid) =>
      grid[direction].every((_, line) => {
        const [before, after] = [lineStyleOf(base, direction, line), lineStyleOf(own, direction, line)];
        return before?.size === after?.size && !before?.isHidden === !after?.isHidden;
      }),
    );
  return DIRECTIONS.every((along) => sheet[along].fromBase[side].isIdentity && keepsSizes(along));
}

import { WholeFileClash } from "../../../../driver.ts";
import { ABSENT } from "../../../../engine/node.ts";
import {
  mapSides,
  otherWriter,
  SIDES,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
} from "../../../../sides.ts";
import { type Direction, LAST_LINE, type Position, placeName } from "../address.ts";
import {
  type Cell,
  cellAt,
  changedLineProperties,
  describeLine,
  type Grid,
  inheritedFormat,
  isFilled,
  type LineStyle,
  lineStyleOf,
  makeCell,
  PLAIN_LINE,
} from "../cell.ts";
import type { Comparison } from "../comparison.ts";
import { cellOrBlank } from "../edits.ts";
import type { SheetMatch } from "../match/sheets.ts";
import { changedProperties, describeFormat, type Format, keyOf, type Property } from "../read/formats.ts";
import type { ContentMerger } from "./content.ts";

/** Merges the cells of one sheet, and the looks of its rows and columns. */
export class GridMerger {
  readonly #comparison: Comparison;
  readonly #contents: ContentMerger;
  readonly #sheet: SheetMatch;
  /** Those who have a say, the carrier first. */
  readonly #writers: Writer[];
  readonly #mixes = new Map<string, Format>();

  constructor(comparison: Comparison, contents: ContentMerger, sheet: SheetMatch, carrier: Writer) {
    this.#comparison = comparison;
    this.#contents = contents;
    this.#sheet = sheet;
    this.#writers = [carrier, otherWriter(carrier)].filter((side) => sheet.writers.includes(side));
  }

  merge(defaultFormat: Format): Grid {
    const grid: Grid = { rows: [], columns: [], defaultFormat };
    for (const column of this.#usedLines("columns"))
      if (column <= LAST_LINE.columns) grid.columns[column] = this.#lineStyle("columns", column);
    for (const row of this.#usedLines("rows")) {
      const style = this.#lineStyle("rows", row);
      const cells: Cell[] = [];
      if (row <= LAST_LINE.rows) grid.rows[row] = { cells, style };
      const rows = mapSides(this.#sheet.grids, (_, side) => this.#sheet.rows.source(side, row));
      for (const column of this.#usedColumns(rows)) {
        const cell = this.#cell(rows, row, column);
        if (!isFilled(cell) && cell.format.key === inheritedFormat(grid, row, column).key) continue;
        if (row <= LAST_LINE.rows && column <= LAST_LINE.columns) cells.push(cell);
        else if (isFilled(cell))
          throw new WholeFileClash(`Merged, the sheet ${this.#sheet.name} would be too large.`);
      }
    }
    return grid;
  }

  #usedLines(direction: Direction): Int32Array {
    const lines = new Set<number>();
    for (const side of SIDES) {
      const map = this.#sheet[direction].toMerged[side];
      this.#sheet.grids[side][direction].forEach((_, line) => void lines.add(map.at(line)));
    }
    lines.delete(ABSENT);
    return Int32Array.from(lines).sort();
  }

  #usedColumns(rows: Sides<number>): number[] {
    const columns: number[] = [];
    let isRising = true;
    for (const side of SIDES) {
      const map = this.#sheet.columns.toMerged[side];
      const cells = this.#sheet.grids[side].rows[rows[side]]?.cells ?? [];
      for (let at = 0; at < cells.length; at++) {
        const column = map.at((cells[at] as Cell).column);
        if (column === ABSENT || columns[at] === column) continue;
        isRising &&= column > (columns.at(-1) ?? ABSENT);
        columns.push(column);
      }
    }
    return isRising ? columns : [...new Set(columns)].sort((a, b) => a - b);
  }

  #cell(rows: Sides<number>, row: number, column: number): Cell {
    const sheet = this.#sheet;
    const { grids, columns } = sheet;
    const base = cellAt(grids.base, rows.base, columns.source("base", column));
    const theirs = cellAt(grids.theirs, rows.theirs, columns.source("theirs", column));
    const mine = cellAt(grids.mine, rows.mine, columns.source("mine", column));
    if (base && theirs && mine && isUntouched(base, theirs) && isUntouched(base, mine)) {
      const kept = this.#writers[0] === "mine" ? mine : theirs;
      return kept.column === column ? kept : makeCell(column, kept, kept.format);
    }
    const positions = mapSides(
      rows,
      (line, side): Position => ({ rows: line, columns: columns.source(side, column) }),
    );
    const cells = mapSides(positions, (position, side) => {
      const hasSay =
        this.#writers.includes(side as Writer) && position.rows !== ABSENT && position.columns !== ABSENT;
      return side === "base" || hasSay ? cellOrBlank(grids[side], position) : undefined;
    });
    const where = () => {
      const side = cells.mine ? "mine" : cells.theirs ? "theirs" : "base";
      return placeName(
        sheet.versions[side]?.name ?? sheet.name,
        positions[side].rows,
        positions[side].columns,
      );
    };
    const agree = cells.base?.type === "blank" && (sheet.rows.isTwin(row) || columns.isTwin(column));
    const content = this.#contents.merge(cells, { sheet, positions, where, agree });
    return makeCell(
      column,
      content,
      this.#format(
        mapSides(cells, (cell) => cell?.format),
        where,
      ),
    );
  }

  /** Each property merges on its own, and two writers who set one alike agree. */
  #format(formats: Sides<Format | undefined>, where: () => string): Format {
    const base = formats.base as Format;
    const [first, second] = this.#writers.filter((side) => formats[side]);
    if (!first || !second) return formats[first ?? "base"] as Format;
    const [own, other] = [formats[first], formats[second]] as [Format, Format];
    const changed = changedProperties(base, other);
    if (changed.length === 0) return own;
    const differing = changedProperties(own, other).filter((name) => changed.includes(name));
    const disputed = changedProperties(base, own).filter((name) => differing.includes(name));
    const texts = () => mapSides(formats, (format) => describeFormat(format as Format, disputed));
    const winner = disputed.length > 0 ? this.#comparison.clashes.add(`${where()}, format`, texts()) : second;
    const id = `${base.key} ${own.index} ${other.index}`;
    const known = this.#mixes.get(id);
    if (known || differing.length === 0) return known ?? own;
    const properties = { ...own.properties };
    for (const name of differing)
      properties[name] = formats[disputed.includes(name) ? winner : second]?.properties[name] as Property;
    const { styles, style } = own.key === base.key ? other : own;
    const mix = { key: keyOf(properties), properties, styles, style };
    this.#mixes.set(id, mix);
    return mix;
  }

  #lineStyle(direction: Direction, line: number): LineStyle | undefined {
    const { grids, [direction]: axis } = this.#sheet;
    const lines = mapSides(grids, (_, side) => axis.source(side, line));
    const styles = mapSides(grids, (grid, side) => lineStyleOf(grid, direction, lines[side]));
    const [first, second] = this.#writers.filter((side) => lines[side] !== ABSENT);
    if (!first || !second || !(styles.base ?? styles[second])) return styles[first ?? "base"];
    const merged = { ...(styles[first] ?? PLAIN_LINE) };
    const ownChanges = changedLineProperties(styles.base, styles[first]);
    const differing = changedLineProperties(styles[first], styles[second]);
    const where = () => axis.place(lines.mine);
    // openpyxl moves cells, and leaves the looks of their rows and columns behind.
    const isLeftBehind = (side: Side) =>
      changedLineProperties(lineStyleOf(grids.base, direction, lines[side]), styles[side]).length === 0;
    for (const name of changedLineProperties(styles.base, styles[second]).filter((name) =>
      differing.includes(name),
    )) {
      const winner =
        !ownChanges.includes(name) || isLeftBehind(first)
          ? second
          : isLeftBehind(second)
            ? first
            : this.#comparison.clashes.add(
                `${where()}, format`,
                mapSides(styles, (style) => describeLine(style)),
              );
      const from = styles[winner] ?? PLAIN_LINE;
      Object.assign(merged, { [name]: from[name] }, name === "size" && { isSized: from.isSized });
    }
    if (styles[second]?.isCollapsed !== styles.base?.isCollapsed)
      merged.isCollapsed = styles[second]?.isCollapsed ?? false;
    if (WRITERS.some((side) => styles[side]?.format))
      merged.format = this.#format(
        mapSides(styles, (style, side) => style?.format ?? grids[side].defaultFormat),
        where,
      );
    if (direction === "rows" && !styles[first]?.format && merged.format === grids[first].defaultFormat)
      merged.format = undefined;
    return merged;
  }
}

function isUntouched(base: Cell, own: Cell): boolean {
  return (
    own.text === base.text &&
    own.type === base.type &&
    own.type !== "formula" &&
    own.stored?.runs === base.stored?.runs &&
    changedProperties(base.format, own.format).length === 0
  );
}

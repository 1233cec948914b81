import { cellsByEdges, type PlacedCell, writeTable } from "./table.ts";
import { Writer } from "./writer.ts";

/** In twentieths of a point. Rows that were resized apart differ by less. */
export const MIN_COLUMN_TWIPS = 120;
const MAX_TABLE_DEPTH = 64;

export interface RowLayout {
  /** The left edge of the first cell, then the right edge of each, in twips. */
  edges: number[];
  /** The cells that are the lower part of the cell above. */
  continued: Set<number>;
}

interface Level {
  content: Writer;
  cells: Writer[];
  rows: PlacedCell[][];
}

/** Builds tables for DOC and RTF, where each paragraph says only how deep in tables it lies. */
export class Story {
  /** The paragraph in hand. */
  out = new Writer();
  private readonly levels: Level[] = [];

  endParagraph(depth: number): void {
    this.levelAt(depth).content.append(this.out);
    this.out = new Writer();
  }

  endCell(depth: number): void {
    this.endParagraph(depth);
    const level = this.levelAt(depth);
    level.cells.push(level.content);
    level.content = new Writer();
  }

  endRow(depth: number, { edges, continued }: RowLayout): void {
    const level = this.levelAt(depth);
    const cells = level.cells.map((content, at) => {
      const left = edges[at] ?? edges.at(-1) ?? 0;
      return { content, left, right: edges[at + 1] ?? left, continues: continued.has(at) };
    });
    level.rows.push(cells);
    level.cells = [];
  }

  finish(): Writer {
    this.endParagraph(0);
    return this.levelAt(0).content;
  }

  /** Ends the tables that lie deeper. */
  private levelAt(wanted: number): Level {
    const depth = Math.min(Math.max(wanted, 0), MAX_TABLE_DEPTH);
    const { levels } = this;
    while (levels.length <= depth) levels.push({ content: new Writer(), cells: [], rows: [] });
    while (levels.length > depth + 1) {
      const { content, cells, rows } = levels.pop() as Level;
      const outer = (levels.at(-1) as Level).content;
      writeTable(outer, cellsByEdges(rows, MIN_COLUMN_TWIPS));
      for (const unfinished of [...cells, content]) outer.append(unfinished);
    }
    return levels[depth] as Level;
  }
}

import { oneLine, tableRow } from "../text.ts";
import { Writer } from "./writer.ts";

/** A cell with more lines than this holds a whole passage, and its table only lays out the page. */
const MAX_CELL_LINES = 24;
/** HTML's own limit. */
const MAX_COLUMN_SPAN = 1000;
const MAX_REPEATED_LENGTH = 200;
const AMOUNT = /^[^\p{L}]*\d[^\p{L}]*$/u;

export interface Cell {
  content: Writer;
  columns?: number;
  /** The rows below have no cell of their own in its place. */
  rows?: number;
  /** It is the lower part of the cell above. */
  continues?: boolean;
}

/** Writes each row as a line in which every cell keeps its column. */
export function writeTable(out: Writer, rows: Cell[][]): void {
  out.endParagraph();
  const above: { text: string; columns: number; lastRow: number }[] = [];
  for (const [row, cells] of rows.entries()) {
    const texts: string[] = [];
    const place = (text: string, columns: number) => {
      texts.push(text);
      for (let covered = 1; covered < columns; covered++) texts.push("");
    };
    const placeSpanning = () => {
      for (let cell = above[texts.length]; cell && cell.lastRow >= row; cell = above[texts.length])
        place(repeated(cell.text, texts.length), cell.columns);
    };
    for (const { content, continues, ...span } of cells) {
      placeSpanning();
      const columns = Math.min(span.columns || 1, MAX_COLUMN_SPAN);
      const text = content.ownLines().join(" ");
      if (continues && !text) place(repeated(above[texts.length]?.text ?? "", texts.length), columns);
      else {
        above[texts.length] = {
          text: isPassage(content) ? "" : text,
          columns,
          lastRow: row + (span.rows || 1) - 1,
        };
        place(text, columns);
      }
    }
    while (texts.length < above.length) {
      placeSpanning();
      texts.push("");
    }
    writeRow(out, cells, texts);
  }
}

function writeRow(out: Writer, cells: Cell[], texts: string[]): void {
  const contents = cells.map((cell) => cell.content);
  if (texts.length === 1 || contents.some(isPassage)) {
    if (contents.length === 0) out.append(Writer.of(texts[0] ?? ""));
    for (const content of contents) out.append(content);
    return;
  }
  if (contents.some((content) => content.ownLines().length > 0)) out.lines.push({ text: tableRow(texts) });
  for (const content of contents)
    for (const text of content.asideLines()) out.lines.push({ text, isAside: true });
  out.hasTable ||= texts.filter(Boolean).length > 1;
}

function isPassage(content: Writer): boolean {
  return content.hasTable || content.ownLines().join("\n").split("\n").length > MAX_CELL_LINES;
}

/** What a merged cell says in its lower rows. An amount is marked, lest it be added up twice. */
export function repeated(text: string, column: number): string {
  if (column > 0 && AMOUNT.test(text)) return `${text} (merged)`;
  const line = oneLine(text);
  return line.length > MAX_REPEATED_LENGTH ? `${line.slice(0, MAX_REPEATED_LENGTH).toWellFormed()}…` : line;
}

export interface PlacedCell extends Cell {
  left: number;
  right: number;
}

/** Finds the columns of a table that stores only its cells' edges. Edges within `tolerance` count as one. */
export function cellsByEdges(rows: PlacedCell[][], tolerance: number): Cell[][] {
  const edges = [...new Set(rows.flat().flatMap(({ left, right }) => [left, right]))].sort((a, b) => a - b);
  const columnAt = new Map<number, number>();
  let column = 0;
  for (const [index, edge] of edges.entries()) {
    if (edge - (edges[index - 1] ?? edge) > tolerance) column++;
    columnAt.set(edge, column);
  }
  return rows.map((cells) => {
    const skipped = columnAt.get(cells[0]?.left ?? 0) ?? 0;
    const spanned = cells.map((cell) => ({
      ...cell,
      columns: (columnAt.get(cell.right) ?? 0) - (columnAt.get(cell.left) ?? 0),
    }));
    return skipped > 0 ? [{ content: new Writer(), columns: skipped }, ...spanned] : spanned;
  });
}

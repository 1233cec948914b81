import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { markHidden } from "../../prose/marks.ts";
import { repeated } from "../../prose/table.ts";
import { joinLines, oneLine, tableRow } from "../../text.ts";

export interface Place {
  row: number;
  column: number;
}

export const MAX_COLUMNS = 16_384;

/** A sheet of any format, as text. Rows and columns count from 0. */
export class Sheet {
  isHidden = false;
  /** Sparse. */
  readonly rows: string[][] = [];
  readonly hiddenRows = new Set<number>();
  readonly hiddenColumns = new Set<number>();
  /** What follows the rows: drawings, headers and footers. */
  readonly after: string[] = [];
  private readonly notes = new Map<number, string[]>();
  private readonly boxes: (Place & { text: string })[] = [];
  private readonly merges: { row: number; column: number; lastRow: number }[] = [];

  constructor(readonly name: string) {}

  /** Adds a line after a row, such as a comment on one of its cells. */
  note(row: number, text: string): void {
    if (text.trim()) getOrInsert(this.notes, row, () => []).push(text.trim());
  }

  /** A tick box without a caption is labelled by the cells beside it, so it goes into the cell that it lies on. */
  control(place: Place | undefined, text: string): void {
    if (!place) this.after.push(text.trim());
    else if (text.trim().length !== 1) this.note(place.row, text);
    else this.boxes.push({ ...place, text: text.trim() });
  }

  /** A cell that reaches down is repeated in each row that has other cells. */
  merge(row: number, column: number, lastRow: number): void {
    if (lastRow > row) this.merges.push({ row, column, lastRow });
  }

  text(): string {
    const { rows } = this;
    for (const { row, column, lastRow } of this.merges) {
      const text = rows[row]?.[column];
      for (let below = row + 1; text && below <= lastRow && below < rows.length; below++) {
        const cells = rows[below];
        if (cells?.some(Boolean) && !cells[column])
          rows[below] = Object.assign([...cells], { [column]: repeated(text, column) });
      }
    }
    for (const { row, column, text } of this.boxes) {
      const at = Math.min(column, MAX_COLUMNS);
      rows[row] = Object.assign(rows[row] ?? [], { [at]: `${text} ${rows[row]?.[at] ?? ""}` });
    }
    const numbers = [...new Set([...Object.keys(rows).map(Number), ...this.notes.keys()])].sort(
      (a, b) => a - b,
    );
    const lines = numbers.flatMap((row) => [this.rowText(row), ...(this.notes.get(row) ?? [])]);
    return joinLines([oneLine(this.name), this.isHidden ? "[hidden sheet]" : "", ...lines, ...this.after]);
  }

  private rowText(row: number): string {
    const cells = Array.from(this.rows[row] ?? [], (cell = "", column) =>
      this.hiddenColumns.has(column) ? markHidden(oneLine(cell)) : cell,
    );
    const text = tableRow(cells);
    return text && this.hiddenRows.has(row) ? `[hidden row] ${text}` : text;
  }
}

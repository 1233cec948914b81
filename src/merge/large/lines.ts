import { utf16Of } from "../../model/encoding.ts";

/** A range of bytes. `end` is not in it. */
export interface Range {
  start: number;
  end: number;
}

const CHUNK_BYTES = 1024 ** 2;

/** The lines of a text that is too long to split. Every place is an offset in its bytes. */
export class Lines {
  /** The bytes in a character of `text`. */
  readonly unit: number;
  private readonly mark: Buffer | number;

  private constructor(
    readonly bytes: Buffer,
    readonly wide: ReturnType<typeof utf16Of>,
    /** LF, or CR where the text has no LF. */
    readonly ending: string,
  ) {
    this.unit = wide ? 2 : 1;
    const code = ending.charCodeAt(0);
    this.mark = wide ? Buffer.from(wide === "utf-16le" ? [code, 0] : [0, code]) : code;
  }

  static of(bytes: Buffer, ending?: string): Lines {
    const lines = new Lines(bytes, utf16Of(bytes), ending ?? "\n");
    return !ending && lines.nextMark(0) < 0 && bytes.includes("\r")
      ? new Lines(bytes, lines.wide, "\r")
      : lines;
  }

  get size(): number {
    return this.bytes.length;
  }

  /** Other bytes, read in the same way. */
  like(bytes: Buffer): Lines {
    return new Lines(bytes, this.wide, this.ending);
  }

  /** Whether another version has the same kind of characters and line endings. */
  isLike(bytes: Buffer): boolean {
    const other = Lines.of(bytes);
    return bytes.length === 0 || (other.wide === this.wide && other.ending === this.ending);
  }

  /** A character for each unit, so that any encoding survives and offsets carry over. */
  text(start = 0, end = this.size): string {
    if (this.wide !== "utf-16be") return this.bytes.toString(this.wide ? "utf16le" : "latin1", start, end);
    return Buffer.from(this.bytes.subarray(start, end - (end % 2)))
      .swap16()
      .toString("utf16le");
  }

  /** The start of the line that `at` is in. */
  startOf(at: number): number {
    for (let from = at - this.unit; from >= 0; from--) {
      from = this.bytes.lastIndexOf(this.mark, from);
      if (from >= 0 && from % this.unit === 0) return from + this.unit;
    }
    return 0;
  }

  /** The start of the line after the one that `at` is in. */
  endOf(at: number): number {
    const mark = this.nextMark(at - (at % this.unit));
    return mark < 0 ? this.size : mark + this.unit;
  }

  /** `at` if a line starts there, and otherwise the start of the next. */
  startFrom(at: number): number {
    return at === 0 ? 0 : this.endOf(at - 1);
  }

  /** The start of the line that is `count` lines further on, or further back. */
  skip(at: number, count: number): number {
    let place = at;
    for (let left = count; left > 0 && place < this.size; left--) place = this.endOf(place);
    for (let left = count; left < 0 && place > 0; left++) place = this.startOf(place - this.unit);
    return place;
  }

  /** How many lines start in a range. */
  count(range: Range): number {
    let count = 0;
    for (let at = range.start; at < range.end; at = this.endOf(at)) count++;
    return count;
  }

  /** Visits each line of a range, with its ending. */
  each(range: Range, visit: (line: string, start: number) => void): void {
    for (const { start, end } of this.chunks(range)) {
      const text = this.text(start, end);
      for (let at = 0, next = 0; at < text.length; at = next) {
        next = text.indexOf(this.ending, at) + 1 || text.length;
        visit(text.slice(at, next), start + at * this.unit);
      }
    }
  }

  /** A range in pieces of whole lines. */
  *chunks(range: Range): Generator<Range> {
    for (let start = range.start, end = 0; start < range.end; start = end) {
      end = Math.min(this.endOf(start + CHUNK_BYTES), range.end);
      yield { start, end };
    }
  }

  private nextMark(from: number): number {
    let at = this.bytes.indexOf(this.mark, from);
    while (at > 0 && at % this.unit !== 0) at = this.bytes.indexOf(this.mark, at + 1);
    return at;
  }
}

export const lengthOf = ({ start, end }: Range) => end - start;
export const totalOf = (ranges: Range[]) => ranges.reduce((total, range) => total + lengthOf(range), 0);

import { bisect } from "../../collections/bisect.ts";
import { Unreadable } from "../driver.ts";
import { formatOf } from "../formats.ts";
import type { Lines, Range } from "./lines.ts";

const ROW = /[^\r\n]/;

/** The records of a long text: its lines, or a table's rows, whose cells may hold line breaks. */
export class Records {
  /** `spans` are the records of several lines, in order. */
  private constructor(
    readonly lines: Lines,
    private readonly spans: Range[],
    /** Matches a line that the format's driver reads as a node. */
    private readonly filled = /[^ \t\r\n]/,
  ) {}

  static byLine(lines: Lines): Records {
    return new Records(lines, []);
  }

  /** Undefined for a table that does not parse. */
  static async of(path: string, lines: Lines): Promise<Records | undefined> {
    if (formatOf(path) !== "table") return Records.byLine(lines);
    if (!lines.bytes.includes('"')) return new Records(lines, [], ROW);
    const { rowsOfSeveralLines } = await import("../drivers/csv.ts");
    const skipped = /^(\ufeff|\xef\xbb\xbf)?/.exec(lines.text(0, 4))?.[0].length ?? 0;
    const text = lines.text(skipped * lines.unit);
    try {
      const edges = rowsOfSeveralLines(lines.ending === "\r" ? text.replaceAll("\r", "\n") : text, path);
      const offsetOf = (index: number) => ((edges[index] as number) + skipped) * lines.unit;
      const spans = Array.from({ length: edges.length / 2 }, (_, at) => ({
        start: lines.startOf(offsetOf(2 * at)),
        end: lines.endOf(offsetOf(2 * at + 1)),
      }));
      return new Records(lines, spans, ROW);
    } catch (error) {
      if (error instanceof Unreadable) return undefined;
      throw error;
    }
  }

  /** The record that the byte `at` is in. */
  around(at: number): Range {
    const span = this.spans[bisect(this.spans.length, (index) => (this.spans[index] as Range).end <= at)];
    return span && span.start <= at ? span : { start: this.lines.startOf(at), end: this.lines.endOf(at) };
  }

  /** The start of the record that is `count` records further on, or further back. Empty lines do not count. */
  skip(at: number, count: number, { start, end }: Range): number {
    let place = at;
    for (let left = Math.abs(count); left > 0 && (count > 0 ? place < end : place > start); ) {
      const record = this.around(count > 0 ? place : place - this.lines.unit);
      place = count > 0 ? record.end : record.start;
      if (this.filled.test(this.lines.text(record.start, record.end))) left--;
    }
    return place;
  }

  count(range: Range): number {
    let count = 0;
    this.each(range, () => void count++);
    return count;
  }

  /** Visits the first line of each record in a range that starts with one. */
  each(range: Range, visit: (line: string, start: number) => void): void {
    let next = bisect(this.spans.length, (index) => (this.spans[index] as Range).end <= range.start);
    this.lines.each(range, (line, start) => {
      if (start >= (this.spans[next]?.end ?? Infinity)) next++;
      if (start <= (this.spans[next]?.start ?? Infinity) && this.filled.test(line)) visit(line, start);
    });
  }
}

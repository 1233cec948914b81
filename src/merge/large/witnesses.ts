import { isAscii, isUtf8 } from "node:buffer";
import type { Lines, Range } from "./lines.ts";
import type { Records } from "./records.ts";

type Trait = (lines: Lines, range: Range) => boolean;

/** More than the engine lets an id repeat before it looks for another key. */
const MAX_COPIES = 256;
/** Tells a line that occurs once from one that repeats. */
const COPIES_OF_EACH = 2;

const bytesOf = ({ bytes }: Lines, { start, end }: Range) => bytes.subarray(start, end);
const matches = (pattern: RegExp) => (lines: Lines, range: Range) =>
  pattern.test(lines.text(range.start, range.end));
const hasCr: Trait = (lines, range) => bytesOf(lines, range).includes(13);

/** What decides a file's encoding and its line endings. */
const TRAITS: Trait[] = [
  (lines, range) => !lines.wide && !isAscii(bytesOf(lines, range)),
  (lines, range) => !lines.wide && !isUtf8(bytesOf(lines, range)),
  (lines, range) => (lines.wide ? matches(/\0/)(lines, range) : bytesOf(lines, range).includes(0)),
  (lines, range) => hasCr(lines, range) && matches(/\r\n/)(lines, range),
  (lines, range) => hasCr(lines, range) && matches(/\r(?!\n)/)(lines, range),
  matches(/(?<!\r)\n/),
];

/**
 * Picks the records that must stand for lines which are left out, so that the engine judges as it would with all of
 * them: copies of the lines that it sees, one record with each trait, and those that it would sample.
 */
export class Witnesses {
  private readonly traits = new Set(TRAITS);
  private readonly copies = new Map<string, number>();
  private copiesInAll = 0;

  /** `seen` are the lines that the engine gets in any case. Without them, only traits are looked for. */
  constructor(
    private readonly seen: ReadonlySet<string> | undefined,
    /** Where the sampled records start. */
    private readonly sampled?: ReadonlySet<number>,
  ) {}

  /** Each call goes on from what the earlier ones found. */
  in(records: Records, range: Range): Range[] {
    const { seen } = this;
    const starts = new Set(this.withTraits(records, range));
    if (seen)
      records.each(range, (line, start) => {
        if ((seen.has(line) && this.takesCopy(line)) || this.sampled?.has(start)) starts.add(start);
      });
    return [...starts].sort((a, b) => a - b).map((start) => records.around(start));
  }

  private takesCopy(line: string): boolean {
    const count = this.copies.get(line) ?? 0;
    if (count >= COPIES_OF_EACH && this.copiesInAll >= MAX_COPIES) return false;
    this.copies.set(line, count + 1);
    this.copiesInAll++;
    return true;
  }

  private *withTraits(records: Records, range: Range): Generator<number> {
    const { lines } = records;
    for (const chunk of lines.chunks(range)) {
      for (const trait of this.traits) {
        if (!trait(lines, chunk)) continue;
        let { start } = chunk;
        while (start < chunk.end && !trait(lines, { start, end: lines.endOf(start) }))
          start = lines.endOf(start);
        this.traits.delete(trait);
        yield records.around(start).start;
      }
    }
  }
}

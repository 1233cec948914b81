import { Cursor } from "./cursor.ts";

/** The record types of [MS-XLS] that SheetJS skips or drops. */
export const TYPE = {
  formula: 0x06,
  end: 0x0a,
  header: 0x14,
  footer: 0x15,
  font: 0x31,
  continuation: 0x3c,
  object: 0x5d,
  columns: 0x7d,
  sheet: 0x85,
  shortNumbers: 0xbd,
  format: 0xe0,
  drawingGroup: 0xeb,
  drawing: 0xec,
  sharedStrings: 0xfc,
  sharedCell: 0xfd,
  objectText: 0x1b6,
  number: 0x203,
  label: 0x204,
  row: 0x208,
  shortNumber: 0x27e,
  begin: 0x809,
  chartText: 0x100d,
  chartData: 0x1065,
};

export interface ExcelRecord {
  type: number;
  body: Buffer;
  /** A record holds 8 KiB at most, and these hold the rest. */
  continued: Buffer[];
  isInChart: boolean;
}

/** The workbook's own records, and each sheet's. */
export function substreams(stream: Buffer) {
  const globals = substreamAt(stream, 0);
  const starts = globals.flatMap(({ type, body }) => (type === TYPE.sheet ? body.readUInt32LE() : []));
  return {
    globals,
    sheets: starts.map((start, index) => (starts.indexOf(start) < index ? [] : substreamAt(stream, start))),
  };
}

export function substreamAt(stream: Buffer, start: number): ExcelRecord[] {
  const records: ExcelRecord[] = [];
  let depth = 0;
  for (let at = start; at + 4 <= stream.length; ) {
    const type = stream.readUInt16LE(at);
    const body = stream.subarray(at + 4, at + 4 + stream.readUInt16LE(at + 2));
    at += 4 + body.length;
    if (type === TYPE.begin) depth++;
    if (depth === 0 || (type === TYPE.end && --depth === 0)) break;
    if (type === TYPE.continuation) records.at(-1)?.continued.push(body);
    else records.push({ type, body, continued: [], isInChart: depth > 1 });
  }
  return records;
}

/** A byte says whether the characters after it take one byte or two. */
export function unicodeString(body: Buffer, at: number, length: number): string {
  const isWide = (body[at] ?? 0) & 1;
  return body.toString(isWide ? "utf16le" : "latin1", at + 1, at + 1 + length * (isWide ? 2 : 1));
}

/** Reads a record with its continuations. */
export class ContinuedCursor extends Cursor {
  /** Where each continuation starts, the first one last. */
  private readonly breaks: number[] = [];

  constructor({ body, continued }: ExcelRecord, at: number) {
    super(Buffer.concat([body, ...continued]), at);
    let end = this.source.length;
    for (const { length } of continued.toReversed()) {
      end -= length;
      this.breaks.push(end);
    }
  }

  /** A text that runs on into a continuation says again how wide its characters are. */
  characters(length: number, startsWide: boolean): string {
    const { breaks } = this;
    let [text, isWide] = ["", startsWide];
    while (text.length < length && !this.isDone) {
      while ((breaks.at(-1) ?? Infinity) < this.at) breaks.pop();
      if (breaks.at(-1) === this.at) isWide = (this.uint8() & 1) === 1;
      const end = breaks.findLast((start) => start >= this.at) ?? this.source.length;
      const bytes = this.bytes(Math.min((length - text.length) * (isWide ? 2 : 1), end - this.at));
      text += bytes.toString(isWide ? "utf16le" : "latin1");
    }
    return text;
  }
}

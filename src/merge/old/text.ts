import { isUtf8 } from "node:buffer";
import { isBinary } from "../../model/content.ts";
import { parsePointer } from "../../model/pointer.ts";
import { type Budget, fileBudget } from "../budget.ts";

/** Text with one character for each byte, so that any encoding survives. */
export interface Text {
  /** The UTF-8 byte order mark, or nothing. */
  bom: string;
  /** Without their endings. */
  lines: string[];
  /** One for each line. A last line without an ending borrows `ending`. */
  endings: string[];
  /** The first line's ending, if it has one. */
  ending?: string;
  /** Whether other lines end in another way. */
  mixed: boolean;
  /** Whether the last line lacks its ending. */
  unfinished: boolean;
}

const BOM = "\xef\xbb\xbf";
const STEPS_PER_LINE = 20;

/** Whether the bytes have lines that mean something: neither a binary nor the pointer to a large file. */
export function isText(bytes: Buffer): boolean {
  return !isBinary(bytes) && !parsePointer(bytes);
}

export function bomOf(bytes: Buffer): string {
  return bytes.toString("latin1", 0, BOM.length) === BOM ? BOM : "";
}

/** For checking a format. Other encodings are read byte by byte, which keeps different keys different. */
export function decode(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1", bomOf(bytes).length);
}

/** Splits at LF and CRLF, or at CR in a file that has neither. */
export function splitLines(bytes: Buffer, budget: Budget = fileBudget()): Text {
  budget.spend(bytes.length / 4);
  const bom = bomOf(bytes);
  const text = bytes.toString("latin1", bom.length);
  const mark = text.includes("\n") ? "\n" : "\r";
  const lines: string[] = [];
  const endings: string[] = [];
  let start = 0;
  for (let end = text.indexOf(mark); end >= 0; end = text.indexOf(mark, start)) {
    budget.spend(STEPS_PER_LINE);
    const crlf = end > start && text[end - 1] === "\r";
    lines.push(text.slice(start, crlf ? end - 1 : end));
    endings.push(crlf ? "\r\n" : mark);
    start = end + 1;
  }
  const ending = endings[0];
  const mixed = endings.some((other) => other !== ending);
  const unfinished = start < text.length;
  if (unfinished) {
    lines.push(text.slice(start));
    endings.push(ending ?? "\n");
  }
  return { bom, lines, endings, ending, mixed, unfinished };
}

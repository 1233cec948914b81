import { isBinary } from "../../model/content.ts";
import { parsePointer } from "../../model/pointer.ts";
import { type Budget, fileBudget } from "../budget.ts";

const STEPS_PER_LINE = 20;

/** Whether the bytes have lines that mean something: neither a binary nor the pointer to a large file. */
export function isText(bytes: Buffer): boolean {
  return !isBinary(bytes) && !parsePointer(bytes);
}

/**
 * The lines without their endings or a byte order mark, with a character for each byte, so that any encoding survives.
 * They end at LF and CRLF, or at CR in a file that has neither.
 */
export function splitLines(bytes: Buffer, budget: Budget = fileBudget()): string[] {
  budget.spend(bytes.length / 4);
  const text = bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const mark = text.includes("\n") ? "\n" : "\r";
  const lines: string[] = [];
  let start = 0;
  for (let end = text.indexOf(mark); end >= 0; end = text.indexOf(mark, start)) {
    budget.spend(STEPS_PER_LINE);
    lines.push(text.slice(start, end > start && text[end - 1] === "\r" ? end - 1 : end));
    start = end + 1;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

import { shortened } from "../model/clashes.ts";
import { clipped } from "../model/describe.ts";
import type { Clash } from "../model/errors.ts";

/** Agents' harnesses cut a tool's result at 10,000 characters. The main content gets this much, and other fields the rest. */
export const CONTENT_CHARS = 7000;
const LIST_CHARS = 700;
const WHERE_CHARS = 200;

/** The first items that fit as JSON. There is always one, so that paging moves on. */
export function takeFitting<T>(items: T[], room = CONTENT_CHARS): T[] {
  let used = 0;
  const end = items.findIndex((item, index) => {
    used += JSON.stringify(item).length + 1;
    return used > room && index > 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** A field for a result: `{ NAME: items }`, with `NAMECount` if the list had to be cut, or nothing if it is empty. */
export function boundedList(
  name: string,
  items: unknown[] = [],
  count = items.length,
  room = LIST_CHARS,
): object {
  const shown = takeFitting(items, room);
  return { ...(count > 0 && { [name]: shown }), ...(shown.length < count && { [`${name}Count`]: count }) };
}

/** A clash with its texts cut to where they differ, so that it fits as JSON whatever their characters. */
export function shortenClash(clash: Clash, room: number): Clash {
  const cutTo = (chars: number) =>
    shortened({ ...clash, where: clipped(clash.where, WHERE_CHARS) }, Math.floor(chars));
  const usual = cutTo(room / 5);
  return JSON.stringify(usual).length <= room ? usual : cutTo(room / 30);
}

export interface TextPosition {
  line: number;
  column?: number;
}

export interface Slice {
  text: string;
  /** Where the rest begins. */
  next?: TextPosition;
}

/**
 * The exact text from a position on, or nothing if it ends before that. It stops at the end of a line,
 * unless the first alone is too long, and reads no further than it must.
 */
export async function sliceOf(
  chunks: AsyncIterable<string> | Iterable<string>,
  { line = 1, column = 1, lines = Infinity }: Partial<TextPosition> & { lines?: number },
): Promise<Slice | undefined> {
  let [linesToSkip, charsToSkip, held] = [line - 1, column - 1, ""];
  for await (const chunk of chunks) {
    let start = 0;
    for (; linesToSkip > 0; linesToSkip--) {
      start = chunk.indexOf("\n", start) + 1;
      if (start === 0) break;
    }
    if (linesToSkip > 0) continue;
    const passed = chunk.slice(start, start + charsToSkip);
    if (passed.includes("\n")) return undefined;
    charsToSkip -= passed.length;
    held += chunk.slice(start + passed.length);
    if (held.length > CONTENT_CHARS) break;
  }
  if (held === "") return line === 1 && column === 1 ? { text: "" } : undefined;

  const all = held.slice(0, CONTENT_CHARS + 1).split(/(?<=\n)/, Math.min(lines, CONTENT_CHARS));
  if (JSON.stringify(all[0]).length > CONTENT_CHARS) {
    // Measured in pieces, since one character can become six in JSON.
    const text = takeFitting(all[0]?.match(/.{1,200}/gsu) ?? []).join("");
    return { text, next: { line, column: column + text.length } };
  }
  const taken = takeFitting(all);
  const text = taken.join("");
  return { text, next: text.length < held.length ? { line: line + taken.length } : undefined };
}

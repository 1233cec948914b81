import { shortened } from "../model/clashes.ts";
import { clipped } from "../model/describe.ts";
import type { Clash } from "../model/errors.ts";

/** Harnesses cut a result at 10,000 characters. This much is for its content, and the rest for what surrounds that. */
export const CONTENT_CHARS = 7000;
const ASIDE_CHARS = 700;
const WHERE_CHARS = 200;

/** The first items that fit as JSON. There is always one, so that paging moves on. */
export function fitting<T>(items: T[], room = CONTENT_CHARS): T[] {
  let used = 0;
  const end = items.findIndex((item, index) => {
    used += JSON.stringify(item).length + 1;
    return used > room && index > 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** A list beside the content: nothing if it is empty, and with its whole length if it is cut. */
export function aside(name: string, items: unknown[] = [], count = items.length, room = ASIDE_CHARS): object {
  const shown = fitting(items, room);
  return { ...(count > 0 && { [name]: shown }), ...(shown.length < count && { [`${name}Count`]: count }) };
}

/** A clash with its texts cut to where they differ, so that it fits as JSON whatever their characters. */
export function briefly(clash: Clash, room: number): Clash {
  const cutTo = (chars: number) =>
    shortened({ ...clash, where: clipped(clash.where, WHERE_CHARS) }, Math.floor(chars));
  const usual = cutTo(room / 5);
  return JSON.stringify(usual).length <= room ? usual : cutTo(room / 30);
}

export interface Position {
  line: number;
  column?: number;
}

export interface Slice {
  text: string;
  /** Where the rest begins. */
  next?: Position;
}

/**
 * The exact text from a position on, or nothing if it ends before that. It stops at the end of a line,
 * unless the first alone is too long, and reads no further than it must.
 */
export async function sliceOf(
  chunks: AsyncIterable<string> | Iterable<string>,
  { line = 1, column = 1, lines = Infinity }: Partial<Position> & { lines?: number },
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
    // Pieces of whole characters, since an escape takes up to six places.
    const text = fitting(all[0]?.match(/.{1,200}/gsu) ?? []).join("");
    return { text, next: { line, column: column + text.length } };
  }
  const taken = fitting(all);
  const text = taken.join("");
  return { text, next: text.length < held.length ? { line: line + taken.length } : undefined };
}

/** Harnesses cut a result at 10,000 characters. This much is for its content, and the rest for what surrounds that. */
export const CONTENT_CHARS = 7000;
const ASIDE_CHARS = 700;
const VERSION_CHARS = 600;
const LEAD_CHARS = 80;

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

/** Versions of one text. Long ones are cut to the part where they begin to differ, with "…" for what is left out. */
export function whereTheyDiffer<Sides extends Record<string, string | null>>(sides: Sides): Sides {
  const texts = Object.values(sides).filter((text) => text !== null);
  if (texts.every((text) => JSON.stringify(text).length <= VERSION_CHARS)) return sides;
  const [first = ""] = texts;
  let same = 0;
  while (texts.length > 1 && same < first.length && texts.every((text) => text[same] === first[same])) same++;
  const from = Math.max(0, same - LEAD_CHARS);
  const cut = (text: string) => {
    const rest = text.slice(from, from + VERSION_CHARS);
    const shown = fitting(rest.match(/.{1,50}/gsu) ?? [], VERSION_CHARS).join("");
    return `${from > 0 ? "…" : ""}${shown.toWellFormed()}${from + shown.length < text.length ? "…" : ""}`;
  };
  return Object.fromEntries(Object.entries(sides).map(([side, text]) => [side, text && cut(text)])) as Sides;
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

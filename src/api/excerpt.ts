import { CairnError } from "../model/errors.ts";
import type { Excerpt, ExcerptQuery } from "../model/schemas/excerpt.ts";

const DEFAULT_CHARACTERS = 20_000;
const MARKER = /^\[(?:page|slide|sheet) (\d{1,9})\]$/;

/** A text on its way in, in UTF-8. */
export interface TextSource {
  path: string;
  /** Whether it has marker lines. */
  paged: boolean;
  chunks: AsyncIterable<Uint8Array>;
}

/** The page that a marker line starts. */
export function pageStartedBy(line: string): number | undefined {
  return Number(MARKER.exec(line)?.[1]) || undefined;
}

/** Whole lines within a range of pages and lines. Reads no further than it must, and cuts a line that alone is too long. */
export async function excerptOf({ path, paged, chunks }: TextSource, query: ExcerptQuery): Promise<Excerpt> {
  const {
    page,
    lastPage = page,
    line = 1,
    lastLine = Infinity,
    column = 1,
    characters = DEFAULT_CHARACTERS,
  } = query;
  const isOnPages = (current = 0) =>
    lastPage === undefined || (current >= (page ?? 1) && current <= lastPage);
  let excerpt: Excerpt | undefined;
  let number = 0;
  let currentPage: number | undefined;
  for await (const batch of linesOf(chunks, column + characters)) {
    for (const text of batch) {
      if (paged) currentPage = pageStartedBy(text) ?? currentPage;
      if (++number < line || number > lastLine || !isOnPages(currentPage)) {
        if (excerpt) return excerpt;
      } else if (!excerpt)
        excerpt = { path, page: currentPage, line: number, ...partOf(text, column, characters) };
      else if (excerpt.nextColumn || excerpt.text.length + text.length >= characters)
        return { ...excerpt, next: number };
      else excerpt.text += `\n${text}`;
    }
  }
  if (excerpt || (lastPage === undefined && line === 1)) return excerpt ?? { path, line, text: "" };
  const place = [lastPage && `page ${page ?? 1}`, (line > 1 || lastLine < Infinity) && `line ${line}`];
  throw new CairnError("not-found", `${JSON.stringify(path)} has no ${place.filter(Boolean).join(", ")}.`, {
    hint: `It has ${counted(number, "line")} and ${counted(currentPage, "page")}. Lines are counted over the whole text.`,
  });
}

const counted = (amount: number | undefined, noun: string) =>
  `${amount || "no"} ${noun}${amount === 1 ? "" : "s"}`;

function partOf(line: string, column: number, characters: number): Pick<Excerpt, "text" | "nextColumn"> {
  const rest = line.slice(column - 1);
  if (rest.length <= characters) return { text: rest };
  const kept = rest.slice(0, Math.max(characters - 1, 2)).replace(/[\ud800-\udbff]$/, "");
  return { text: `${kept}…`, nextColumn: column + kept.length };
}

/** Of each line, only the first `maxLength` characters are sure to be there. */
async function* linesOf(chunks: AsyncIterable<Uint8Array>, maxLength: number): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  const withoutReturn = (line: string) => line.replace(/\r$/, "");
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = unfinished.length > maxLength ? unfinished : unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines.map(withoutReturn);
  }
  if (unfinished) yield [withoutReturn(unfinished)];
}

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

/** Whole lines from a page or a line onwards. Reads no further than it must, and cuts a line that alone is too long. */
export async function excerptOf(
  { path, paged, chunks }: TextSource,
  { page, line = 1, characters = DEFAULT_CHARACTERS }: ExcerptQuery,
): Promise<Excerpt> {
  let excerpt: Excerpt | undefined;
  let number = 0;
  let currentPage: number | undefined;
  for await (const batch of linesOf(chunks, characters)) {
    for (const text of batch) {
      if (paged) currentPage = pageStartedBy(text) ?? currentPage;
      if (++number < line || (page !== undefined && currentPage !== page)) {
        if (excerpt) return excerpt;
      } else if (!excerpt) excerpt = { path, page: currentPage, line: number, text };
      else if (excerpt.text.length + text.length >= characters) return { ...excerpt, next: number };
      else excerpt.text += `\n${text}`;
    }
  }
  if (excerpt || (page === undefined && line === 1)) return excerpt ?? { path, line, text: "" };
  const place = [page && `page ${page}`, line > 1 && `line ${line}`].filter(Boolean).join(", ");
  throw new CairnError("not-found", `${JSON.stringify(path)} has no ${place}.`, {
    hint: `It has ${number} lines and ${currentPage ?? "no"} pages.`,
  });
}

async function* linesOf(chunks: AsyncIterable<Uint8Array>, maxLength: number): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  const finish = (line: string) =>
    line.length > maxLength ? `${line.slice(0, maxLength - 1).toWellFormed()}…` : line.replace(/\r$/, "");
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n");
    unfinished = lines.pop()?.slice(0, maxLength + 1) ?? "";
    yield lines.map(finish);
  }
  if (unfinished) yield [finish(unfinished)];
}

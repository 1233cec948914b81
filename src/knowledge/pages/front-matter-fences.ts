// Apart from `front-matter.ts`, so that the web app can find a page's body without loading a YAML parser.

export const OPENING = /^\ufeff?---[ \t]*(\r\n?|\n)/;
export const CLOSING = /^(---|\.\.\.)[ \t]*(\r\n?|\n|$)/m;

/** The offset of the text after the front matter, which is 0 without any. */
export function bodyStartOf(text: string): number {
  const start = OPENING.exec(text)?.[0].length;
  const closing = start && CLOSING.exec(text.slice(start));
  return closing ? start + closing.index + closing[0].length : 0;
}

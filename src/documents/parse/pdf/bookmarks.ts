import { labelled, oneLine } from "../text.ts";
import { type Handle, pdfium, readString } from "./pdfium.ts";

const MAX_BOOKMARKS = 20_000;

/** Adds each bookmark to its page, unless it repeats a heading there. */
export function withBookmarks(document: Handle, pages: string[]): string[] {
  const squeezed = (text: string) => text.toLowerCase().replace(/[\s\p{P}]+/gu, "");
  const texts: string[] = [];
  const result = [...pages];
  // A set, since a damaged outline may run in a circle.
  const bookmarks = new Set<Handle>([pdfium.firstBookmark(document, 0)]);
  for (const bookmark of bookmarks) {
    if (!bookmark || bookmarks.size > MAX_BOOKMARKS) continue;
    bookmarks.add(pdfium.firstBookmark(document, bookmark)).add(pdfium.nextBookmark(document, bookmark));
    const title = oneLine(readString((out, size) => pdfium.bookmarkTitle(bookmark, out, size)));
    const index = Math.max(0, pdfium.targetPage(document, pdfium.bookmarkTarget(document, bookmark)));
    const page = pages[index];
    if (page === undefined || page.includes(title)) continue;
    texts[index] ??= squeezed(page);
    if (!texts[index].includes(squeezed(title))) result[index] += `\n${labelled("Bookmark", title)}`;
  }
  return result;
}

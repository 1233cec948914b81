import { NO_FORMAT } from "../format.ts";
import type { Block } from "../model.ts";
import { isSectionBreak } from "../section-breaks.ts";
import { wordsIn } from "./elements.ts";

const CONTENTS_CODE = /<w:instrText[^>]*>\s*TOC\b/;
const FIELD_EDGE = /w:fldCharType=["'](begin|end)/g;

/** Gathers the paragraphs of each table of contents into one block, since every program writes them in its own way. */
export function groupContents(blocks: Block[]): Block[] {
  const grouped: Block[] = [];
  for (let at = 0, from = 0; at < blocks.length; ) {
    const first = blocks[at] as Block;
    const begins = at >= from && first.type !== "table" && CONTENTS_CODE.test(first.element.source);
    const end = begins ? endOfContents(blocks, at) : undefined;
    // Looking on from each of many fields that never end would take too long.
    if (begins && !end) from = blocks.length;
    const { origin, element } = first;
    const inside = blocks.slice(at, end ?? at);
    grouped.push(
      end
        ? {
            type: "contents",
            origin,
            element,
            format: NO_FORMAT,
            blocks: inside,
            runs: [],
            isUnchanged: true,
          }
        : first,
    );
    at = end ?? at + 1;
  }
  return grouped;
}

/** Undefined if its field ends in a paragraph of other text, or nowhere. */
function endOfContents(blocks: Block[], start: number): number | undefined {
  let [end, open] = [start + 1, opensFields(blocks[start] as Block)];
  while (open > 0 && end < blocks.length) open += opensFields(blocks[end++] as Block);
  const [last, next] = [blocks[end - 1] as Block, blocks[end]];
  if (open !== 0) return undefined;
  if (!wordsIn(last.element)) return end;
  if (end > start + 1 && !isEntry(last)) return undefined;
  // LibreOffice moves the end of the field out of the empty paragraph that it was in.
  return next?.type === "paragraph" && next.runs.length === 0 && !isSectionBreak(next) ? end + 1 : end;
}

function opensFields({ element }: Block): number {
  let count = 0;
  for (const [, edge] of element.source.matchAll(FIELD_EDGE)) count += edge === "begin" ? 1 : -1;
  return count;
}

function isEntry({ element }: Block): boolean {
  return /_Toc/.test(element.source) && !element.source.includes("<w:bookmarkStart");
}

/** Its lines without their page numbers, which programs work out again. */
export function entriesOf({ blocks }: Block): string {
  return blocks
    .flatMap(({ element }) => (element.name === "w:p" ? element : element.descendants("w:p")))
    .flatMap(
      (paragraph) =>
        wordsIn(paragraph)
          .replace(/(?<!\d)\d+$/, "")
          .trim() || [],
    )
    .join("\n");
}

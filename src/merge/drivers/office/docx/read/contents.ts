import { type Format, NO_FORMAT } from "../format.ts";
import type { Block } from "../model.ts";
import { isSectionBreak } from "../section-breaks.ts";
import { describeSetting } from "../setting-names.ts";
import { textIn } from "./elements.ts";
import { InheritedFormat } from "./inherited-format.ts";

const CONTENTS_CODE = /<w:instrText[^>]*>\s*TOC\b/;
const FIELD_EDGE = /w:fldCharType=["'](begin|end)/g;
const AUTOMATIC = /^(pPr\/(tabs|rPr)\/|rPr\/(rStyle|lang))/;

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
  if (!textIn(last.element)) return end;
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
        textIn(paragraph)
          .replace(/(?<!\d)\d+$/, "")
          .trim() || [],
    )
    .join("\n");
}

/** Which headings it lists, and how its lines are formatted, apart from what programs give every link and page number. */
export function settingsOfContents({ blocks, origin }: Block): string {
  const inherited = new InheritedFormat(origin);
  const paragraphsIn = (block: Block): Block[] =>
    block.type === "paragraph" ? [block] : block.blocks.flatMap(paragraphsIn);
  const paragraphs = blocks.flatMap(paragraphsIn);
  const code = paragraphs
    .flatMap(({ runs }) => runs)
    .find(({ object }) => object?.shown.startsWith("field TOC"));
  const switches = (code?.object?.shown ?? "").split("\\").map((one) => one.trim());
  const chosen = ({ settings }: Format) =>
    [...settings.values()]
      .filter(({ key, isUnstable }) => !isUnstable && !AUTOMATIC.test(key))
      .map(describeSetting);
  const lines = paragraphs
    .filter(({ element }) => textIn(element).trim())
    .map(({ format, element }) => {
      // LibreOffice puts the words inside the field of the page number, so they are not among the block's runs.
      const words = element.descendants("w:r").filter((run) => /\p{L}/u.test(textIn(run)));
      const context = inherited.inParagraph(element.child("w:pPr"));
      const fonts = words.map((run) => context.runFormat(run.child("w:rPr")));
      return [...new Set([format, ...fonts].flatMap(chosen))].sort();
    });
  // LibreOffice adds and drops the switches for links and for the web view.
  return JSON.stringify([switches.filter((one) => !/^[hz]$/.test(one)).sort(), lines]);
}

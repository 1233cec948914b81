import { SlideCounter } from "../../prose/lists.ts";
import type { Style } from "../../prose/marks.ts";
import { fromSymbolFont } from "../../prose/symbols.ts";
import type { Writer } from "../../prose/writer.ts";
import { Cursor } from "./cursor.ts";
import { type ArtRecord, childOf } from "./office-art.ts";
import { TYPE } from "./powerpoint-records.ts";

export interface TextResources {
  fonts: string[];
  /** Addresses by id. */
  links: Map<number | undefined, string | undefined>;
}

/** The bits that say a field is stored, and its size, in the order of the fields. */
type Layout = [bits: number, bytes: number][];
const PARAGRAPH_START: Layout = [
  [0xf, 2],
  [0x80, 2],
  [0x10, 2],
  [0x40, 2],
  [0x20, 4],
  [0x800, 2],
  [0x1000, 2],
  [0x2000, 2],
  [0x4000, 2],
  [0x100, 2],
  [0x400, 2],
  [0x8000, 2],
];
const PARAGRAPH_TABS = 0x100000;
const PARAGRAPH_END: Layout = [
  [0x10000, 2],
  [0xe0000, 2],
  [0x200000, 2],
];
const CHARACTER: Layout = [
  [0xffff, 2],
  [0x10000, 2],
  [0x200000, 2],
  [0x400000, 2],
  [0x800000, 2],
  [0x20000, 2],
  [0x40000, 4],
  [0x80000, 2],
];
const NUMBERING: Layout = [
  [0x800000, 2],
  [0x2000000, 2],
  [0x1000000, 4],
];
const LANGUAGE: Layout = [
  [0x1, 2],
  [0x2, 2],
  [0x4, 2],
  [0x40, 2],
  [0x20, 4],
];
const SCHEMES =
  `alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod romanUcPeriod alphaLcParenBoth
  alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth romanUcParenR`.split(
    /\s+/,
  );

interface CharacterRun {
  end: number;
  style: Style;
  symbolFont?: string;
  /** Which of the text's numberings applies. */
  numbering: number;
}

/** Writes the text of one shape, from its records. PowerPoint 2000 added `numbering` in a record of its own. */
export function writeText(
  records: ArtRecord[],
  numbering: Buffer | undefined,
  { fonts, links }: TextResources,
  out: Writer,
): void {
  const stored = records.find(({ type }) => type === TYPE.textChars || type === TYPE.textBytes);
  const text = stored?.body.toString(stored.type === TYPE.textChars ? "utf16le" : "latin1") ?? "";
  // A lone star stands in for a field, such as the slide's number.
  if (text === "*") return;
  const { paragraphs, runs } = readStyles(
    records.find(({ type }) => type === TYPE.textStyles)?.body,
    text.length,
    fonts,
  );
  const [numberings, counter] = [readNumberings(numbering), new SlideCounter()];
  const ranges = records.flatMap(({ type, body }, at) => {
    const address =
      type === TYPE.linkRange && links.get(childOf(records[at - 1], TYPE.actionAtom)?.body.readUInt32LE(4));
    return address ? { address, start: body.readUInt32LE(), end: body.readUInt32LE(4) } : [];
  });
  for (const { 0: line, index: start } of text.matchAll(/[^\r]+/g)) {
    const end = start + line.length;
    const { depth = 0, hasBullet = true } = paragraphs.find((paragraph) => paragraph.end > start) ?? {};
    const list = hasBullet ? numberings[runs.find((run) => run.end > start)?.numbering ?? 0] : undefined;
    out.startItem(counter.next(Math.min(depth, 8), list?.scheme, list?.start));
    const cuts = [...runs, ...ranges]
      .flatMap((range) => [range.end, "start" in range ? range.start : 0])
      .filter((cut) => cut > start && cut < end);
    let [at, linkStart] = [start, out.position()];
    for (const cut of [...new Set([...cuts, end])].sort((a, b) => a - b)) {
      const { style, symbolFont } = runs.find((run) => run.end > at) ?? {};
      if (ranges.some((range) => range.start === at)) linkStart = out.position();
      out.write(
        text
          .slice(at, cut)
          .replaceAll("\v", "\n")
          .replace(/[\uf020-\uf0ff]+/g, (symbols) => fromSymbolFont(symbols, symbolFont)),
        style,
      );
      out.link(
        ranges.find((range) => range.start < cut && Math.min(range.end, end) === cut)?.address,
        linkStart,
      );
      at = cut;
    }
    out.endItem();
  }
}

function fieldsOf(cursor: Cursor, mask: number, layout: Layout): (number | undefined)[] {
  return layout.map(([bits, bytes]) => (mask & bits ? cursor.bytes(bytes).readIntLE(0, bytes) : undefined));
}

function readStyles(stored: Buffer | undefined, length: number, fonts: string[]) {
  const cursor = new Cursor(stored ?? Buffer.alloc(0));
  const paragraphs: { end: number; depth: number; hasBullet?: boolean }[] = [];
  const runs: CharacterRun[] = [];
  try {
    for (let end = 0; end <= length && !cursor.isDone; ) {
      end += cursor.uint32();
      const [depth, mask] = [cursor.uint16(), cursor.uint32()];
      const [bullet = 0] = fieldsOf(cursor, mask, PARAGRAPH_START);
      if (mask & PARAGRAPH_TABS) cursor.bytes(4 * cursor.uint16());
      fieldsOf(cursor, mask, PARAGRAPH_END);
      paragraphs.push({ end, depth, hasBullet: mask & 1 ? (bullet & 1) === 1 : undefined });
    }
    for (let end = 0; end <= length && !cursor.isDone; ) {
      end += cursor.uint32();
      const [flags = 0, font = -1, , , symbolFont = -1, , , offset = 0] = fieldsOf(
        cursor,
        cursor.uint32(),
        CHARACTER,
      );
      const position = offset > 0 ? "raised" : offset < 0 ? "lowered" : "level";
      runs.push({
        end,
        style: { font: fonts[font], position },
        symbolFont: fonts[symbolFont],
        numbering: (flags >> 10) & 0xf,
      });
    }
  } catch {
    // Some programs end the list early, and the rest of the text is plain.
  }
  return { paragraphs, runs };
}

function readNumberings(stored: Buffer | undefined) {
  const cursor = new Cursor(stored ?? Buffer.alloc(0));
  const numberings: ({ scheme: string; start: number } | undefined)[] = [];
  while (cursor.at + 12 <= (stored?.length ?? 0)) {
    const [, isNumbered, scheme = 0x10003] = fieldsOf(cursor, cursor.uint32(), NUMBERING);
    fieldsOf(cursor, cursor.uint32(), [[0x100000, 4]]);
    fieldsOf(cursor, cursor.uint32(), LANGUAGE);
    numberings.push(
      isNumbered ? { scheme: SCHEMES[scheme & 0xffff] ?? "arabicPeriod", start: scheme >> 16 } : undefined,
    );
  }
  return numberings;
}

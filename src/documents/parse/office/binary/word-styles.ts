import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import {
  formatOfCode,
  ListCounter,
  type ListLevel,
  nextMarker,
  templateOf,
  type WordList,
} from "../../prose/lists.ts";
import type { Style } from "../../prose/marks.ts";
import { orOmit, type ReadContext } from "../../reading.ts";
import { Cursor } from "./cursor.ts";
import type { WordFile } from "./word-file.ts";
import {
  CHARACTER,
  isOn,
  numberOf,
  PARAGRAPH,
  type Properties,
  positionOf,
  readProperties,
} from "./word-properties.ts";

const PARAGRAPH_STYLE = 1;
const CHARACTER_STYLE = 2;
const FONT_NAME_AT = 39;

interface NamedStyle {
  basedOn: number;
  /** A paragraph's and a character's properties have different codes. */
  properties: Properties;
}

/** A DOC file's fonts, styles and lists. */
export class WordStyles {
  readonly fonts: string[];
  private readonly styles: (NamedStyle | undefined)[];
  private readonly chains = new Map<number | undefined, Properties[]>();
  private readonly lists: (WordList | undefined)[];

  constructor(file: WordFile, context: ReadContext) {
    this.fonts = readFonts(file.table("fonts"));
    this.styles = orOmit(context, "styles", () => readStyles(file.table("styles"))) ?? [];
    this.lists = orOmit(context, "list numbers", () => readLists(file, this.fonts)) ?? [];
  }

  ofRun(paragraph: Properties, own: Properties): Style {
    const layers = [
      ...this.chain(numberOf(paragraph, PARAGRAPH.style)),
      ...this.chain(numberOf(own, CHARACTER.style)),
      own,
    ];
    const all: Properties = new Map(layers.flatMap((layer) => [...layer]));
    return {
      hidden: isOn(layers, CHARACTER.hidden),
      struck: isOn(layers, CHARACTER.struck) || isOn(layers, CHARACTER.doublyStruck),
      position: positionOf(all),
      font: this.fonts[numberOf(all, CHARACTER.font) ?? -1],
    };
  }

  /** Counts a paragraph that is in a list, and returns its marker. */
  nextMarker(paragraph: Properties): string {
    const layers = [...this.chain(numberOf(paragraph, PARAGRAPH.style)), paragraph];
    const last = (code: number) => layers.findLast((layer) => layer.has(code))?.get(code);
    return nextMarker(
      this.lists[Math.abs(last(PARAGRAPH.list)?.readInt16LE() ?? 0) - 1],
      last(PARAGRAPH.listDepth)?.[0] ?? 0,
    );
  }

  /** The styles that a style is based on, and then itself. */
  private chain(id: number | undefined): Properties[] {
    return getOrInsert(this.chains, id, () => {
      const chain = new Set<Properties>();
      for (
        let style = this.styles[id ?? -1];
        style && !chain.has(style.properties);
        style = this.styles[style.basedOn]
      )
        chain.add(style.properties);
      return [...chain].reverse();
    });
  }
}

function readFonts(table: Buffer): string[] {
  const cursor = new Cursor(table, 4);
  const fonts: string[] = [];
  while (!cursor.isDone) {
    const length = cursor.uint8();
    fonts.push(table.toString("utf16le", cursor.at + FONT_NAME_AT, cursor.at + length).replace(/\0.*/s, ""));
    cursor.at += length;
  }
  return fonts;
}

function readStyles(table: Buffer): (NamedStyle | undefined)[] {
  if (table.length < 6) return [];
  const cursor = new Cursor(table);
  const header = cursor.bytes(cursor.uint16());
  return cursor.repeat(header.readUInt16LE(), () => {
    const stored = cursor.isDone ? Buffer.alloc(0) : cursor.bytes(cursor.uint16());
    const kind = (stored[2] ?? 0) & 0xf;
    if (kind !== PARAGRAPH_STYLE && kind !== CHARACTER_STYLE) return undefined;
    const fields = new Cursor(stored, header.readUInt16LE(2));
    fields.utf16(fields.uint16() + 1);
    const properties: Properties = new Map();
    for (const skipped of kind === PARAGRAPH_STYLE ? [2, 0] : [0]) {
      fields.align(2);
      if (!fields.isDone)
        readProperties(fields.bytes(fields.uint16()).subarray(skipped), undefined, properties);
    }
    return { basedOn: stored.readUInt16LE(2) >> 4, properties };
  });
}

/** By the number of each use, less one. */
function readLists(file: WordFile, fonts: string[]): (WordList | undefined)[] {
  const [cursor, uses] = [new Cursor(file.table("lists", true)), new Cursor(file.table("listUses"))];
  if (cursor.isDone || uses.isDone) return [];
  const definitions = new Map(
    cursor
      .repeat(cursor.uint16(), () => cursor.bytes(28))
      .map((header) => {
        const levels = cursor.repeat(header.readUInt8(26) & 1 ? 1 : 9, () => readLevel(cursor, fonts));
        return [header.readUInt32LE(), { levels, counter: new ListCounter() }];
      }),
  );
  return uses
    .repeat(uses.uint32(), () => uses.bytes(16))
    .map((header) => {
      const definition = definitions.get(header.readUInt32LE());
      const levels = [...(definition?.levels ?? [])];
      const restarts = new Map<number, number>();
      uses.at += 4;
      uses.repeat(header.readUInt8(12), () => {
        const [start, flags] = [uses.uint32(), uses.uint32()];
        const depth = flags & 0xf;
        const level = flags & 0x20 ? readLevel(uses, fonts) : levels[depth];
        if (level) levels[depth] = (flags & 0x30) === 0x10 ? { ...level, start } : level;
        if (flags & 0x10) restarts.set(depth, levels[depth]?.start ?? start);
      });
      return definition && { ...definition, levels, restarts };
    });
}

function readLevel(cursor: Cursor, fonts: string[]): ListLevel {
  const header = cursor.bytes(28);
  cursor.bytes(header.readUInt8(25));
  const font = numberOf(readProperties(cursor.bytes(header.readUInt8(24))), CHARACTER.font);
  const template = templateOf(cursor.utf16(cursor.uint16()));
  const flags = header.readUInt8(5);
  return {
    format: formatOfCode(header.readUInt8(4)),
    template,
    start: header.readInt32LE(),
    font: fonts[font ?? -1],
    isLegal: (flags & 0x4) !== 0,
    restartedBy: flags & 0x8 ? header.readUInt8(26) : undefined,
  };
}

import { bisect } from "../../../../collections/bisect.ts";
import { decodeCodePage, WESTERN } from "../../code-pages.ts";
import { Unreadable } from "../../reading.ts";
import { Cursor } from "./cursor.ts";
import type { Storage } from "./storage.ts";
import { PARAGRAPH, type Properties, readProperties } from "./word-properties.ts";

/** The tables that the header of a DOC file points to, by their place in it ([MS-DOC] FibRgFcLcb97). */
const TABLES = {
  styles: 1,
  footnoteReferences: 2,
  footnote: 3,
  commentReferences: 4,
  comment: 5,
  margins: 11,
  characterPages: 12,
  paragraphPages: 13,
  fonts: 15,
  pieces: 33,
  commentAuthors: 36,
  anchors: 40,
  marginAnchors: 41,
  endnoteReferences: 46,
  endnote: 47,
  drawings: 50,
  textBoxes: 56,
  marginTextBoxes: 58,
  lists: 73,
  listUses: 74,
};
/** The text holds these one after another. */
const STORIES = [
  "body",
  "footnote",
  "margins",
  "macros",
  "comment",
  "endnote",
  "textBoxes",
  "marginTextBoxes",
] as const;
const PAGE_BYTES = 512;
const ONE_BYTE_EACH = 0x40000000;

export type TableName = keyof typeof TABLES;

/** A stretch of positions, and what is stored for it. */
export interface Entry {
  start: number;
  end: number;
  data: Buffer;
}

interface Piece extends Entry {
  /** Where its text lies in the file, and the bytes that each character takes. */
  offset: number;
  width: number;
  /** What a fast save changed. */
  changes?: Buffer;
}

/** A DOC file's text, and the properties at each of its positions. */
export class WordFile {
  readonly text: string;
  readonly main: Buffer;
  readonly data: Buffer;
  private readonly tables: Buffer;
  private readonly pieces: Piece[];
  private readonly characterRuns: Entry[];
  private readonly paragraphRuns: Entry[];

  constructor(root: Storage, main: Buffer) {
    this.main = main;
    const tables = root.stream(main.readUInt16LE(10) & 0x200 ? "1Table" : "0Table");
    if (!tables) throw new Unreadable("failed", "The document's content is damaged.");
    this.tables = tables;
    this.data = root.stream("Data") ?? Buffer.alloc(0);
    this.pieces = readPieces(this.table("pieces"));
    const texts = this.pieces.map(({ start, end, offset, width }) => {
      if (end < start || end > main.length || offset + (end - start) * width > main.length)
        throw new RangeError("the text is cut short");
      const bytes = main.subarray(offset, offset + (end - start) * width);
      return width === 1 ? decodeCodePage(WESTERN, bytes) : bytes.toString("utf16le");
    });
    this.text = texts.join("");
    this.characterRuns = this.runs("characterPages", 1, (page, at) =>
      page.subarray(at + 1, at + 1 + page.readUInt8(at)),
    );
    this.paragraphRuns = this.runs("paragraphPages", 13, (page, at) =>
      page[at]
        ? page.subarray(at + 1, at + 2 * page.readUInt8(at))
        : page.subarray(at + 2, at + 2 + 2 * page.readUInt8(at + 1)),
    );
  }

  /** With `isOpenEnded`, also what follows its stated end. */
  table(name: TableName, isOpenEnded = false): Buffer {
    const at = 154 + 8 * TABLES[name];
    const [start, length] = [this.main.readUInt32LE(at), this.main.readUInt32LE(at + 4)];
    return this.tables.subarray(start, isOpenEnded && length > 0 ? undefined : start + length);
  }

  entries(name: TableName, dataBytes: number): Entry[] {
    return entriesIn(this.table(name), dataBytes);
  }

  commentAuthors(): string[] {
    const [cursor, names] = [new Cursor(this.table("commentAuthors")), [] as string[]];
    while (!cursor.isDone) names.push(cursor.utf16(cursor.uint16()));
    return names;
  }

  /** Where a story starts and ends in the text. */
  story(name: (typeof STORIES)[number]): { start: number; end: number } {
    const lengths = STORIES.slice(0, STORIES.indexOf(name) + 1).map((_, at) =>
      this.main.readUInt32LE(76 + 4 * at),
    );
    const end = lengths.reduce((sum, length) => sum + length);
    return { start: end - (lengths.at(-1) ?? 0), end };
  }

  /** A character's own properties, and how far they hold. */
  characterAt(position: number): { properties: Properties; end: number } {
    const { piece, offset } = this.locate(position);
    const run = entryAt(this.characterRuns, offset);
    const properties = readProperties(run?.data ?? Buffer.alloc(0));
    if (piece.changes) readProperties(piece.changes, undefined, properties);
    const end = run ? position + Math.ceil((run.end - offset) / piece.width) : position + 1;
    return { properties, end: Math.min(end, piece.end) };
  }

  /** The own properties of the paragraph that ends at a position. */
  paragraphAt(position: number): Properties {
    const { piece, offset } = this.locate(position);
    const stored = entryAt(this.paragraphRuns, offset)?.data;
    const properties: Properties = new Map([
      [PARAGRAPH.style, stored && stored.length >= 2 ? stored.subarray(0, 2) : Buffer.alloc(2)],
    ]);
    for (const list of [stored?.subarray(2), piece.changes])
      if (list) readProperties(list, this.data, properties);
    return properties;
  }

  private locate(position: number) {
    const piece = entryAt(this.pieces, position);
    if (!piece) throw new RangeError("a position lies outside the text");
    return { piece, offset: piece.offset + (position - piece.start) * piece.width };
  }

  /** Properties lie in pages, each of which lists stretches of the file and where in the page their properties are. */
  private runs(name: TableName, entryBytes: number, read: (page: Buffer, at: number) => Buffer): Entry[] {
    const numbers = new Set(this.entries(name, 4).map(({ data }) => data.readUInt32LE() & 0x3fffff));
    return [...numbers].flatMap((number) => {
      const page = this.main.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES);
      const entries = entriesIn(page.subarray(0, 4 + (page.at(-1) ?? 0) * (4 + entryBytes)), entryBytes);
      return entries.map((entry) => ({
        ...entry,
        data: entry.data[0] ? read(page, 2 * entry.data[0]) : Buffer.alloc(0),
      }));
    });
  }
}

/** Positions, then a record of fixed size for each stretch between two of them. */
function entriesIn(table: Buffer, dataBytes: number): Entry[] {
  const count = Math.max(Math.floor((table.length - 4) / (4 + dataBytes)), 0);
  return Array.from({ length: count }, (_, index) => {
    const at = 4 * (count + 1) + dataBytes * index;
    return {
      start: table.readUInt32LE(4 * index),
      end: table.readUInt32LE(4 * index + 4),
      data: table.subarray(at, at + dataBytes),
    };
  });
}

function entryAt<Found extends Entry>(entries: Found[], position: number): Found | undefined {
  const entry = entries[bisect(entries.length, (index) => (entries[index] as Found).end <= position)];
  return entry && entry.start <= position ? entry : undefined;
}

/** The properties that a piece can change without a list, by their short codes. */
const SHORT_CODES: Record<number, number> = {
  12: 0x260a,
  24: 0x2416,
  25: 0x2417,
  65: 0x0800,
  87: 0x0837,
  92: 0x083c,
  104: 0x2a48,
  117: 0x0855,
};

function readPieces(table: Buffer): Piece[] {
  const cursor = new Cursor(table);
  const lists: Buffer[] = [];
  while (cursor.uint8() === 1) lists.push(cursor.bytes(cursor.uint16()));
  return entriesIn(cursor.bytes(cursor.uint32()), 8).map((entry) => {
    const [place, change] = [entry.data.readUInt32LE(2), entry.data.readUInt16LE(6)];
    const code = SHORT_CODES[(change & 0xff) >> 1];
    const changes =
      change & 1 ? lists[change >> 1] : code ? Buffer.from([code & 0xff, code >> 8, change >> 8]) : undefined;
    const isNarrow = place & ONE_BYTE_EACH;
    return {
      ...entry,
      offset: isNarrow ? (place - ONE_BYTE_EACH) / 2 : place,
      width: isNarrow ? 1 : 2,
      changes,
    };
  });
}

import { bitmapFile } from "./bitmap.ts";
import { codePageOfCharset, decodeCodePage, WESTERN } from "./code-pages.ts";
import { Writer } from "./prose/writer.ts";
import type { ReadContext, Reading } from "./reading.ts";
import { joinLines } from "./text.ts";

/** The record types of [MS-EMF] and [MS-WMF] that lead to text or to a bitmap. */
const EMF = { select: 37, font: 82, text: 84 };
/** By record type, where it says how far off its bitmap is. */
const EMF_BITMAPS: Record<number, number> = { 76: 84, 77: 84, 80: 48, 81: 48, 114: 84 };
const WMF = { select: 0x12d, delete: 0x1f0, font: 0x2fb, text: 0x521, spacedText: 0xa32 };
const WMF_OTHER_OBJECTS = [0xf7, 0x142, 0x1f9, 0x2fa, 0x2fc, 0x6ff];
/** By record type, where its bitmap starts. */
const WMF_BITMAPS: Record<number, number> = { 2368: 22, 2881: 26, 3907: 28 };
const WMF_PLACEABLE = 0x9ac6cdd7;
const GLYPH_INDEXES = 0x10;
/** In bytes. Smaller bitmaps are fills and shadows. */
const MIN_BITMAP = 2000;

interface Font {
  name: string;
  height: number;
  struck: boolean;
  codePage?: number;
}

interface Drawn {
  text: string;
  x: number;
  y: number;
  /** Zero if unknown. */
  width: number;
  font?: Font;
}

/** EMF and WMF, the drawings that Windows makes of what is pasted: their text, and the bitmaps in them. */
export function readMetafile(bytes: Buffer, context: ReadContext): Reading {
  const pictures: string[] = [];
  const addBitmap = (...parts: Buffer[]) => {
    if (parts.reduce((sum, part) => sum + part.length, 0) < MIN_BITMAP) return;
    pictures.push(context.picture({ name: "bitmap", content: () => bitmapFile(Buffer.concat(parts)) }));
  };
  const drawn =
    bytes.toString("latin1", 40, 44) === " EMF"
      ? emfTexts(bytes, addBitmap, context)
      : wmfTexts(bytes, addBitmap);
  return { parts: [joinLines([linesOf(drawn), ...pictures])] };
}

/** Text is drawn in pieces, and their places say where words and lines end. */
function linesOf(drawn: Iterable<Drawn>): string {
  const out = new Writer();
  let [first, last]: (Drawn | undefined)[] = [];
  for (const piece of drawn) {
    const { name, height = 0, struck } = piece.font ?? {};
    const lineHeight = first?.font?.height ?? 0;
    const rise = (first?.y ?? Infinity) - piece.y;
    const touches = last?.width && Math.abs(piece.x - last.x - last.width) < Math.max(height, lineHeight) / 5;
    const isScript = touches && height < lineHeight && Math.abs(rise) < lineHeight;
    if (rise !== 0 && !isScript) {
      out.endParagraph();
      first = piece;
    } else if (!touches) out.write(" ");
    out.write(piece.text, {
      font: name,
      struck,
      position: !isScript || rise === 0 ? "level" : rise > 0 ? "raised" : "lowered",
    });
    last = piece;
  }
  return out.text();
}

function* emfTexts(
  bytes: Buffer,
  addBitmap: (...parts: Buffer[]) => void,
  context: ReadContext,
): Generator<Drawn> {
  const fonts = new Map<number, Font>();
  let font: Font | undefined;
  for (const record of recordsOf(bytes, 0, (at) => bytes.readUInt32LE(at + 4))) {
    const number = (at: number) => record.readInt32LE(at);
    const [type, bitmapAt] = [number(0), EMF_BITMAPS[number(0)]];
    const part = (at: number) => record.subarray(number(at), number(at) + number(at + 4));
    if (type === EMF.font)
      fonts.set(number(8), {
        name: record.toString("utf16le", 40, 104).replace(/\0.*/s, ""),
        height: Math.abs(number(12)),
        struck: !!record[34],
      });
    else if (type === EMF.select) font = fonts.get(number(8)) ?? font;
    else if (bitmapAt && record.length >= bitmapAt + 16) addBitmap(part(bitmapAt), part(bitmapAt + 8));
    else if (type === EMF.text && number(52) & GLYPH_INDEXES) context.omit("text stored as glyphs");
    else if (type === EMF.text) {
      const text = record.toString("utf16le", number(48), number(48) + 2 * number(44));
      const advances =
        record.length > 76 && number(72) > 0
          ? record.subarray(number(72), number(72) + 4 * text.length)
          : Buffer.alloc(0);
      yield { text, x: number(36), y: number(40), width: sumOf(advances, 4), font };
    }
  }
}

function* wmfTexts(bytes: Buffer, addBitmap: (bitmap: Buffer) => void): Generator<Drawn> {
  // An object takes the first free number.
  const objects: (Font | "other" | undefined)[] = [];
  const add = (object: Font | "other") =>
    objects.splice(objects.includes(undefined) ? objects.indexOf(undefined) : objects.length, 1, object);
  let font: Font | undefined;
  for (const record of recordsOf(
    bytes,
    bytes.readUInt32LE() === WMF_PLACEABLE ? 40 : 18,
    (at) => 2 * bytes.readUInt32LE(at),
  )) {
    const number = (at: number) => record.readInt16LE(at);
    const [type, bitmapAt] = [number(4), WMF_BITMAPS[number(4)]];
    const textAt = (at: number, length: number) =>
      decodeCodePage(font?.codePage ?? WESTERN, record.subarray(at, at + length));
    if (type === WMF.font) {
      add({
        name: record.toString("latin1", 24).replace(/\0.*/s, ""),
        height: Math.abs(number(6)),
        struck: !!record[18],
        codePage: codePageOfCharset(record.readUInt8(19)),
      });
    } else if (WMF_OTHER_OBJECTS.includes(type)) add("other");
    else if (type === WMF.delete && objects[number(6)]) objects[number(6)] = undefined;
    else if (type === WMF.select && objects[number(6)] !== "other")
      font = objects[number(6)] as Font | undefined;
    else if (bitmapAt) addBitmap(record.subarray(bitmapAt));
    else if (type === WMF.text)
      yield {
        text: textAt(8, number(6)),
        x: number(record.length - 2),
        y: number(record.length - 4),
        width: 0,
        font,
      };
    else if (type === WMF.spacedText) {
      const [start, length] = [number(12) & 0x6 ? 22 : 14, number(10)];
      yield {
        text: textAt(start, length),
        x: number(8),
        y: number(6),
        width: sumOf(record.subarray(start + length + (length % 2)), 2),
        font,
      };
    }
  }
}

function* recordsOf(bytes: Buffer, start: number, sizeAt: (at: number) => number): Generator<Buffer> {
  for (let at = start; at + 8 <= bytes.length && sizeAt(at) >= 6; at += sizeAt(at))
    yield bytes.subarray(at, at + sizeAt(at));
}

function sumOf(numbers: Buffer, size: number): number {
  let sum = 0;
  for (let at = 0; at + size <= numbers.length; at += size) sum += numbers.readIntLE(at, size);
  return sum;
}

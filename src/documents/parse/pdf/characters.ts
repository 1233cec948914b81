import { type Box, turned } from "../layout/phrase.ts";
import { fontNameOf, type Handle, out, pdfium, readString } from "./pdfium.ts";
import { isSymbolFont } from "./symbols.ts";

/** What PDFium made a character from. */
export const KIND = { generated: 1, unmapped: 2, hyphen: 3, piece: 4 };

// The layout of FPDF_CHARINFO_LP in words of four bytes. LiteParse's build of PDFium gives a page's records in one call.
const WORDS = 20;
const INK_BOX = 2;
const LOOSE_BOX = 10;
const FONT_SIZE = 14;
const UNICODE = 15;
const CODE = 16;
const TYPE = 17;
const RENDER_MODE = 18;
/** For each number of quarter turns: which edges of the loose box (left, top, right, bottom) begin and end a character. */
const START_EDGE = [0, 3, 2, 1];
const END_EDGE = [2, 1, 0, 3];
/** In units of the size of type. */
const TOUCHING = 0.1;
const MAX_UPRIGHT_SLANT = 0.15;

/** Where a character stands, seen with the page turned so that it is upright. */
export interface Stance {
  /** Quarter turns clockwise that make it upright. */
  turns: number;
  /** It lies at another angle than a right one, as watermarks do. */
  isSlanted: boolean;
  baseline: number;
  size: number;
}

interface Font {
  name: string;
  isSymbolic: boolean;
}

/** Reused, since allocating it for each page would cost more than reading the page. */
let memory = new ArrayBuffer(0);

/** Fills `units` with the records' characters. Returns by how many the drawn spaces outnumber the guessed ones. */
function copyText(records: Int32Array, units: Buffer): number {
  let lead = 0;
  for (let from = 0, to = 0; to < units.length; from += WORDS, to += 2) {
    const stored = records[from + UNICODE] as number;
    const unicode = stored === 0xa0 ? 32 : stored;
    if (unicode === 32) lead += records[from + TYPE] === KIND.generated ? -1 : 1;
    units[to] = unicode;
    units[to + 1] = unicode >> 8;
  }
  return lead;
}

/** The characters of one page, in the order of drawing. Valid until those of another page are loaded. */
export class Characters {
  readonly count: number;
  /** One unit for each character. */
  readonly text: string;
  /** Most spaces between its words are drawn. TeX, for one, only leaves gaps. */
  readonly drawsSpaces: boolean;
  private readonly handle: Handle;
  private readonly integers: Int32Array;
  private readonly floats: Float32Array;
  private readonly doubles: Float64Array;
  private readonly fonts = new Map<Handle, Font>();

  constructor(page: Handle) {
    this.handle = pdfium.loadText(page);
    this.count = Math.max(0, pdfium.charCount(this.handle));
    if (memory.byteLength < this.count * WORDS * 4) memory = new ArrayBuffer(2 * this.count * WORDS * 4);
    this.integers = new Int32Array(memory);
    this.floats = new Float32Array(memory);
    this.doubles = new Float64Array(memory);
    if (this.count > 0) pdfium.charRecords(this.handle, 0, this.count, this.integers);
    const units = Buffer.allocUnsafe(2 * this.count);
    this.drawsSpaces = copyText(this.integers, units) > 0;
    this.text = units.toString("utf16le");
  }

  close(): void {
    pdfium.closeText(this.handle);
  }

  unicode(index: number): number {
    return this.integers[index * WORDS + UNICODE] as number;
  }

  /** As the page's content gives it. */
  code(index: number): number {
    return this.integers[index * WORDS + CODE] as number;
  }

  kind(index: number): number {
    return this.integers[index * WORDS + TYPE] as number;
  }

  renderMode(index: number): number {
    return this.integers[index * WORDS + RENDER_MODE] as number;
  }

  /** The text object that draws it, or 0. */
  object(index: number): Handle {
    const { integers } = this;
    return ((integers[index * WORDS] as number) >>> 0) + (integers[index * WORDS + 1] as number) * 2 ** 32;
  }

  start(index: number, turns: number): number {
    const edge = this.floats[index * WORDS + LOOSE_BOX + (START_EDGE[turns] as number)] as number;
    return turns < 2 ? edge : -edge;
  }

  end(index: number, turns: number): number {
    const edge = this.floats[index * WORDS + LOOSE_BOX + (END_EDGE[turns] as number)] as number;
    return turns < 2 ? edge : -edge;
  }

  /** Whether two characters have the same height on the same line, and so the same stance and font. */
  standsLike(index: number, other: number, turns: number): boolean {
    const { floats } = this;
    const a = index * WORDS + LOOSE_BOX + 1 - (turns & 1);
    const b = other * WORDS + LOOSE_BOX + 1 - (turns & 1);
    return (
      Math.abs((floats[a] as number) - (floats[b] as number)) < 0.01 &&
      Math.abs((floats[a + 2] as number) - (floats[b + 2] as number)) < 0.01
    );
  }

  /**
   * Lengthens an upright run over the plain letters that follow it closely and stand like the character `like`.
   * Most characters are such, and need none of the other checks.
   */
  extendOverLetters(run: { right: number; to: number; size: number }, like: number): void {
    const { integers, floats, count } = this;
    const top = floats[like * WORDS + LOOSE_BOX + 1] as number;
    const bottom = floats[like * WORDS + LOOSE_BOX + 3] as number;
    const slack = TOUCHING * run.size;
    let { right, to } = run;
    for (let at = to * WORDS; to < count; to++, at += WORDS) {
      const letter = (integers[at + UNICODE] as number) | 0x20;
      if (letter < 0x61 || letter > 0x7a || integers[at + TYPE] !== 0) break;
      if (Math.abs((floats[at + LOOSE_BOX] as number) - right) > slack) break;
      if (floats[at + LOOSE_BOX + 1] !== top || floats[at + LOOSE_BOX + 3] !== bottom) break;
      right = Math.max(right, floats[at + LOOSE_BOX + 2] as number);
    }
    run.right = right;
    run.to = to;
  }

  /** The box around what it paints, on the page as it lies. */
  inkBox(index: number): Box {
    const at = (index * WORDS + INK_BOX) / 2;
    const edge = (offset: number) => this.doubles[at + offset] as number;
    return { left: edge(0), right: edge(1), top: -edge(3), bottom: -edge(2) };
  }

  /** Unlike `start`, it does not take in ink that overhangs, as an italic f's does. */
  origin(index: number, turns: number): number {
    pdfium.charOrigin(this.handle, index, out.at, out.at + 8);
    const along = out.doubles[turns & 1] as number;
    return turns < 2 ? along : -along;
  }

  /** Some fonts have raised figures of their own, which stand on the line like any other character. */
  isRaisedFigure(
    index: number,
    { bottom, size, turns }: { bottom: number; size: number; turns: number },
  ): boolean {
    const unicode = this.unicode(index);
    if (unicode < 0x30 || unicode > 0x39 || turns !== 0) return false;
    const at = (index * WORDS + INK_BOX) / 2;
    const foot = (this.doubles[at + 2] as number) + bottom;
    const head = (this.doubles[at + 3] as number) + bottom;
    return foot > 0.25 * size && head > foot + 0.2 * size && head < size;
  }

  stance(index: number): Stance {
    pdfium.charMatrix(this.handle, index, out.at);
    const { floats, doubles } = out;
    const fontSize = this.floats[index * WORDS + FONT_SIZE] as number;
    const angle =
      Math.atan2((floats[1] as number) * fontSize, (floats[0] as number) * fontSize) / (Math.PI / 2);
    const turns = Math.round(angle) & 3;
    let size = Math.abs(fontSize) * Math.sqrt((floats[2] as number) ** 2 + (floats[3] as number) ** 2);
    // A Type 3 font has a scale of its own, so that its stated size may be anything.
    if (!(size > 2 && size < 500) || size > 12 * (this.end(index, turns) - this.start(index, turns)))
      size = this.sizeByInk(index, turns) || size || 1;
    pdfium.charOrigin(this.handle, index, out.at, out.at + 8);
    const across = doubles[1 - (turns & 1)] as number;
    const baseline = turns === 0 || turns === 3 ? -across : across;
    return { turns, isSlanted: Math.abs(angle - Math.round(angle)) > MAX_UPRIGHT_SLANT, baseline, size };
  }

  /** Empty for a Type 3 font. */
  fontName(index: number): string {
    return this.fontOf(index).name;
  }

  hasSymbolFont(index: number): boolean {
    return this.fontOf(index).isSymbolic;
  }

  /** Whether its font says what its codes mean. Otherwise PDFium guesses. */
  hasUnicodeMap(index: number): boolean {
    return pdfium.hasUnicodeMap(pdfium.font(this.object(index))) !== 0;
  }

  glyphName(index: number): string {
    const font: Handle = pdfium.font(this.object(index));
    return readString((bytes, size) => pdfium.glyphName(font, this.code(index), bytes, size), "utf8");
  }

  private fontOf(index: number): Font {
    const handle: Handle = pdfium.font(this.object(index));
    let font = this.fonts.get(handle);
    if (!font) {
      const name = fontNameOf(handle);
      font = { name, isSymbolic: isSymbolFont(name) };
      this.fonts.set(handle, font);
    }
    return font;
  }

  private sizeByInk(index: number, turns: number): number {
    if (this.fontName(index)) return 0;
    let height = 0;
    for (let at = index; at < Math.min(index + 30, this.count); at++) {
      const { top, bottom } = turned(this.inkBox(at), turns);
      if (this.object(at) === this.object(index)) height = Math.max(height, bottom - top);
    }
    return 1.4 * height;
  }
}

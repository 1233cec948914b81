import { SPACE } from "../layout/lines.ts";
import { middleX, runsOf, turned } from "../layout/phrase.ts";
import { RIGHT_TO_LEFT } from "../layout/right-to-left.ts";
import { markedText } from "../prose/marks.ts";
import { type Characters, KIND } from "./characters.ts";
import { dingbatNamed, meaningOfName } from "./glyph-names.ts";
import { isBlank, type Run } from "./runs.ts";
import { isSymbolFont, meaningOf, readsAsWords } from "./symbols.ts";

/** How a character looks, if not plain. */
export const STYLE = { struck: 1, hidden: 2 };

/** Accents that are drawn as characters of their own, with the combining form of each. */
const ACCENTS: Record<string, string> = {
  "`": "\u0300",
  "´": "\u0301",
  "^": "\u0302",
  ˆ: "\u0302",
  "~": "\u0303",
  "˜": "\u0303",
  "¯": "\u0304",
  "˘": "\u0306",
  "˙": "\u0307",
  "¨": "\u0308",
  "˚": "\u030a",
  "˝": "\u030b",
  ˇ: "\u030c",
  "¸": "\u0327",
  "˛": "\u0328",
};

const RAISED_FIGURES = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const SPREAD_LETTERS = /^(?:\p{L} +){3}\p{L}(?: +\S)*$/u;
/** The italic and bold letters of equations, which nobody types. */
const MATHS_LETTERS = /[\u{1d400}-\u{1d49b}\u{1d6a8}-\u{1d7d7}\u210e]/gu;

interface Glyph {
  index: number;
  text: string;
  left: number;
  right: number;
  /** What comes before it in the page's characters. */
  space: "none" | "drawn" | "guessed";
}

/** Gives the text of a page's characters. */
export class Speller {
  readonly styles: Uint8Array;
  private areCodesLetters?: boolean;

  constructor(private readonly characters: Characters) {
    this.styles = new Uint8Array(characters.count);
  }

  /** From left to right, whatever the script. */
  textOf(run: Run, from = run.from, to = run.to): string {
    const plain = this.characters.text.slice(from, to);
    const isSpread = plain[1] === " " && SPREAD_LETTERS.test(plain);
    if (run.isPlain && !isSpread) return plain;
    let glyphs = this.glyphsOf(run, from, to);
    const isRightToLeft = RIGHT_TO_LEFT.test(plain);
    if (isRightToLeft) glyphs = leftToRight(glyphs);
    glyphs = this.withAccents(glyphs, run);
    const gaps = glyphs.map(({ left }, at) => (left - (glyphs[at - 1]?.right ?? left)) / run.size);
    // Letters that are all set apart are one word.
    const spacing = Math.max(0, Float32Array.from(gaps).sort()[gaps.length >> 1] ?? 0);
    let [text, stretch, style] = ["", "", 0];
    for (const [at, glyph] of glyphs.entries()) {
      const gap = gaps[at] ?? 0;
      const wide = 0.25 + (glyphs.length > 2 ? spacing : 0);
      const least = { drawn: -Infinity, guessed: isSpread ? spacing + 0.1 : -Infinity, none: wide }[
        glyph.space
      ];
      const space = at > 0 && gap > (isRightToLeft ? SPACE : least) ? " " : "";
      const own = this.styles[glyph.index] ?? 0;
      if (own === style) stretch += space + glyph.text;
      else [text, stretch, style] = [text + styled(stretch, style) + space, glyph.text, own];
    }
    return (text + styled(stretch, style))
      .trim()
      .replace(/◯ ?c|c ?◯/, "©")
      .replace(/\u0338 ?(.)/g, "$1\u0338")
      .replace(MATHS_LETTERS, (letter) => letter.normalize("NFKC"));
  }

  private glyphsOf(run: Run, from: number, to: number): Glyph[] {
    const { characters } = this;
    const { turns } = run;
    const glyphs: Glyph[] = [];
    let space: Glyph["space"] = "none";
    for (let index = from; index < to; index++) {
      const kind = characters.kind(index);
      if (isBlank(characters.unicode(index), kind)) {
        if (space !== "drawn") space = kind === KIND.generated ? "guessed" : "drawn";
        continue;
      }
      const [left, right] = [characters.start(index, turns), characters.end(index, turns)];
      // PDFium guesses spaces between letters that touch.
      if (
        space === "guessed" &&
        characters.origin(index, turns) < (glyphs.at(-1)?.right ?? 0) + 0.03 * run.size
      )
        space = "none";
      const text = characters.isRaisedFigure(index, run)
        ? RAISED_FIGURES[characters.unicode(index) - 0x30]
        : undefined;
      glyphs.push({ index, text: text ?? this.meaningAt(index), left, right, space });
      space = "none";
    }
    return glyphs;
  }

  private meaningAt(index: number): string {
    const { characters } = this;
    const [unicode, kind] = [characters.unicode(index), characters.kind(index)];
    if (kind === KIND.hyphen) return "-";
    const named =
      kind === KIND.unmapped || unicode < 32 ? meaningOfName(characters.glyphName(index)) : undefined;
    if (named !== undefined) return named;
    const isOdd = kind === KIND.unmapped || unicode < 32 || unicode >> 8 === 0xf0;
    if (isOdd) this.areCodesLetters ??= this.judgeCodes();
    const font = characters.fontName(index);
    if (!isOdd && unicode < 127 && !isSymbolFont(font)) return String.fromCharCode(unicode);
    // PDFium takes the codes of Wingdings for those of other symbol fonts.
    if (
      /(?:win|web)g?dings/i.test(font) &&
      characters.code(index) < 256 &&
      (unicode >> 8 === 0xf8 || !characters.hasUnicodeMap(index))
    )
      return (
        dingbatNamed(characters.glyphName(index)) ?? meaningOf(characters.code(index), font, false, false)
      );
    return meaningOf(unicode, font, kind !== KIND.unmapped, isOdd && this.areCodesLetters === true);
  }

  private judgeCodes(): boolean {
    let codes = "";
    for (let index = 0; index < this.characters.count; index++) {
      const unicode = this.characters.unicode(index);
      if (unicode >> 8 === 0xf0) codes += String.fromCharCode(unicode & 0xff);
      else if (this.characters.kind(index) === KIND.unmapped) codes += String.fromCharCode(unicode);
    }
    return readsAsWords(codes);
  }

  /** Moves each accent to the letter that it is drawn over. */
  private withAccents(glyphs: Glyph[], { turns }: Run): Glyph[] {
    return glyphs.filter((glyph, at) => {
      if (glyph.text === "\u0338" || glyph.text < "^" || (glyph.text > "`" && glyph.text < "~")) return true;
      const accent = ACCENTS[glyph.text] ?? /^\p{Mn}$/u.exec(glyph.text)?.[0];
      if (!accent) return true;
      const x = middleX(turned(this.characters.inkBox(glyph.index), turns));
      const letter = [-1, 1, -2, 2]
        .map((step) => glyphs[at + step])
        .find(
          (other) =>
            other && other.left < x && other.right > x && /\p{L}/u.test(other.text) && !ACCENTS[other.text],
        );
      if (!letter) return true;
      letter.text = RIGHT_TO_LEFT.test(letter.text)
        ? accent + letter.text
        : letter.text.replace("ı", "i") + accent;
      if (letter === glyphs[at + 1]) letter.space = glyph.space;
      return false;
    });
  }
}

/** The letters of a ligature share one place. PDFium lists them backwards, unless it has split the ligature itself. */
function leftToRight(glyphs: Glyph[]): Glyph[] {
  return runsOf(glyphs, (a, b) => a.left === b.left && a.right === b.right)
    .sort(([a], [b]) => a.left + a.right - b.left - b.right)
    .flatMap((letters) =>
      /^(?:ل[آأإا]|الله)$/.test(letters.map(({ text }) => text).join("")) ? letters.reverse() : letters,
    );
}

function styled(text: string, style: number): string {
  // Unseen signs only line up figures.
  if (style === STYLE.hidden && !/[\p{L}\p{N}]/u.test(text)) return "";
  return style
    ? markedText([{ text, style: { hidden: style === STYLE.hidden, struck: style === STYLE.struck } }])
    : text;
}

import { codePoint } from "dingbat-to-unicode";

export const UNKNOWN = "\ufffd";

const SYMBOL_FONT =
  /^(?:[A-Z]{6}\+)?(?:(symbol)(?:mt|ps)?(?![a-z])|(w[ie](?:ng|b)dings)[ -]?([23])?|(?:itc)?(zapf)? ?dingbats)/i;
/** Symbol fonts put their characters here in the private use area. */
const PRIVATE_SYMBOLS = 0xf000;
/** Adobe's small capitals and old-style figures. */
const PRIVATE_VARIANTS = 0xf700;
/** Where a font has lost its name, these are nearly always Word's bullets and tick boxes. */
const LIKELY_SYMBOLS: Record<number, string> = {
  108: "●",
  110: "■",
  111: "☐",
  113: "☐",
  118: "❖",
  120: "☒",
  167: "▪",
  168: "☐",
  176: "°",
  177: "±",
  183: "•",
  216: "➢",
  251: "✗",
  252: "✓",
  253: "☒",
  254: "☒",
};
/** Zapf Dingbats follows its block of Unicode, except where Unicode had the character already. */
const ZAPF_ELSEWHERE: Record<string, string> = {
  H: "★",
  l: "●",
  n: "■",
  s: "▲",
  t: "▼",
  u: "◆",
  "%": "☎",
  "+": "☞",
};
/** TeX's two text encodings, whose bitmap fonts name no characters. */
const TEX_LIGATURES: Record<number, string> = {
  11: "ff",
  12: "fi",
  13: "fl",
  14: "ffi",
  15: "ffl",
  16: "“",
  17: "”",
  21: "–",
  22: "—",
  27: "ff",
  28: "fi",
  29: "fl",
  30: "ffi",
  31: "ffl",
};

let lastFont = { name: "", isSymbolic: false };

export function isSymbolFont(name: string): boolean {
  if (name !== lastFont.name) lastFont = { name, isSymbolic: SYMBOL_FONT.test(name) };
  return lastFont.isSymbolic;
}

/** What a character means in its font. `areCodesLetters` says that the page's unmapped codes are plain ASCII. */
export function meaningOf(
  unicode: number,
  font: string,
  isMapped: boolean,
  areCodesLetters: boolean,
): string {
  const isPrivate = unicode >> 8 === PRIVATE_SYMBOLS >> 8;
  const code = isPrivate ? unicode - PRIVATE_SYMBOLS : unicode;
  if (isPrivate && code === 32) return " ";
  if (code < 256 && isSymbolFont(font)) {
    const symbol = symbolAt(code, font, isMapped && !isPrivate);
    if (symbol) return symbol;
  }
  if (isPrivate)
    return areCodesLetters && code < 127 ? String.fromCharCode(code) : (LIKELY_SYMBOLS[code] ?? UNKNOWN);
  if (!isMapped && !areCodesLetters) return UNKNOWN;
  if (unicode < 32) return (areCodesLetters && TEX_LIGATURES[unicode]) || UNKNOWN;
  if (unicode > PRIVATE_VARIANTS + 32 && unicode <= PRIVATE_VARIANTS + 255)
    return String.fromCharCode(unicode - PRIVATE_VARIANTS);
  // The pieces of which tall brackets are built.
  if (unicode >= 0xf8e5 && unicode <= 0xf8fe) return "";
  const isUnknown =
    (unicode >= 0xe000 && unicode < 0xf900) || (unicode >= 0x7f && unicode < 0xa0) || unicode > 0xeffff;
  return isUnknown ? UNKNOWN : String.fromCodePoint(unicode);
}

function symbolAt(code: number, font: string, isMapped: boolean): string | undefined {
  const [, symbol, dingbats, number] = SYMBOL_FONT.exec(font) ?? [];
  const character = String.fromCharCode(code);
  // Symbol has signs such as ± and ×, but no Latin letters.
  if (symbol && isMapped && !/[a-z]/i.test(character)) return undefined;
  if (!symbol && !dingbats)
    return ZAPF_ELSEWHERE[character] ?? String.fromCharCode(0x2700 + code - (code < 128 ? 32 : 64));
  const typeface = symbol ? "Symbol" : `${dingbats}${number ? ` ${number}` : ""}`;
  return codePoint(typeface, code)
    ?.string.replace(/[🗹🗷⮽⌧🗵☑]/u, "☒")
    .replace(/[◻□❑❒🞎🞏🞐]/u, "☐");
}

/** Whether codes without a mapping read as words when they are taken for ASCII, as they do in many old fonts. */
export function readsAsWords(codes: string): boolean {
  const count = (pattern: RegExp) => codes.match(pattern)?.length ?? 0;
  const letters = count(/[a-z]/g);
  const vowels = count(/[aeiouy]/g) / letters;
  return (
    letters >= 3 &&
    letters >= 0.4 * codes.length &&
    vowels > 0.25 &&
    vowels < 0.6 &&
    count(/[^\v-\xff]/g) === 0
  );
}

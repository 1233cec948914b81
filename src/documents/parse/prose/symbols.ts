import { codePoint } from "dingbat-to-unicode";

const SYMBOL_FONT = /^(?:symbol|webdings|wingdings(?: [23])?)$/i;
/** Windows keeps a symbol font's 256 characters in this private range. */
const PRIVATE = /[\uf020-\uf0ff]/;
/** Rare shapes, and the usual character that means the same. */
const USUAL = new Map(
  Object.entries({
    "☑": "🗹",
    "☒": "🗷⮽⌧🗵",
    "☐": "🞎🞏🞐❑❒□◻",
    "✓": "🗸",
    "✗": "🗶🗴",
    "→": "🡪🡺",
    "←": "🡨🡸",
    "↑": "🡩🡹",
    "↓": "🡫🡻",
    // The micro sign, which keyboards have.
    µ: "μ",
  }).flatMap(([usual, rare]) => [...rare].map((shape) => [shape, usual] as const)),
);

/** Bullets and arrows keep their private codes when they are pasted into text in another font. */
const PASTED: Record<string, string> = {
  "\uf020": " ",
  "\uf0b7": "•",
  "\uf0a7": "▪",
  "\uf0d8": "➢",
  "\uf0e0": "→",
  "\uf0fc": "✓",
};

export function isSymbolFont(font = ""): boolean {
  return SYMBOL_FONT.test(font);
}

/** What a text shows in a font such as Symbol, where `m` is µ. In other fonts it stays as it is. */
export function fromSymbolFont(text: string, font = ""): string {
  if (!isSymbolFont(font))
    return text.replace(/[\uf020-\uf0ff]/g, (character) => PASTED[character] ?? character);
  return text.replace(/[!-~\xa1-\xff\uf020-\uf0ff]/g, (character) => {
    const shown = codePoint(font, character.charCodeAt(0) & 0xff)?.string ?? character;
    return USUAL.get(shown) ?? shown;
  });
}

/** The character with this number in a symbol font, as Word's `Insert Symbol` stores it. */
export function symbolAt(code: number, font = ""): string {
  return fromSymbolFont(String.fromCharCode(code), font);
}

export function hasUnknownSymbols(text: string): boolean {
  return PRIVATE.test(text);
}

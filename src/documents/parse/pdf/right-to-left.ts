const LETTER = String.raw`(?:(?=\p{L})[\p{scx=Arabic}\p{scx=Hebrew}]\p{M}*)`;
const OTHER = String.raw`(?:(?!${LETTER})[\p{L}\p{N}])`;
const NEUTRAL = String.raw`[^\p{L}\p{N}]`;

export const RIGHT_TO_LEFT = new RegExp(LETTER, "u");
const WORDS = new RegExp(`${LETTER}+`, "gu");
const PHRASE = new RegExp(`${LETTER}+(?:${NEUTRAL}+${LETTER}+)*`, "gu");
/** A right-to-left word, a number, a phrase in another script, or any other character. */
const TOKENS = new RegExp(
  String.raw`${LETTER}+|\p{N}+(?:[.,:/-]\p{N}+)*%?|${OTHER}+(?:${NEUTRAL}+${OTHER}+)*|.`,
  "gsu",
);

interface PlacedCharacter {
  text: string;
  left: number;
}

/** PDFium spells Arabic and Hebrew words as they are read, but may list them from left to right. */
export function inReadingOrder(characters: PlacedCharacter[]): string {
  const line = mendLigatures(characters);
  const letters = characters.filter(({ text }) => RIGHT_TO_LEFT.test(text));
  if ((letters[0]?.left ?? 0) > (letters.at(-1)?.left ?? 0) && line.match(WORDS)?.length !== 1) return line;
  const mostly = letters.length * 2 >= (line.match(/\p{L}/gu)?.length ?? 0);
  return mostly ? reversed(line) : line.replace(PHRASE, reversed);
}

function reversed(text: string): string {
  return (text.match(TOKENS) ?? []).reverse().join("");
}

/** PDFium reverses the letters within a ligature too. They show by sharing one place. */
function mendLigatures(characters: PlacedCharacter[]): string {
  const glyphs: string[] = [];
  for (const [index, { text, left }] of characters.entries()) {
    const previous = characters[index - 1];
    const shared = previous?.left === left && RIGHT_TO_LEFT.test(text) && RIGHT_TO_LEFT.test(previous.text);
    glyphs.push(shared ? text + glyphs.pop() : text);
  }
  return glyphs.join("");
}

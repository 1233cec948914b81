const LETTER = String.raw`(?:(?=[\p{L}\p{M}])[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc])`;
const OTHER = String.raw`(?:(?!${LETTER})[\p{L}\p{M}\p{N}])`;
const NEUTRAL = String.raw`[^\p{L}\p{M}\p{N}]`;

/** Arabic, Hebrew and the scripts between them. */
export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const LETTERS = new RegExp(LETTER, "gu");
const PHRASE = new RegExp(`${LETTER}+(?:[^\\p{L}]+${LETTER}+)*`, "gu");
/** What keeps its direction (a phrase in another script, or a number), or any other character. */
const TOKENS = new RegExp(
  String.raw`(?=\p{L})${OTHER}+(?:${NEUTRAL}+(?=\p{L})${OTHER}+|[.,:/-]${OTHER}+)*|\p{N}+(?:[.,:/٫٬-]\p{N}+)*%?|.`,
  "gsu",
);

export function isMostlyRightToLeft(text: string): boolean {
  return (
    RIGHT_TO_LEFT.test(text) && 2 * (text.match(LETTERS)?.length ?? 0) >= (text.match(/\p{L}/gu)?.length ?? 0)
  );
}

/** Turns characters that are listed from left to right into the order in which they are read. */
export function inLogicalOrder(line: string, isPageRightToLeft: boolean): string {
  if (!RIGHT_TO_LEFT.test(line)) return line;
  return isPageRightToLeft || isMostlyRightToLeft(line) ? reversed(line) : line.replace(PHRASE, reversed);
}

function reversed(text: string): string {
  const logical = (text.match(TOKENS) ?? []).reverse().join("");
  // Programs disagree on whether a bracket is stored by its shape or by its meaning.
  return logical
    .replace(/[()] ?([^()]*?) ?[()]/g, (all, inner) => (/^\) .* \($/.test(all) ? all : `(${inner})`))
    .replace(/[[\]]([^[\]]*)[[\]]/g, "[$1]")
    .replace(
      /^([^()]*)[()]([^()]*)$/,
      (_, before, after) => before + (/\S$/.test(before) ? ")" : "(") + after,
    );
}

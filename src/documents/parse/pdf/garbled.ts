import { UNKNOWN } from "./symbols.ts";

const SAMPLE_LENGTH = 150;
const MIN_SAMPLE_LENGTH = 40;
const MIN_UNKNOWN = 3;
/** Two unknown characters together, or one within a word or beside a figure. One alone is a bullet or an ornament. */
const LOST = /\ufffd ?[\ufffd\d]|[\p{L}\d]\ufffd|\d ?\ufffd|\ufffd\p{L}/u;

/** Whether a page's fonts give so much nonsense that OCR will do better. */
export function isGarbled(runs: { text: string }[]): boolean {
  let [length, unknown, sample] = [0, 0, ""];
  for (const { text } of runs) {
    length += text.length;
    if (text.length > 1 && text.includes(UNKNOWN)) unknown += text.match(/\ufffd{2,}/g)?.join("").length ?? 0;
    if (sample.length < SAMPLE_LENGTH && text.length > 12) sample += text;
  }
  return (unknown >= MIN_UNKNOWN && unknown > length / 100) || isNonsense(sample);
}

/** A font with a wrong map gives signs in the middle of words, or Latin words without vowels. */
function isNonsense(sample: string): boolean {
  if (sample.length < MIN_SAMPLE_LENGTH) return false;
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  const letters = count(/[a-z]/gi);
  if (
    count(/[!"#$%&'*+][!"#&'*+]|[!"#&*+][$%()\d]|[¡-¿][¡-ÿ]/g) > sample.length / 10 &&
    new Set(sample).size > 12
  )
    return true;
  return letters > 0.6 * sample.length && count(/[aeiouy]/gi) < 0.18 * letters;
}

export function hasUnknownCharacters(text: string): boolean {
  return text.includes(UNKNOWN) && LOST.test(text);
}

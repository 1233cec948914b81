// One thing, written in several ways: 1,250,000 and 1250000; netRevenue and net revenue.
import { splitWords } from "./words.ts";

/** With a dot or a space, one group alone is more likely a fraction or the next number. */
const GROUPED_NUMBER =
  /(?<![\d.])\d{1,3}(?:(?:,\d\d)*(?:,\d{3})+|(?:['’\u00a0\u2009\u202f]\d{3})+|(?:\.\d{3}){2,}|(?: \d{3}){2,})(?!\d)/g;
const MAX_NUMBER_CHARS = 24;
const JOINED_WORDS = /(?<![A-Za-z])[A-Z]*[a-z]+[A-Z][A-Za-z]*/g;
const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/nrt])/g;

export function withoutDigitGroups(text: string): string {
  return text.replace(GROUPED_NUMBER, (number) => number.replace(/\D/g, ""));
}

export function splitAtCapitals(text: string): string {
  return text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ");
}

/** Adds the other spelling beside each. The groups of a number stay, since in a CSV file they may be cells. */
export function withBothSpellings(text: string): string {
  const numbered = text.replace(GROUPED_NUMBER, (number) =>
    number.length > MAX_NUMBER_CHARS ? number : `${number.replace(/\D/g, "")} ${number}`,
  );
  if (!/[a-z][A-Z]/.test(text)) return numbered;
  return numbered.replace(JOINED_WORDS, (word) => `${word} ${splitAtCapitals(word)}`);
}

/** The words that a word of a question is joined from, if any. */
export function partsOf(word: string): string[] {
  const parts = splitWords(splitAtCapitals(word));
  return parts.length > 1 ? parts : [];
}

export function unescapeJson(text: string): string {
  return text.replace(JSON_ESCAPE, (escaped) => JSON.parse(`"${escaped}"`));
}

import type { Range } from "./place.ts";

/** One way to compare a quote with a text. */
interface Reading {
  /** What does not count. */
  skipped: RegExp;
  /** Makes alike characters the same, and keeps the length. */
  fold(text: string): string;
}

const EXACT: Reading = { skipped: /(?<=\s)\s+/g, fold: (text) => text.replace(/\s/g, " ") };

/** A reader who selects words does not see Markdown's marks, a link's target or a table's rules. */
const AS_SHOWN: Reading = {
  skipped: /\]\([^()\n]{0,500}\)|[\s*_~`|#>\\[\u00ad]+|\]/g,
  fold: (text) =>
    text
      .replace(/[‘’]/g, "'")
      .replace(/[“”„]/g, '"')
      .replace(/[‐‑–—−]/g, "-")
      .replaceAll("İ", "i")
      .toLowerCase(),
};

const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const MAX_OCCURRENCES = 10_000;

/** Those that touch `within`. Exact ones if there are any, and among them whole words: "12" does not mean the end of "2012". */
export function occurrencesOf(
  quote: string,
  text: string,
  within: Range = { start: 0, end: text.length },
): Range[] {
  const margin = 4 * quote.length + 500;
  const offset = Math.max(0, within.start - margin);
  const nearby = text.slice(offset, within.end + margin);
  const splitsWord = (at: number) => [at - 1, at].every((side) => WORD_CHARACTER.test(text[side] ?? ""));
  for (const reading of [EXACT, AS_SHOWN]) {
    for (const spelling of new Set([quote, quote.normalize("NFC"), quote.normalize("NFD")])) {
      const [whole, partial]: [Range[], Range[]] = [[], []];
      for (const found of search(spelling.trim(), nearby, reading)) {
        const [start, end] = [found.start + offset, found.end + offset];
        const kind = splitsWord(start) || splitsWord(end) ? partial : whole;
        if (start < within.end && end > within.start && kind.length < MAX_OCCURRENCES)
          kind.push({ start, end });
      }
      if (whole.length + partial.length > 0) return whole.length > 0 ? whole : partial;
    }
  }
  return [];
}

/** Searches a copy that lacks what is skipped, since a pattern that allowed for it could take quadratic time. */
function* search(quote: string, text: string, { skipped, fold }: Reading): Generator<Range> {
  const [needle, haystack] = [quote, text].map((each) => fold(each.replace(skipped, ""))) as [string, string];
  if (needle === "") return;
  const gaps = text.matchAll(skipped);
  let [gap, shift] = [gaps.next().value, 0];
  const inText = (at: number) => {
    for (; gap && gap.index <= at + shift; gap = gaps.next().value) shift += gap[0].length;
    return at + shift;
  };
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + needle.length))
    yield { start: inText(at), end: inText(at + needle.length - 1) + 1 };
}

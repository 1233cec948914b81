import type { Phrase } from "./phrase.ts";

/** Stands for a hyphen that ends a line, and for the line break, until `mendHyphens` has settled it. */
export const LINE_END_HYPHEN = "\u0002";
const WORD_BEFORE = /\p{L}{0,40}$/u;
const WORD_AFTER = /^\p{L}{0,40}/u;
const LETTER = /\p{L}/u;
/** Scripts that put no space between words. */
const UNSPACED = /[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
/** English words that begin a compound far more often than they begin a longer word. */
const COMPOUND_HEADS =
  /^(?:non|self|well|cross|half|quasi|long|short|third|high|low|full|year|two|three|five|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)$/;
const COMPOUND_TAILS = /^(?:based|related|term|owned|party|specific|free|only|like|scale|looking)$/;
const SUFFIXES =
  /^(?:ing|ings|ed|er|ers|est|ly|ness|ments?|[st]ions?|tive|able|ible|ity|ties|ous|ance|ence|ture)$/;
/** How many pages on each side are searched for a word's spelling. */
const NEARBY_PAGES = 15;

/** Marks the hyphen with which a line ends, if a word goes on in the next. */
export function markHyphen(line: string, next: string): string {
  const last = line.at(-1);
  if (last !== "-" && last !== "\u2010" && last !== "\u00ad") return line;
  const isSplit = /[\p{L}\d]/u.test(line.at(-2) ?? "") && /^[\p{L}\d]/u.test(next);
  return isSplit ? line.slice(0, -1) + LINE_END_HYPHEN : line;
}

/** The lines of one cell, as one. */
export function joinWrapped(lines: Pick<Phrase, "text">[]): string {
  return lines.reduce((all, { text }) => {
    const marked = markHyphen(all, text);
    const isGlued =
      marked !== all || !all || (UNSPACED.test(all.at(-1) ?? "") && UNSPACED.test(text[0] ?? ""));
    return isGlued ? marked + text : `${all} ${text}`;
  }, "");
}

/**
 * Settles each hyphen at a line's end: "infor-mation" loses it and "long-term" keeps it.
 * The document's own spelling elsewhere decides, then the two halves, and failing that its habit with other words.
 */
export function mendHyphens(pages: string[]): string[] {
  const pieces = pages.map((page) => page.split(LINE_END_HYPHEN));
  const votes = pieces.map((page, number) => {
    const nearby = pages.slice(Math.max(0, number - NEARBY_PAGES), number + NEARBY_PAGES);
    return page.slice(1).map((after, index) => voteToJoin(page[index] ?? "", after, nearby));
  });
  const habit = votes.flat().reduce((sum, vote) => sum + Math.trunc(vote), 0) >= 0 ? 1 : -1;
  return pieces.map((page, number) =>
    page.reduce((text, piece, index) => {
      const vote = votes[number]?.[index - 1] || habit;
      // As in "pre- and post-war".
      if (/^(?:and|or|und|oder) /.test(piece) && vote < 1) return `${text}- ${piece}`;
      return text + (vote > 0 ? "" : "-") + piece;
    }),
  );
}

/** Positive to join. Only a whole vote, which rests on the document's spelling, tells of its habit. */
function voteToJoin(before: string, after: string, pages: string[]): number {
  const head = WORD_BEFORE.exec(before.slice(-40))?.[0] ?? "";
  const tail = WORD_AFTER.exec(after)?.[0] ?? "";
  if (!head || !tail) return -0.5;
  // Without its first letter, which may be a capital.
  const isSpelled = (word: string) => pages.some((page) => hasEnding(page, word.slice(1)));
  if (isSpelled(`${head}-${tail}`)) return -1;
  if (isSpelled(head + tail)) return 1;
  if (SUFFIXES.test(tail)) return 0.5;
  const isCompound =
    COMPOUND_HEADS.test(head.toLowerCase()) ||
    COMPOUND_TAILS.test(tail) ||
    before.at(-head.length - 1) === "-" ||
    /\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}/u.test(head.slice(-2) + tail[0]);
  return isCompound ? -0.5 : 0;
}

function hasEnding(page: string, ending: string): boolean {
  for (let at = page.indexOf(ending); at > 0; at = page.indexOf(ending, at + 1))
    if (LETTER.test(page[at - 1] ?? "") && !LETTER.test(page[at - 2] ?? "")) return true;
  return false;
}

import { Span, skip, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { settingOf } from "./setting.ts";

const CLOSERS = String.raw`[\p{Pe}\p{Pf}"'*_]*(?:\[\^?\w{1,20}\]|\[\[cite:[^\]\n]{1,500}\]\])*`;
/** Code and links are passed over, since a full stop in them ends nothing. */
const STOPS = new RegExp(
  String.raw`\x60[^\x60\n]{0,500}\x60|\[[^\][\n]{0,500}\]\([^()\n]{0,2000}\)|([\p{Sentence_Terminal}…]+${CLOSERS})|\n`,
  "gu",
);
const ENDS_SENTENCE = new RegExp(String.raw`[\p{Sentence_Terminal}…]${CLOSERS}$`, "u");
/** These end a sentence without a space after them. */
const WIDE_STOP = /[。！？｡]/;
const ABBREVIATION =
  /(?<![\p{L}\p{N}'’])(\p{L}|(\p{L}\.)+\p{L}|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Inc|Ltd|Corp|Co|Bros|Dept|Gen|Gov|Sen|Rep|Rev|Hon|Fig|Eq|Art|Sec|Ch|Vol|Nos?|Nr|Abs|Hr|Fr|Mme|Sra|vs|cf|ca|pp|al|approx|est|incl|excl|avg|bzw|vgl|ggf|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)$/u;
/** These follow a name, so they often end a sentence too. */
const AFTER_NAME = /\b(Inc|Ltd|Corp|Co|Bros|Jr|Sr|S\.A|N\.V|B\.V)$/;
/** "Ltd. The Board" and "Ltd. Payment is" begin a sentence, unlike "Inc. Chairman Lee". */
const OPENING = /(The|This|That|These|An?|I|In|On|Our|Its|Their)\s|\p{Lu}\p{Ll}+,? [\p{Ll}\d]/uy;
/** In "am 3. Mai" the full stop marks an ordinal. */
export const GERMAN_MONTH =
  /(Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember)\b|(April|August|September|November) \d{4}/y;
const LOWER_CASE = /\p{Ll}/uy;
/** Between sentences of a quotation there are also its `>` marks. */
const LAYOUT = /(?:(?<=[.!?])\u00a0)?[ \t]*(?:\r?\n[ \t>]*)*/y;
/** A line this long that ends in no punctuation was probably wrapped. */
const WRAPPED_LENGTH = 50;
const MAX_LINES_PER_SENTENCE = 12;

const SENTENCE: TextKind = {
  name: "sentence",
  order: "prose",
  setting: settingOf,
  label: ({ source }, ordinal) => (ENDS_SENTENCE.test(source.slice(-600)) ? undefined : `line ${ordinal()}`),
  value: ({ source }) => source.replace(/(?<![ \t])[ \t]*\r?\n[ \t>]*/g, " "),
};

const ONLY_SENTENCE: TextKind = { ...SENTENCE, label: () => "" };

export const PARAGRAPH: TextKind = {
  name: "paragraph",
  order: "prose",
  isRenamable: true,
  needsChildren: true,
  mayDivideAnew: true,
  setting: settingOf,
  read: sentencesOf,
  gap: ({ previous, nearby }) =>
    ENDS_SENTENCE.test(previous.source.slice(-600))
      ? nearby || (WIDE_STOP.test(previous.source) ? "" : " ")
      : "\n",
};

/**
 * Splits a paragraph at the ends of sentences, and of lines that are not merely wrapped. In doubt it does not split,
 * which can cost a conflict. `Intl.Segmenter` splits after "Dr.", and differs between the server's Node and a browser.
 */
function sentencesOf({ text, start, end, source }: Span): Span[] {
  const sentences: Span[] = [];
  let from = 0;
  /** Line breaks that are wraps if the sentence goes on to a full stop, and otherwise end one each. */
  let breaks: number[] = [];
  const cutAt = (at: number) => {
    const stop = withoutSpaceBefore(source, at, from);
    if (stop > from)
      sentences.push(
        new Span(stop - from === source.length ? ONLY_SENTENCE : SENTENCE, text, start + from, start + stop),
      );
    from = Math.max(from, skip(LAYOUT, source, at));
  };
  const cutLines = () => {
    for (const at of breaks) cutAt(at);
    breaks = [];
  };
  for (const { 0: found, 1: stop, index } of source.matchAll(STOPS)) {
    if (index < from) continue;
    if (found === "\n") {
      breaks.push(index);
      if (breaks.length > MAX_LINES_PER_SENTENCE || !mayBeWrap(source, index)) cutLines();
    } else if (stop && endsSentence(source, from, index, stop)) {
      breaks = [];
      cutAt(index + stop.length);
    }
  }
  cutLines();
  cutAt(end - start);
  return sentences;
}

function endsSentence(source: string, from: number, at: number, stop: string): boolean {
  const end = at + stop.length;
  const next = skip(LAYOUT, source, end);
  if (WIDE_STOP.test(stop) || next === source.length) return true;
  if (next === end) return false;
  const before = source.slice(Math.max(0, at - 12), at);
  const isLineEnd = source.slice(end, next).includes("\n");
  if (!isLineEnd && skip(LOWER_CASE, source, next) > next) return false;
  if (stop[0] !== ".") return true;
  // A name with no word before it, as in "Acme Ltd. London will close", is no sentence.
  if (AFTER_NAME.test(before) && skip(OPENING, source, next) > next)
    return /\s\p{Ll}/u.test(source.slice(Math.max(from, at - 200), at));
  const isOrdinal = /(^|\s)\d\d?$/.test(before) && skip(GERMAN_MONTH, source, next) > next;
  // A line that ends "Vendor A." is far more common than one that wraps after an initial.
  const isAbbreviation = ABBREVIATION.test(before) && !(isLineEnd && / \p{L}$/u.test(before));
  return !isOrdinal && !isAbbreviation;
}

function mayBeWrap(source: string, lineFeed: number): boolean {
  const line = source.slice(source.lastIndexOf("\n", lineFeed - 1) + 1, lineFeed);
  if (/(:| {2}|\\)\r?$/.test(line.slice(-3))) return false;
  const next = skip(LAYOUT, source, lineFeed);
  return line.length >= WRAPPED_LENGTH || skip(LOWER_CASE, source, next) > next;
}

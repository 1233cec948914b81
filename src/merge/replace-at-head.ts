import type { Clash } from "../model/errors.ts";
import { editsOf } from "./diff/edits.ts";
import { type Replacement, withEndingsOf } from "./edit/replace.ts";
import { WHOLE_FILE } from "./engine/location.ts";
import { formatOf } from "./formats.ts";
import { mergeText } from "./merge-text.ts";
import type { Sides } from "./sides.ts";

/** A text, cut around the one place where the old text stands. */
interface Around {
  before: string;
  after: string;
}

/** These scripts put no spaces between words. */
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
const WORD = new RegExp(
  `${UNSPACED}|(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}_]|(?<=\\d)[.,](?=\\d)|-(?=\\d))+`,
  "gu",
);
/** What names a line, as in `Ana: open`, `port = 80` or `7,open`. */
const LABEL = /^[\s|]*([^:=|\t,;]{1,60})(?:[:=|\t]|[,;](?! ))/;
const NAME = /"(?:[^"\\]|\\.)*"/g;
/** A list item is identified by its words, which both writers have changed. */
const OWN_WORDS = /item "(?:[^"\\]|\\.)*"(?:, (?:sentence|paragraph) \d+)*$/;
const EDGE_CHARS = 100;

/**
 * Makes a replacement in `theirs` although it clashed there, as when both changed one sentence.
 * Undefined unless the old text stands untouched, in the very thing that it was read in.
 */
export async function replaceAtHead(
  path: string,
  sides: Sides<string>,
  replacement: Replacement,
  clashes: Clash[],
): Promise<string | undefined> {
  if (!clashes.every(isEditOfBoth)) return undefined;
  const [old, fresh] = [
    withEndingsOf(sides.theirs, replacement.old),
    withEndingsOf(sides.theirs, replacement.new),
  ];
  const now = around(sides.theirs, old);
  if (!now) return undefined;
  // With the clashing parts put back as they were read, old text that is now elsewhere occurs twice.
  const reset = await mergeText(path, sides, { winner: "base" });
  const then = "merged" in reset && around(reset.merged, old);
  if (!then || (isMade(now, old, fresh) && !isMade(then, old, fresh))) return undefined;
  const isSame =
    keepsItsWords(then, now, old) && keepsItsLine(path, then, now, old) && !hasCrossed(then, now);
  if (!isSame) return undefined;
  const text = now.before + fresh + now.after;
  const isNamedAlike =
    (await namesEdited(path, sides.base, sides.mine)) === (await namesEdited(path, sides.theirs, text));
  return isNamedAlike ? text : undefined;
}

/** The sections, records and keys that an edit lies in. One with another name may have taken the place of the first. */
async function namesEdited(path: string, before: string, after: string): Promise<string | undefined> {
  const isProse = formatOf(path) === "prose";
  return (await editsOf(path, before, after))
    ?.flatMap(({ where }) => (isProse ? where.replace(OWN_WORDS, "") : where).match(NAME) ?? [])
    .join();
}

/** False if one side added or deleted the node, or if the whole file clashes. */
function isEditOfBoth({ where, base, theirs, mine }: Clash): boolean {
  return where !== WHOLE_FILE && base !== null && theirs !== null && mine !== null;
}

function around(text: string, old: string): Around | undefined {
  const at = text.indexOf(old);
  if (at < 0 || text.includes(old, at + 1)) return undefined;
  return { before: text.slice(0, at), after: text.slice(at + old.length) };
}

/** Whether what the new text adds around the old is there already. */
function isMade({ before, after }: Around, old: string, fresh: string): boolean {
  const at = fresh.indexOf(old);
  return at >= 0 && before.endsWith(fresh.slice(0, at)) && after.startsWith(fresh.slice(at + old.length));
}

/** The 5 of `15` or `5.5` is not the 5 that was read. */
function keepsItsWords(then: Around, now: Around, old: string): boolean {
  const [one, other] = [then, now].map(({ before, after }) => {
    const lead = before.slice(-EDGE_CHARS);
    const words = [...(lead + old + after.slice(0, EDGE_CHARS)).matchAll(WORD)];
    return words
      .filter(({ index, 0: word }) => index + word.length > lead.length && index < lead.length + old.length)
      .join(" ");
  });
  return one === other;
}

/** A line under another heading, with another label, or with none of its other words may be another record's. */
function keepsItsLine(path: string, then: Around, now: Around, old: string): boolean {
  const [was, is] = [lineOf(then), lineOf(now)];
  // In prose the clash is one sentence, which may run over several lines.
  if (was.above !== is.above && formatOf(path) !== "prose") return false;
  const label = LABEL.exec(was.before)?.[1]?.trim();
  if (label !== undefined && label !== LABEL.exec(is.before)?.[1]?.trim()) return false;
  const others = wordsOf(`${was.before} ${was.after}`);
  const kept = new Set(wordsOf(`${is.before} ${is.after}`));
  return others.length < wordsOf(old).length || others.some((word) => kept.has(word));
}

function lineOf({ before, after }: Around): Around & { above: string } {
  const start = Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1;
  return {
    above: before.slice(0, start),
    before: before.slice(start),
    after: after.split(/[\r\n]/, 1)[0] ?? "",
  };
}

/** A word that went from one side of the old text to the other shows that it has changed places. */
function hasCrossed(then: Around, now: Around): boolean {
  const [before, after] = [growth(then.before, now.before), growth(then.after, now.after)];
  return [...before].some(([word, count]) => count * (after.get(word) ?? 0) < 0);
}

/** How much more often each word occurs. */
function growth(was: string, is: string): Map<string, number> {
  const counts = new Map<string, number>();
  if (was === is) return counts;
  for (const word of wordsOf(was)) counts.set(word, (counts.get(word) ?? 0) - 1);
  for (const word of wordsOf(is)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

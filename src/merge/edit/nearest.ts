import search from "approx-string-match";
import { clipped } from "../../model/describe.ts";

/** The search costs the text's length times that of the probe, which is the start of what is wanted. */
const MAX_WORK = 256 * 1024 ** 2;
const PROBE_CHARS = { least: 32, most: 512 };
const MAX_WRONG_SHARE = 0.4;
const SHOWN_CHARS = 300;
const LEAD_CHARS = 100;
const DIFFERENCE_CHARS = 40;

const NAMES: Record<string, string> = {
  " ": "a space",
  "\t": "a tab",
  "\n": "a line break",
  "\r": "a carriage return",
  "\u00a0": "a no-break space",
  "\u00ad": "a soft hyphen",
  "\u2009": "a thin space",
  "\u200b": "a zero-width space",
  "\u202f": "a narrow no-break space",
};

/** Counted from 1. */
export function lineAt(text: string, index: number): number {
  const [ending, before] = [/\r\n?|\n/g, text.slice(0, index)];
  let line = 1;
  while (ending.test(before)) line++;
  return line;
}

/** Says which part of `text` is most like `old`, which it lacks, and where the two first differ. */
export function describeNearest(text: string, old: string): string | undefined {
  const probeChars = Math.min(PROBE_CHARS.most, Math.max(PROBE_CHARS.least, MAX_WORK / text.length));
  const probe = old.slice(0, probeChars);
  const matches = search(text, probe, Math.floor(probe.length * MAX_WRONG_SHARE));
  // Matches that are as good often share a start. The longest has a replaced last character, not a missing one.
  const match = matches.findLast(({ start }) => start === matches[0]?.start);
  if (!match) return undefined;
  const found = text.slice(match.start, match.end + old.length - probe.length);
  const [same, has, wanted] = difference([...found], [...old]);
  const from = Math.max(0, same - LEAD_CHARS);
  const shown = (from > 0 ? "…" : "") + clipped(found.slice(from).toWellFormed(), SHOWN_CHARS);
  const line = lineAt(text, match.start + same);
  return `The nearest text is "${shown}". In line ${line} it has ${named(has)} where \`old\` has ${named(wanted)}.`;
}

/** How long the common start is, and what each has next: all that differs, or its first character if that is much. */
function difference(found: string[], old: string[]): [same: number, has: string, wanted: string] {
  let [start, end] = [0, 0];
  const shorter = Math.min(found.length, old.length);
  while (start < shorter && found[start] === old[start]) start++;
  while (start + end < shorter && found.at(-1 - end) === old.at(-1 - end)) end++;
  const [has = [], wanted = []] = [found, old].map((side) => side.slice(start, side.length - end));
  const count = Math.max(has.length, wanted.length) > DIFFERENCE_CHARS ? 1 : undefined;
  return [
    found.slice(0, start).join("").length,
    has.slice(0, count).join(""),
    wanted.slice(0, count).join(""),
  ];
}

/** Characters that look like others, or like nothing, get their number. */
function named(text: string): string {
  if (text === "") return "nothing";
  const odd = [...new Set(text.match(/\P{ASCII}/gu))].slice(0, 4).map((character) => {
    const number = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
    return NAMES[character] && character !== text ? `${number}, ${NAMES[character]}` : number;
  });
  const name = Object.hasOwn(NAMES, text) ? NAMES[text] : JSON.stringify(text);
  return odd.length > 0 ? `${name} (${odd.join("; ")})` : `${name}`;
}

import type { Clash, Conflict } from "./errors.ts";

const MAX_TEXT_CHARS = 4000;
/** For all the clashes of one reply. */
const MAX_REPLY_CHARS = 250_000;
/** Once that budget is used up, each file still lists its first clash, cut to this length. */
const BRIEF_TEXT_CHARS = 60;
const CHARS_PER_CLASH = 50;

/** The clash of a name that one side gave to a file and the other to a folder. */
export function fileAgainstFolder(name: string, file: "mine" | "theirs"): Clash {
  const has = (side: typeof file) => (side === file ? "a file" : "a folder");
  return { where: `the name ${JSON.stringify(name)}`, base: null, theirs: has("theirs"), mine: has("mine") };
}

/** Keeps a reply's size in bounds. `moreClashes` counts those that an entry leaves out. */
export function boundClashes<Item extends Pick<Conflict, "clashes" | "moreClashes">>(
  conflicts: Item[],
): Item[] {
  let room = MAX_REPLY_CHARS;
  return conflicts.map((conflict) => {
    const { clashes: all, moreClashes = 0 } = conflict;
    if (!all) return conflict;
    const clashes: Clash[] = [];
    for (const whole of all) {
      if (room <= 0 && clashes.length > 0) break;
      const clash = shortened(whole, room > 0 ? MAX_TEXT_CHARS : BRIEF_TEXT_CHARS);
      room -= CHARS_PER_CLASH + Object.values(clash).join("").length;
      clashes.push(clash);
    }
    const more = moreClashes + all.length - clashes.length;
    return { ...conflict, clashes, ...(more > 0 && { moreClashes: more }) };
  });
}

/** Cuts each text to the part around the first difference, with `…` for what is left out. */
export function shortened({ where, base, theirs, mine }: Clash, maxChars = MAX_TEXT_CHARS): Clash {
  const texts = [base, theirs, mine].filter((text) => text !== null);
  const fits = texts.every((text) => text.length <= maxChars);
  const start = fits ? 0 : Math.max(sharedLength(texts) - Math.floor(maxChars / 4), 0);
  const part = (text: string | null) => text && cut(text, start, maxChars);
  return { where: cut(where, 0, MAX_TEXT_CHARS), base: part(base), theirs: part(theirs), mine: part(mine) };
}

function cut(text: string, start: number, maxChars: number): string {
  const rest = start > 0 ? `…${text.slice(start)}` : text;
  return (rest.length > maxChars ? `${rest.slice(0, maxChars - 1)}…` : rest).toWellFormed();
}

function sharedLength(texts: string[]): number {
  const [first = "", ...others] = new Set(texts);
  if (others.length === 0) return 0;
  let length = 0;
  while (others.every((text) => text[length] === first[length])) length++;
  return length;
}

import { MAX_DEPTH } from "../../markup/tree.ts";
import { Unreadable } from "../../reading.ts";

export interface Word {
  word: string;
  value?: number;
}

/** A group in braces. Its text is bytes in the code page of its font, one in each character. */
export interface Group {
  /** Its first word, which says what it is. */
  name?: string;
  /** Readers that do not know its name are to skip it. */
  isOptional?: boolean;
  items: (Group | Word | string | Buffer)[];
}

const TOKEN = /\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([\da-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)/gs;

export function parseRtf(bytes: Buffer): { root: Group; isCutShort: boolean } {
  const source = bytes.toString("latin1");
  const top: Group = { items: [] };
  // A Unicode character is followed by `fallbacks` others, for readers that lack it.
  const open = [{ group: top, fallbacks: 1 }];
  let skipped = 0;
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(source); match; match = tokens.exec(source)) {
    const [, word, digits, hex, symbol, brace, plain] = match;
    const level = open.at(-1) as (typeof open)[number];
    const { items } = level.group;
    const value = digits === undefined ? undefined : Number(digits);
    const text =
      plain?.replace(/[\r\n]/g, "") ??
      (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : symbol?.match(/[\\{}]/)?.[0]);
    if (brace) {
      skipped = 0;
      if (brace === "{") {
        const group = { items: [] };
        items.push(group);
        open.push({ ...level, group });
      } else if (open.length > 2 || isLastBrace(source, tokens.lastIndex)) open.pop();
      if (open.length === 1) break;
      if (open.length > MAX_DEPTH) throw Unreadable.tooDeep();
    } else if (text !== undefined) {
      const kept = text.slice(skipped);
      skipped = Math.max(skipped - text.length, 0);
      if (kept) items.push(typeof items.at(-1) === "string" ? items.pop() + kept : kept);
    } else if (word === "bin") {
      const start = tokens.lastIndex;
      tokens.lastIndex += Math.max(value ?? 0, 0);
      items.push(bytes.subarray(start, tokens.lastIndex));
      if (tokens.lastIndex > source.length) break;
    } else if (symbol === "*" && items.length === 0) level.group.isOptional = true;
    else if (word === "uc") level.fallbacks = value ?? 1;
    else {
      skipped = word === "u" ? level.fallbacks : 0;
      if (items.length === 0) level.group.name = word;
      items.push({ word: word ?? symbol ?? "", value });
    }
  }
  return { root: groupsIn(top)[0] ?? top, isCutShort: open.length > 1 };
}

/** A stray brace must not end the document early. */
function isLastBrace(source: string, after: number): boolean {
  return !source.includes("}", after) || !/\\[a-z]/.test(source.slice(after, after + 1000));
}

export function isGroup(item: Group["items"][number]): item is Group {
  return typeof item !== "string" && "items" in item;
}

export function isWord(item: Group["items"][number]): item is Word {
  return typeof item !== "string" && "word" in item;
}

export function groupsIn(group: Group | undefined): Group[] {
  return group?.items.filter(isGroup) ?? [];
}

/** The outermost groups with one of these names. */
export function findGroups(group: Group | undefined, ...names: string[]): Group[] {
  return groupsIn(group).flatMap((child) =>
    names.includes(child.name ?? "") ? child : findGroups(child, ...names),
  );
}

/** A word of the group's own. */
export function wordIn(group: Group | undefined, word: string): Word | undefined {
  return group?.items.find((item): item is Word => isWord(item) && item.word === word);
}

/** The bytes of a picture or an object. */
export function dataIn(group: Group | undefined): Buffer {
  const { items = [] } = group ?? {};
  return (
    items.find(Buffer.isBuffer) ??
    Buffer.from(
      items
        .filter((item) => typeof item === "string")
        .join("")
        .replace(/\s/g, ""),
      "hex",
    )
  );
}

import { isUtf8 } from "node:buffer";
import type { Budget } from "../budget.ts";
import { allSides, mapSides, type Outcome, pickChanged, type Sides } from "../sides.ts";
import { compact, keyOf, type Member, type Outline, outlineOf } from "./json-outline.ts";
import { regionsOf } from "./regions.ts";
import { bomOf } from "./text.ts";

const STEPS_PER_MEMBER = 50;

class KeyClash extends Error {}

/** Merges three texts that passed `checkJson` key by key. Values are copied as written. */
export function mergeJson(sides: Sides, budget: Budget): Outcome {
  const encoding = allSides(sides).every((bytes) => isUtf8(bytes)) ? "utf8" : "latin1";
  const texts = mapSides(sides, (bytes) => bytes.toString(encoding, bomOf(bytes).length));
  const pick = (part: (text: string) => string) => pickChanged(mapSides(texts, part));
  try {
    const roots = mapSides(texts, (text) => text.trim());
    const value = mergeValues(roots, [], budget);
    const before = pick((text) => text.slice(0, -text.trimStart().length));
    const after = pick((text) => text.slice(text.trimEnd().length));
    const bom = Buffer.from(pickChanged(mapSides(sides, bomOf)), "latin1");
    return {
      merged: Buffer.concat([bom, Buffer.from(convertEndings(before + value + after, texts), encoding)]),
    };
  } catch (error) {
    if (error instanceof KeyClash) return { reason: error.message };
    throw error;
  }
}

/** When one side gave the whole file another line ending, the other side's new lines take it too. */
function convertEndings(merged: string, texts: Sides<string>): string {
  const endings = mapSides(texts, (text) => [...new Set(text.match(/\r\n?|\n/g))].join(" "));
  const ending = pickChanged(endings);
  return ending === endings.base || !/^\r?\n$/.test(ending) ? merged : merged.replace(/\r?\n/g, ending);
}

function mergeValues(values: Sides<string>, path: string[], budget: Budget): string {
  if (values.base === values.theirs || values.base === values.mine) return pickChanged(values);
  for (const value of allSides(values)) budget.spend(value.length / 2);
  const bracket = values.base[0];
  if ((bracket === "{" || bracket === "[") && allSides(values).every((value) => value[0] === bracket)) {
    const outlines = mapSides(values, outlineOf);
    for (const { members } of allSides(outlines)) budget.spend(members.length * STEPS_PER_MEMBER);
    const members = (bracket === "{" ? mergeObjects : mergeArrays)(outlines, path, budget);
    if (members) return print(members, outlines);
  }
  const base = compact(values.base);
  if (compact(values.theirs) === base) return values.mine;
  if (compact(values.mine) === base) return values.theirs;
  throw clashAt(path);
}

function mergeObjects(outlines: Sides<Outline>, path: string[], budget: Budget): Member[] {
  const objects = mapSides(outlines, ({ members }) => new Map(members.map((m) => [keyOf(m.label), m])));
  for (const key of objects.base.keys()) {
    if (!objects.theirs.has(key) && !objects.mine.has(key)) throw clashAt([...path, key]);
  }
  return orderKeys(objects).flatMap((key) => {
    const { base, theirs, mine } = mapSides(objects, (object) => object.get(key));
    if (base && theirs && mine) return mergeMembers({ base, theirs, mine }, [...path, key], budget);
    const only = (theirs ?? mine) as Member;
    if ((theirs && mine) || (base && compact(base.value) !== compact(only.value))) {
      throw clashAt([...path, key]);
    }
    return base ? [] : only;
  });
}

/** Their order, unless I reordered. A key that only the other side has follows its neighbour there. */
function orderKeys({ base, theirs, mine }: Sides<Map<string, Member>>): string[] {
  const keptByMe = [...base.keys()].filter((key) => mine.has(key));
  const reordered = [...mine.keys()].filter((key) => base.has(key)).some((key, n) => key !== keptByMe[n]);
  const [frame, other] = reordered ? [mine, theirs] : [theirs, mine];
  const ahead = new Map<string, string[]>();
  let waiting: string[] = [];
  for (const key of other.keys()) {
    if (frame.has(key)) {
      ahead.set(key, waiting);
      waiting = [];
    } else waiting.push(key);
  }
  return [...frame.keys()].flatMap((key) => [...(ahead.get(key) ?? []), key]).concat(waiting);
}

/** Items merge as lines do, and an object that both edited merges by key. A one-line list is one value. */
function mergeArrays(outlines: Sides<Outline>, path: string[], budget: Budget): Member[] | undefined {
  const { open, members: old } = outlines.base;
  if (!/[\r\n]/.test(open) && !old.every(isObject)) return undefined;
  const items = mapSides(outlines, ({ members }) => members.map((member) => compact(member.value)));
  return regionsOf(items, false, budget).flatMap(({ changedBy, start, end }) => {
    const cut = (side: keyof Sides) => outlines[side].members.slice(start[side], end[side]);
    if (changedBy === "theirs" || changedBy === "mine") return cut(changedBy);
    const parts = { base: cut("base"), theirs: cut("theirs"), mine: cut("mine") };
    const isOneObject = (part: Member[]) => part.length === 1 && part.every(isObject);
    if (changedBy === "both" && !allSides(parts).every(isOneObject)) throw clashAt(path);
    return parts.base.map((_, n) => {
      const members = mapSides(parts, (part) => part[n] as Member);
      return mergeMembers(members, [...path, String(start.base + n)], budget);
    });
  });
}

function isObject(member: Member): boolean {
  return member.value.startsWith("{");
}

function mergeMembers(members: Sides<Member>, path: string[], budget: Budget): Member {
  const values = mapSides(members, (member) => member.value);
  return {
    separator: pickChanged(mapSides(members, (member) => member.separator)),
    label: pickChanged(mapSides(members, (member) => member.label)),
    value: mergeValues(values, path, budget),
  };
}

function print(members: Member[], outlines: Sides<Outline>): string {
  // An empty side says nothing about the space around entries.
  const model = allSides(outlines).find((outline) => outline.members.length > 0) ?? outlines.base;
  const layouts = mapSides(outlines, (outline) => (outline.members.length > 0 ? outline : model));
  const open = pickChanged(mapSides(layouts, (layout) => layout.open));
  const close = pickChanged(mapSides(layouts, (layout) => layout.close));
  if (members.length === 0) return open.trim() + close.trim();
  const usual =
    (outlines.theirs.members[1] ?? outlines.mine.members[1])?.separator ??
    `,${open.slice(1) || (members[0]?.label.endsWith(" ") ? " " : "")}`;
  const entries = members.map((m, index) => (index > 0 ? (m.separator ?? usual) : "") + m.label + m.value);
  return open + entries.join("") + close;
}

function clashAt(path: string[]): KeyClash {
  const key = JSON.stringify(path.join(".").slice(0, 200));
  return new KeyClash(path.length > 0 ? `Both changed the key ${key}.` : "Both changed the top-level value.");
}

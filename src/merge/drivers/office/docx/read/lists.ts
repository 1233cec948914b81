import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { groupBy } from "../../../../../collections/group-by.ts";
import type { XmlElement } from "../../xml.ts";
import { isOn, textIn, valOf } from "./elements.ts";
import type { Styles } from "./styles.ts";

const LEVELS = 9;

/** A version's lists. Programs number them anew, so each gets a key from the items that it shares with one of the base. */
export class Lists {
  readonly root: XmlElement | undefined;
  /** By `w:numId`. */
  readonly keys = new Map<string, string>();
  /** The texts of the paragraphs in each list, and the names of the styles that use it. */
  private readonly items = new Map<string, string[]>();
  private readonly usedLevels = new Map<string, Set<number>>();
  private readonly lists: Map<string | undefined, XmlElement>;
  private readonly abstracts: Map<string | undefined, XmlElement>;
  private readonly styles: Styles;

  /** `known` has the keys by id, for a file that a merge has just written. */
  constructor(
    root: XmlElement | undefined,
    styles: Styles,
    stories: XmlElement[],
    base?: Lists,
    known?: Map<string, string>,
  ) {
    this.styles = styles;
    this.root = root;
    const byId = (name: string, id: string) =>
      new Map(this.root?.childrenNamed(name).map((element) => [element.attributes[id], element]));
    this.lists = byId("w:num", "w:numId");
    this.abstracts = byId("w:abstractNum", "w:abstractNumId");
    this.findItems(stories);
    for (const [id, key] of known ?? (base ? this.keysFrom(base) : [])) this.keys.set(id, key);
    const taken = new Set(this.keys.values());
    for (const [id, [first = ""]] of this.items) {
      if (this.keys.has(id)) continue;
      let key = `${base ? "new" : "old"} ${first}`;
      if (taken.has(key)) key += ` ${id}`;
      taken.add(key);
      this.keys.set(id, key);
    }
  }

  /** The level, and on a second line the list. Empty if it is in none. */
  meaningOf(numPr: XmlElement): string {
    const key = this.keys.get(this.idIn(numPr));
    return key === undefined ? "" : `level ${levelIn(numPr) + 1}\n${key}`;
  }

  list(id: string): XmlElement | undefined {
    return this.lists.get(id);
  }

  /** The definition of a list's levels. It may only name a style of lists, which leads to the real one. */
  abstractOf(id: string): XmlElement | undefined {
    const own = this.abstracts.get(valOf(this.lists.get(id), "w:abstractNumId"));
    const link = valOf(own, "w:numStyleLink");
    return (
      (link && [...this.abstracts.values()].find((other) => valOf(other, "w:styleLink") === link)) || own
    );
  }

  level(id: string, level: number): XmlElement | undefined {
    return childAt(this.lists.get(id), level)?.child("w:lvl") ?? childAt(this.abstractOf(id), level);
  }

  levelsInUse(id: string): Set<number> {
    return this.usedLevels.get(id) ?? new Set();
  }

  /** How a level looks, such as `decimal "%1." from 1`. */
  describeLevel(id: string, index: number): string | undefined {
    const level = this.level(id, index);
    if (!level) return undefined;
    const override = childAt(this.lists.get(id), index);
    const start = valOf(override, "w:startOverride") ?? valOf(level, "w:start") ?? "0";
    const style = level.descendants("w:numFmt").at(-1)?.attributes["w:val"] ?? "decimal";
    const { "w:start": left, ...indent } = level.child("w:pPr", "w:ind")?.attributes ?? {};
    const looks = [
      // Programs round lengths differently.
      `indent ${Math.round(Number(left ?? indent["w:left"] ?? 0) / 20)} pt`,
      ...["b", "i"].filter(
        (name) => level.child("w:rPr", `w:${name}`) && isOn(valOf(level, "w:rPr", `w:${name}`)),
      ),
      ...["color", "sz"].flatMap(
        (name) => valOf(level, "w:rPr", `w:${name}`)?.toUpperCase().replace("AUTO", "") || [],
      ),
    ];
    const label = `${style} ${JSON.stringify(valOf(level, "w:lvlText") ?? "")}`;
    return [style === "bullet" ? label : `${label} from ${start}`, ...looks].join(", ");
  }

  /** A paragraph that only sets its level stays in the list of its style. */
  idIn(numPr: XmlElement): string {
    const { styles } = this;
    const style = styles.get(
      valOf(numPr.parent, "w:pStyle") ?? numPr.parent?.parent?.attributes["w:styleId"],
    );
    const inherited = () =>
      styles
        .chain(style)
        .map((one) => valOf(one, "w:pPr", "w:numPr", "w:numId"))
        .findLast(Boolean);
    return valOf(numPr, "w:numId") ?? inherited() ?? "";
  }

  private findItems(stories: XmlElement[]): void {
    const { styles } = this;
    for (const root of this.lists.size > 0 ? [styles.root, ...stories] : []) {
      for (const numPr of root?.descendants("w:numPr") ?? []) {
        const [id, owner] = [this.idIn(numPr), numPr.parent?.parent];
        if (!owner || !this.lists.has(id)) continue;
        const item = owner.name === "w:style" ? `style\n${styles.fullNameOf(owner)}` : textIn(owner);
        getOrInsert(this.items, id, () => []).push(item);
        getOrInsert(this.usedLevels, id, () => new Set()).add(levelIn(numPr));
      }
    }
  }

  /** Pairs lists with the base's, the best pairs first. A style tells most, and then an item in a list that looks the same. */
  private keysFrom(base: Lists): Map<string, string> {
    const holders = groupBy(
      [...base.items].flatMap(([id, items]) => [...new Set(items)].map((item) => ({ id, item }))),
      ({ item }) => item,
    );
    const pairs = [...this.items].flatMap(([id, items]) => {
      const scores = new Map<string, number>();
      for (const item of items) {
        const all = holders.get(item) ?? [];
        const weight = item.startsWith("style\n") ? 1e6 : 1 / all.length;
        for (const { id: old } of all.slice(0, 20)) scores.set(old, (scores.get(old) ?? 0) + weight);
      }
      const looksAlike = (old: string) =>
        [...this.levelsInUse(id)].every(
          (level) => this.describeLevel(id, level) === base.describeLevel(old, level),
        );
      if (base.items.has(id) && looksAlike(id)) scores.set(id, (scores.get(id) ?? 0) + 1e-6);
      return [...scores].map(([old, score]) => ({ id, old, score: looksAlike(old) ? score * 1000 : score }));
    });
    const [keys, taken] = [new Map<string, string>(), new Set<string>()];
    for (const { id, old } of pairs.sort((a, b) => b.score - a.score)) {
      if (keys.has(id) || taken.has(old)) continue;
      keys.set(id, base.keys.get(old) as string);
      taken.add(old);
    }
    return keys;
  }
}

function childAt(list: XmlElement | undefined, level: number): XmlElement | undefined {
  return list?.children.find(({ attributes }) => attributes["w:ilvl"] === String(level));
}

export function levelIn(numPr: XmlElement): number {
  return Math.min(Number(valOf(numPr, "w:ilvl") ?? 0) || 0, LEVELS - 1);
}

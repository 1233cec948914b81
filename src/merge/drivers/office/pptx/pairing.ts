import { groupBy } from "../../../../collections/group-by.ts";
import type { Budget } from "../../../budget.ts";
import { Identity } from "../../../engine/identity.ts";
import type { Kind, Node } from "../../../engine/node.ts";
import { match } from "../../../engine/pairing.ts";
import { Siblings } from "../../../engine/siblings.ts";
import { ALIKE, similarity, wordsIn } from "../../../engine/words.ts";
import { looksAlike } from "../drawing/look.ts";
import { type Item, type ItemType, shapesIn } from "./model.ts";
import { onlyGathers } from "./read/frame.ts";

const WORDED: Kind = { name: "text", order: "listed" };
const STEPS_PER_COMPARISON = 20;

export interface PairingOptions {
  /** Starts the keys of what this version added. */
  side: string;
  /** False where the program has numbered slides and shapes anew. */
  keepsIds: boolean;
  budget: Budget;
}

/** Hides which new slide or shape a link leads to, since each side has its own keys for those. */
export function withoutNewKeys(json: string): string {
  return json.replace(/\\u0000\w+/g, "");
}

/** Gives the base's items their keys. */
export function keyBase(root: Item): void {
  let count = 0;
  const visit = (item: Item) => {
    item.key ??= String(count++);
    for (const child of item.children) {
      if (child.type === "row") keyCells(item, child);
      visit(child);
    }
  };
  visit(root);
}

/** A cell goes by its column. */
function keyCells(table: Item, row: Item): void {
  const columns = childrenOf(table, "column");
  row.children.forEach((cell, at) => {
    cell.key = columns[at]?.key ?? `extra ${at}`;
  });
}

function childrenOf(item: Item | undefined, type: ItemType): Item[] {
  return item?.children.filter((child) => child.type === type) ?? [];
}

/** Finds for each of a version's items the base's item that it is, and gives it that one's key or a new one. */
export function pairVersion(base: Item, root: Item, options: PairingOptions): void {
  let count = 0;
  const visit = (item: Item) => {
    for (const [type, items] of groupBy(item.children, (child) => child.type)) {
      const pairs = new Pairs(childrenOf(item.base, type), items, options.budget);
      if (type === "slide") pairSlides(pairs, options.keepsIds);
      else if (type === "shape") {
        pairShapes(pairs, options.keepsIds);
        pairGrouped(pairs, options);
      } else if (type === "column") pairColumns(pairs);
      else if (type === "row") pairRows(pairs, item);
      else if (type === "cell") pairs.by(({ key }) => key);
      else if (pairs.olds.length === 1 && items.length === 1) pairs.by(() => type);
      else pairs.byWords((paragraph) => worded(paragraph.text));
      const headers = groupBy(type === "column" ? items : [], (column) => column.clues?.name);
      for (const child of items) {
        // Two writers who add a column under one header have added the same column.
        const twins = headers.get(child.clues?.name);
        child.key ??=
          child.base?.key ??
          (twins ? `${child.clues?.name} ${twins.indexOf(child)}` : `\0${options.side}${count++}`);
      }
    }
    for (const child of item.children) {
      // A shape that has taken another form, as a placeholder does when it is filled, has nothing left to compare.
      const { base } = child;
      if (base?.clues?.form !== child.clues?.form) child.base = undefined;
      visit(child);
      child.base = base;
    }
  };
  Object.assign(root, { base, key: base.key });
  visit(root);
}

/** Pairs two lists step by step, each step among those that are left. */
class Pairs {
  readonly olds: Item[];
  readonly news: Item[];
  readonly #taken = new Set<Item>();
  readonly #budget: Budget;

  constructor(olds: Item[], news: Item[], budget: Budget) {
    this.olds = olds;
    this.news = news;
    this.#budget = budget;
  }

  /** Pairs those with the same clue, where neither would accept another. An empty clue is none. */
  by(clueOf: (item: Item) => unknown, accepts: (old: Item, fresh: Item) => boolean = () => true): void {
    const olds = groupBy(
      this.olds.filter((old) => !this.#taken.has(old)),
      clueOf,
    );
    for (const [clue, news] of groupBy(
      this.news.filter(({ base }) => !base),
      clueOf,
    )) {
      const rivals = (clue ? olds.get(clue) : undefined) ?? [];
      this.#budget.spend(rivals.length * news.length * STEPS_PER_COMPARISON);
      const claims = news.map((fresh) => ({
        fresh,
        found: rivals.filter((old) => mayBeOne(old, fresh) && accepts(old, fresh)),
      }));
      const counts = groupBy(
        claims.flatMap(({ found }) => found),
        (old) => old,
      );
      for (const {
        fresh,
        found: [old, another],
      } of claims)
        if (old && !another && counts.get(old)?.length === 1) this.#pair(old, fresh);
    }
  }

  /** Leaves the rest to the engine, which goes by their words and last by their place. */
  byWords(nodeOf: (item: Item) => Node, keepsUnsure = true): void {
    if (this.#taken.size === Math.min(this.olds.length, this.news.length)) return;
    const base = this.olds.map((old) => ({
      ...nodeOf(old),
      key: this.#taken.has(old) ? old.key : undefined,
    }));
    const theirs = this.news.map((fresh) => ({ ...nodeOf(fresh), key: fresh.base?.key }));
    const matching = match(new Siblings({ base, theirs, mine: [] }, this.#budget), "theirs");
    const identity = new Identity(matching);
    this.olds.forEach((old, index) => {
      const fresh = this.news[matching.toSide[index] as number];
      if (!fresh || fresh.base || this.#taken.has(old)) return;
      const isSure = identity.isSure(index);
      if (isSure || keepsUnsure) this.#pair(old, fresh, !isSure);
    });
  }

  /**
   * Ids tell nothing if the same content has moved to another item's id. The highest ids may have been given to
   * new items after their first owners were deleted, so those must also resemble each other.
   */
  byId(contentOf: (item: Item) => string, resemble: (old: Item, fresh: Item) => boolean): void {
    const idOf = ({ clues }: Item) => Number(clues?.id);
    const oldIds = new Set(this.olds.map(idOf));
    const [olds, news] = [groupBy(this.olds, contentOf), groupBy(this.news, contentOf)];
    const kept = [...news].flatMap(([content, [fresh, twin]]) => {
      const [old, another] = olds.get(content) ?? [];
      return old && fresh && !twin && !another ? [{ was: idOf(old), is: idOf(fresh) }] : [];
    });
    if (kept.some(({ was, is }) => was !== is && oldIds.has(is))) return;
    this.by(idOf, resemble);
    const highest = this.news.reduce((most, fresh) => Math.max(most, fresh.base ? idOf(fresh) : 0), 0);
    this.by((item) => idOf(item) < highest && idOf(item));
  }

  #pair(old: Item, fresh: Item, isUnsure = false): void {
    this.#taken.add(old);
    Object.assign(fresh, { base: old, isUnsure });
  }
}

function mayBeOne(...items: Item[]): boolean {
  const [a, b] = items.map(({ clues }) => clues?.creationId);
  return !a || !b || a === b;
}

function worded(text: string, parts?: string[]): Node {
  return { kind: WORDED, source: text, value: text, children: parts?.map((part) => worded(part)) };
}

function haveLikeWords(a: Item, b: Item): boolean {
  return similarity(wordsIn(a.text), wordsIn(b.text)) >= ALIKE;
}

/** The words of a slide, with the pictures on it, by its title and then by each paragraph or row. */
function linesOf(slide: Item): string[] {
  const images = shapesIn(slide).flatMap(({ clues }) => clues?.image || []);
  const title = slide.clues?.name ?? "";
  const others = slide.children
    .filter(({ clues }) => clues?.role !== "title")
    .flatMap(({ text }) => text.split("\n"));
  return [title, ...others.filter(Boolean), ...images.sort()];
}

function pairSlides(pairs: Pairs, keepsIds: boolean): void {
  const lines = new Map([...pairs.olds, ...pairs.news].map((slide) => [slide, linesOf(slide)]));
  const from = (start: number) => (slide: Item) => lines.get(slide)?.slice(start).join("\n") ?? "";
  const holders = groupBy(
    pairs.olds.flatMap((old) => [...new Set(lines.get(old))]),
    String,
  );
  // What several slides say, such as a footer, tells nothing.
  const shareALine = (old: Item, fresh: Item) =>
    lines
      .get(old)
      ?.some((line) => line && holders.get(line)?.length === 1 && lines.get(fresh)?.includes(line)) ?? false;
  if (keepsIds)
    pairs.byId(from(0), (old, fresh) => from(0)(old) === from(0)(fresh) || shareALine(old, fresh));
  pairs.by(from(0));
  pairs.by(from(1), shareALine);
  const titles = groupBy(pairs.olds, ({ clues }) => clues?.name);
  pairs.by(({ clues }) => titles.get(clues?.name)?.length === 1 && clues?.name);
  pairs.byWords((slide) => worded(from(0)(slide), lines.get(slide)), false);
}

function pairShapes(pairs: Pairs, keepsIds: boolean): void {
  const nameOf = ({ clues }: Item) =>
    `${clues?.form} ${(clues?.form === "shape" && clues.role) || clues?.name}`;
  const contentOf = ({ clues, text }: Item) => clues?.image || text.trim();
  const whole = (shape: Item) => `${nameOf(shape)} ${contentOf(shape)}`;
  const isAlike = (old: Item, fresh: Item) =>
    contentOf(old) === contentOf(fresh) || haveLikeWords(old, fresh);
  const resemble = (old: Item, fresh: Item) =>
    isAlike(old, fresh) || standAlike(old, fresh) || !!old.clues?.role;
  if (keepsIds)
    pairs.byId(whole, (old, fresh) =>
      (old.clues?.name === fresh.clues?.name ? resemble : haveLikeWords)(old, fresh),
    );
  pairs.by(whole, standAlike);
  pairs.by(whole);
  pairs.by(nameOf, standAlike);
  pairs.by((shape) => contentOf(shape) && `${shape.clues?.form} ${contentOf(shape)}`);
  pairs.by(nameOf, resemble);
  pairs.by(nameOf, isAlike);
  // LibreOffice names an empty picture placeholder as before, but makes a picture of it.
  pairs.by(({ clues }) => clues?.name, standAlike);
}

/** Looks in new groups for the shapes that are missing. */
function pairGrouped({ olds, news }: Pairs, { keepsIds, budget }: PairingOptions): void {
  const groups = news.filter(({ base, element }) => !base && onlyGathers(element));
  if (groups.length === 0) return;
  const kept = new Set(news.map(({ base }) => base));
  const missing = olds.filter((old) => !kept.has(old));
  pairShapes(
    new Pairs(
      missing,
      groups.flatMap(({ children }) => children),
      budget,
    ),
    keepsIds,
  );
  for (const group of groups.filter(({ children }) => children.some(({ base }) => base)))
    for (const member of group.children) member.newGroup = group;
}

/** A box that fits its text may grow downward, or from its middle to both sides. */
function standAlike(...shapes: Item[]): boolean {
  return [0, 0.5].some((share) => {
    const [a = {}, b = {}] = shapes.map(({ clues }) => {
      const { x = 0, y = 0, width = 0 } = clues?.frame ?? {};
      return { x: x + share * width, y };
    });
    return looksAlike(a, b);
  });
}

function pairColumns(pairs: Pairs): void {
  pairs.by(({ text }) => text.trim());
  pairs.by(({ clues }) => clues?.name);
  pairs.by(({ text }) => text.replace(/^.*/, "").trim());
  pairs.byWords(({ text }) => worded(text, text.split("\n")));
}

/** Rows are compared by the columns that both versions have. */
function pairRows(pairs: Pairs, table: Item): void {
  for (const row of pairs.news) keyCells(table, row);
  const kept = new Set(childrenOf(table, "column").map(({ key }) => key));
  const shared = childrenOf(table.base, "column").filter(({ key }) => kept.has(key));
  const cellsOf = (row: Item) => {
    const texts = new Map(row.children.map(({ key, text }) => [key, text]));
    return shared.map(({ key }) => texts.get(key) ?? "");
  };
  pairs.by((row) => cellsOf(row).join("\t").trim());
  const labels = groupBy(pairs.olds, (row) => cellsOf(row)[0]);
  // A row of numbers may have been numbered anew.
  pairs.by((row) => {
    const [label = ""] = cellsOf(row);
    return /\p{L}/u.test(label) && labels.get(label)?.length === 1 && label;
  });
  pairs.by((row) => cellsOf(row).slice(1).join("\t").trim());
  // The rows of a form, whose blanks are filled in, are known by their places.
  const places = new Map([pairs.olds, pairs.news].flatMap((rows) => rows.map((row, at) => [row, at + 1])));
  const isFilledIn = (old: Item, fresh: Item) =>
    cellsOf(old).every((text, at) => !text || text === cellsOf(fresh)[at]);
  if (
    pairs.olds.length === pairs.news.length &&
    pairs.olds.every((old, at) => pairs.news[at]?.base === old || isFilledIn(old, pairs.news[at] as Item))
  )
    pairs.by((row) => places.get(row));
  pairs.byWords((row) => worded(cellsOf(row).join("\t"), cellsOf(row)));
}

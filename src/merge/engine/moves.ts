import type { Budget } from "../budget.ts";
import type { Side, Sides, Writer } from "../sides.ts";
import { ABSENT, hasVanished, isCombined, type Merged, type Node, saysTheSame } from "./node.ts";
import { ALIKE, countShared, countWords, similarity, wordsIn } from "./words.ts";

/** A node needs this many words to count as moved. A shorter one may be boilerplate that was removed here and written anew there. */
interface Evidence {
  words: number;
  /** Of those, how many the base has nowhere else. */
  ownWords: number;
}

const UNDER_ITS_PARENT: Evidence = { words: 2, ownWords: 1 };
const WITHOUT_ITS_PARENT: Evidence = { words: 3, ownWords: 2 };

/**
 * Lets an edit follow a node that the other writer put under another parent, by moving it, or by adding or
 * removing a heading or a paragraph break. The node must be unchanged, and occur once in each version of the file.
 */
export class Moves {
  /** The edited version for each moved node, if it is to stay, and the moved nodes' ancestors. */
  private readonly edited = new Map<Node, Node | undefined>();
  private readonly ancestors = new Set<Node>();
  private readonly counts: Partial<Sides<Map<string, number>>> = {};

  constructor(
    private readonly roots: Sides<Node>,
    private readonly budget: Budget,
  ) {}

  isMoved(base: Node, mover: Writer): boolean {
    return this.pathTo(base, mover, UNDER_ITS_PARENT) !== undefined;
  }

  /** Whether a version still has a word that only this node had, as it would if the node was moved and edited. */
  mayHaveMoved(base: Node, writer: Writer): boolean {
    return keepsSome(this.ownWords(base), this.countsIn(writer));
  }

  /** Notes where the edits that turned `base` into `edited` belong in the mover's version, if all of them have a place. */
  follow(base: Node, edited: Node, mover: Writer): boolean {
    const targets = this.targetsOf(base, edited, mover, UNDER_ITS_PARENT);
    for (const { path, node } of targets ?? []) this.note(path, node);
    return targets !== undefined;
  }

  /** Notes that the mover's copy of a base node, or of its parts, is to go, since the mover lost a clash over it. */
  takeBack(base: Node, mover: Writer): void {
    const path = isList(base)
      ? undefined
      : (this.pathTo(base, mover, UNDER_ITS_PARENT) ?? this.pathToEdited(base, mover));
    if (path) this.note(path, undefined);
    else for (const child of base.children ?? []) this.takeBack(child, mover);
  }

  private note(path: Node[], edited: Node | undefined): void {
    this.edited.set(path.at(-1) as Node, edited);
    for (const ancestor of path.slice(0, -1)) this.ancestors.add(ancestor);
  }

  /** The result with the edits in their new places. Undefined if one of those is not in it. */
  apply(merged: Merged): Merged | undefined {
    if (this.edited.size === 0) return merged;
    const result = this.replace(merged);
    return [...this.edited.values()].some(Boolean) ? undefined : result;
  }

  private replace(merged: Merged): Merged | undefined {
    if (isCombined(merged)) {
      const children = merged.children.flatMap((child) => {
        // What both added is the winner's too, so nothing in it is taken back.
        const isAddedByBoth = child.base === ABSENT && child.theirs !== ABSENT && child.mine !== ABSENT;
        if (isAddedByBoth && !isCombined(child.merged)) return child;
        const replaced = this.replace(child.merged);
        return replaced ? { ...child, merged: replaced } : [];
      });
      const result = { sides: merged.sides, children };
      return hasVanished(result) ? undefined : result;
    }
    const edited = this.edited.get(merged);
    if (this.edited.delete(merged)) return edited;
    if (!this.ancestors.has(merged)) return merged;
    return this.replace({
      sides: { base: merged, theirs: merged, mine: merged },
      children: (merged.children ?? []).map((child, at) => ({
        merged: child,
        base: at,
        theirs: at,
        mine: at,
      })),
    });
  }

  private targetsOf(base: Node, edited: Node, mover: Writer, needed: Evidence): Target[] | undefined {
    if (saysTheSame(base, edited)) return [];
    // What was added to a list was added under its heading, so only edits of its items follow it to another.
    const path = isList(base) ? undefined : this.pathTo(base, mover, needed);
    const isEdit = () =>
      base.kind.name === edited.kind.name && keepsSome(this.ownWords(base), countWords(edited.source));
    if (path) return isEdit() ? [{ path, node: edited }] : undefined;
    const [before, after] = [base.children ?? [], edited.children ?? []];
    if (before.length === 0 || before.length !== after.length) return undefined;
    const kept = new Set(before.map(({ value }) => value));
    const targets: Target[] = [];
    for (const [at, child] of before.entries()) {
      const fresh = after[at] as Node;
      // Children are paired by position, which is only right for edits in place.
      if (!saysTheSame(child, fresh) && kept.has(fresh.value)) return undefined;
      const found = this.targetsOf(child, fresh, mover, isList(base) ? needed : WITHOUT_ITS_PARENT);
      if (!found) return undefined;
      targets.push(...found);
    }
    // With no edited child, the edit lies in the node itself.
    return targets.length > 0 ? targets : undefined;
  }

  /** The words that the base has nowhere else. */
  private ownWords({ source }: Node): string[] {
    const counts = this.countsIn("base");
    return [...countWords(source)].flatMap(([word, count]) => (counts.get(word) === count ? word : []));
  }

  private countsIn(side: Side): Map<string, number> {
    const { source } = this.roots[side];
    if (!this.counts[side]) this.budget.spend(source.length);
    this.counts[side] ??= countWords(source);
    return this.counts[side];
  }

  /** The nodes from the mover's root down to its only copy of a base node. */
  private pathTo(base: Node, mover: Writer, needed: Evidence): Node[] | undefined {
    const { source, kind } = base;
    if (kind.order === "free" || kind.order === "code" || wordsIn(source).size < needed.words)
      return undefined;
    for (const { source: whole } of [this.roots[mover], this.roots.base]) {
      this.budget.spend(whole.length / 16);
      const at = whole.indexOf(source);
      if (at < 0 || whole.includes(source, at + 1)) return undefined;
    }
    if (this.ownWords(base).length < needed.ownWords) return undefined;
    const path: Node[] = [];
    for (let node: Node | undefined = this.roots[mover]; node; ) {
      path.push(node);
      if (node.source === source && node.kind.name === kind.name) return path;
      node = node.children?.find((child) => child.source.includes(source));
    }
    return undefined;
  }

  /** The nodes down to the mover's only node that has most of a base node's own words, and none of another's. */
  private pathToEdited(base: Node, mover: Writer): Node[] | undefined {
    if (base.kind.order === "free" || base.kind.order === "code") return undefined;
    const counts = this.countsIn(mover);
    const own = this.ownWords(base);
    const kept = own.filter((word) => counts.has(word));
    if (kept.length < 2 || kept.length * 2 <= own.length) return undefined;
    const words = wordsIn(base.value);
    // A word that occurs once, as before, came with another node.
    const isOfAnother = (word: string) =>
      !words.has(word) && counts.get(word) === 1 && this.countsIn("base").get(word) === 1;
    const path: Node[] = [];
    for (let node = this.roots[mover]; ; ) {
      path.push(node);
      const isCopy =
        path.length > 1 &&
        node.kind.name === base.kind.name &&
        similarity(words, wordsIn(node.value)) >= ALIKE;
      if (isCopy) return [...wordsIn(node.value)].some(isOfAnother) ? undefined : path;
      this.budget.spend(node.source.length);
      const [only, second] = (node.children ?? []).filter(
        ({ source }) => countShared(kept, new Set(countWords(source).keys())) * 2 > own.length,
      );
      if (!only || second) return undefined;
      node = only;
    }
  }
}

interface Target {
  path: Node[];
  node: Node;
}

/** Whether the first of a node's own words, or most of them, are among `words`. */
function keepsSome(own: string[], words: Map<string, number>): boolean {
  return words.has(own[0] ?? "") || own.filter((word) => words.has(word)).length * 2 > own.length;
}

/** A list or table that is known only by the section that it is in. */
function isList({ kind, key }: Node): boolean {
  return kind.isGroup === true && kind.order === "prose" && key === "";
}

import type { Budget } from "../budget.ts";
import type { Sides, Writer } from "../sides.ts";
import { isCombined, type Merged, type Node, nodeOf, saysTheSame } from "./node.ts";
import { wordsIn } from "./words.ts";

/** Fewer words may be boilerplate that one writer removed here and happened to write there. */
const MIN_WORDS = 2;
/** More are needed where the node's old parent is gone as well. */
const MIN_WORDS_WITHOUT_PARENT = 4;

/**
 * Lets an edit follow a node that the other writer put under another parent, by moving it, or by adding or
 * removing a heading or a paragraph break. The node must be unchanged, and occur once in each version of the file.
 */
export class Moves {
  private readonly roots: Sides<Node>;
  private readonly budget: Budget;
  /** The edited version for each moved node, and the moved nodes' ancestors. */
  private readonly edited = new Map<Node, Node>();
  private readonly ancestors = new Set<Node>();

  constructor(roots: Sides<Node>, budget: Budget) {
    this.roots = roots;
    this.budget = budget;
  }

  isMoved(base: Node, mover: Writer): boolean {
    return this.pathTo(base, mover, MIN_WORDS) !== undefined;
  }

  /** Notes where the edits that turned `base` into `edited` belong in the mover's version, if all of them have a place. */
  follow(base: Node, edited: Node, mover: Writer): boolean {
    const targets = this.targetsOf(base, edited, mover, MIN_WORDS);
    for (const { path, node } of targets ?? []) {
      this.edited.set(path.pop() as Node, node);
      for (const ancestor of path) this.ancestors.add(ancestor);
    }
    return targets !== undefined;
  }

  /** The result with the edits in their new places. Undefined if one of those is not in it. */
  apply(merged: Merged): Merged | undefined {
    if (this.edited.size === 0) return merged;
    const result = this.replace(merged);
    return this.edited.size === 0 ? result : undefined;
  }

  private replace(merged: Merged): Merged {
    if (isCombined(merged)) {
      const children = merged.children.map((child) => ({ ...child, merged: this.replace(child.merged) }));
      return { sides: merged.sides, children };
    }
    const edited = this.edited.get(merged);
    this.edited.delete(merged);
    if (edited || !this.ancestors.has(merged)) return edited ?? merged;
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

  private targetsOf(base: Node, edited: Node, mover: Writer, minWords: number): Target[] | undefined {
    if (saysTheSame(base, edited)) return [];
    const path = this.pathTo(base, mover, minWords);
    if (path) return base.kind.name === nodeOf(edited).kind.name ? [{ path, node: edited }] : undefined;
    const [before, after] = [base.children ?? [], edited.children ?? []];
    if (before.length === 0 || before.length !== after.length) return undefined;
    const kept = new Set(before.map(({ value }) => value));
    const targets: Target[] = [];
    for (const [at, child] of before.entries()) {
      const fresh = after[at] as Node;
      // Children are paired by position, which is only right for edits in place.
      if (!saysTheSame(child, fresh) && kept.has(fresh.value)) return undefined;
      const found = this.targetsOf(child, fresh, mover, MIN_WORDS_WITHOUT_PARENT);
      if (!found) return undefined;
      targets.push(...found);
    }
    return targets;
  }

  /** The nodes from the mover's root down to its only copy of a base node. */
  private pathTo({ source, value, kind }: Node, mover: Writer, minWords: number): Node[] | undefined {
    if (kind.order === "free" || kind.order === "code" || wordsIn(value).size < minWords) return undefined;
    for (const { source: whole } of [this.roots[mover], this.roots.base]) {
      this.budget.spend(whole.length / 16);
      const at = whole.indexOf(source);
      if (at < 0 || whole.includes(source, at + 1)) return undefined;
    }
    const path: Node[] = [];
    for (let node: Node | undefined = this.roots[mover]; node; ) {
      path.push(node);
      if (node.source === source && node.kind.name === kind.name) return path;
      node = node.children?.find((child) => child.source.includes(source));
    }
    return undefined;
  }
}

interface Target {
  path: Node[];
  node: Node;
}

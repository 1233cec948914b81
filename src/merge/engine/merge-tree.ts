import { shortened } from "../../model/clashes.ts";
import type { Clash } from "../../model/errors.ts";
import type { Budget } from "../budget.ts";
import { allSides, mapSides, type Side, type Sides } from "../sides.ts";
import type { Context } from "./comparison.ts";
import { describe, type Location, ROOT, within } from "./location.ts";
import { mergeChildren } from "./merge-children.ts";
import { Moves } from "./moves.ts";
import { type Merged, type Node, type Report, saysTheSame, type Texts, textOf } from "./node.ts";

export interface TreeOptions {
  /** The side whose version stands at each clash. */
  winner?: Side;
  /** An edit or an addition that both sides made alike counts once, and is no clash. */
  agree?: boolean;
  /** `mine` takes a change back. It implies `agree`, and what others added to a list that the change began stays. */
  undo?: boolean;
  /** For an excerpt: which children of the base's root would have been sampled for common words in the whole file. */
  sample?: number[];
  budget: Budget;
}

export interface MergedTree {
  merged: Merged;
  clashes: Clash[];
  /** Also counts those past the limit of `clashes`. */
  clashCount: number;
}

const MAX_CLASHES = 1000;

/** Merges two edits of a tree. Without a base, both sides created it. Throws `OverBudget`. */
export function mergeTree(
  roots: Omit<Sides<Node>, "base"> & { base?: Node },
  options: TreeOptions,
): MergedTree {
  const { base, theirs, mine } = roots;
  const attempt = (moves?: Moves) => {
    const merger = new Merger(options, moves);
    const merged = base
      ? merger.merge({ base, theirs, mine }, ROOT)
      : (merger.join(theirs, mine, ROOT) ?? emptied(theirs));
    return { merged, clashes: merger.clashes, clashCount: merger.clashCount };
  };
  const moves = base && new Moves({ base, theirs, mine }, options.budget);
  const result = attempt(moves);
  const merged = moves?.apply(result.merged);
  return merged ? { ...result, merged } : moves ? attempt() : result;
}

class Merger implements Context {
  readonly clashes: Clash[] = [];
  clashCount = 0;
  readonly winner: Side;
  readonly agree: boolean;
  readonly undo: boolean;
  readonly budget: Budget;
  readonly sample?: number[];

  constructor(
    { winner = "mine", undo = false, agree = undo, budget, sample }: TreeOptions,
    readonly moves?: Moves,
  ) {
    this.winner = winner;
    this.agree = agree;
    this.undo = undo;
    this.budget = budget;
    this.sample = sample;
  }

  merge(nodes: Sides<Node>, place: Location): Merged {
    const { base, theirs, mine } = nodes;
    if (mine.source === base.source) return theirs;
    if (theirs.source === base.source) return mine;
    const isDivisible = allSides(nodes).every(
      ({ kind, children }) => children && kind.name === base.kind.name,
    );
    if (isDivisible) return this.combine(nodes, place, false);
    const blended = base.kind.blend?.(nodes, this.agree, this.budget);
    if (blended) return blended;
    if (saysTheSame(base, mine)) return theirs;
    if (saysTheSame(base, theirs)) return mine;
    if (this.agree && saysTheSame(theirs, mine)) return theirs;
    return nodes[base.kind.settle?.(nodes) ?? this.clash(place, mapSides(nodes, textOf))];
  }

  join(theirs: Node, mine: Node, place: Location): Merged | undefined {
    if (saysTheSame(theirs, mine)) return theirs;
    const nodes = { base: emptied(theirs), theirs, mine };
    const isGroup = [theirs, mine].every(({ kind, children }) => kind.isGroup && children);
    if (isGroup && theirs.kind.name === mine.kind.name) return this.combine(nodes, place, true);
    const texts = { base: null, theirs: textOf(theirs), mine: textOf(mine) };
    const side = theirs.kind.settle?.({ ...nodes, base: theirs }) ?? this.clash(place, texts);
    return side === "base" ? undefined : nodes[side];
  }

  keepAdditions(base: Node, theirs: Node, place: Location): Merged {
    return this.combine({ base, theirs, mine: emptied(base) }, place, false);
  }

  clash(place: Location, texts: Texts): Side {
    if (++this.clashCount <= MAX_CLASHES) this.clashes.push(shortened({ where: describe(place), ...texts }));
    return this.winner;
  }

  private combine(nodes: Sides<Node>, place: Location, isNew: boolean): Merged {
    const { kind } = nodes.theirs;
    const report: Report = {
      agree: this.agree,
      clash: (label, texts) =>
        this.clash(
          within(place, () => label),
          texts,
        ),
      edit() {},
    };
    const sides = kind.align?.(nodes, report, this.budget) ?? nodes;
    const merged = { sides, children: mergeChildren(sides, this, place, isNew) };
    return kind.amend?.(merged) ?? merged;
  }
}

/** Stands for a node that a version lacks. */
function emptied({ kind, key }: Node): Node {
  return { kind, key, source: "", value: "", children: [] };
}

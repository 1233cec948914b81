import type { Budget } from "../budget.ts";
import type { Side, Sides } from "../sides.ts";

/** One thing that people edit: a section, a sentence, a row, a cell, a key. Drivers read files into trees of them. */
export interface Node {
  readonly kind: Kind;
  /**
   * The node as it is stored, which includes its children's sources. A node with the same source is untouched, so its
   * children are never read. Where programs rewrite a file as they save it, a driver gives a canonical form.
   */
  readonly source: string;
  /** What it says, whatever its layout. A change of layout alone gives way to an edit or a deletion. */
  readonly value: string;
  /** What a reader is shown of it, where its source and value are only digests. */
  readonly shown?: string;
  /** Its identity among its siblings, where the format has one. The only one of its kind has the empty key. */
  readonly key?: string;
  /** Absent for a unit, which two edits cannot share. */
  readonly children?: readonly Node[];
  /** A record's plain values by name. The engine looks for a key among them. */
  readonly fields?: Fields;
}

export interface Fields {
  names(): readonly string[];
  get(name: string): string | undefined;
}

/**
 * What a node's place among its siblings means.
 * - `free`: nothing, as with the keys of a map.
 * - `listed`: it stands on its own, and people sort and move it, as with rows, items and sections.
 * - `prose`: it may depend on its neighbours, as sentences and paragraphs do.
 * - `code`: it depends on them so much that two additions at one place are a clash.
 */
export type Order = "free" | "listed" | "prose" | "code";

/** The rules for one sort of node. Only nodes whose kinds have the same name are matched. */
export interface Kind {
  /** What a reader calls it. */
  readonly name: string;
  readonly order: Order;
  /** Its key is a title that people reword. Otherwise another key means another thing. */
  readonly isRenamable?: boolean;
  /** It holds its parent's key, as a section's heading does. */
  readonly isTitle?: boolean;
  /** A field that has been unique so far must stay so, as in a table. Otherwise only one with a name like `id` must. */
  readonly isUniqueByKey?: boolean;
  /** It only gathers its children, so two that were added under one key can be joined. */
  readonly isGroup?: boolean;
  /** It is gone once it has no children, as a list without items is. */
  readonly needsChildren?: boolean;
  /** Its children may be divided otherwise once they are joined, as sentences may, without saying anything else. */
  readonly mayDivideAnew?: boolean;
  /** What to keep when both sides add the very same node: one of them, both, or by default neither, as a clash. */
  readonly duplicates?: "one" | "both";
  /** Siblings of a lower rank must come first, as a section's own text comes before its subsections. Headers rank below 0. */
  readonly rank?: number;
  /** Its part of a `where`, if not its name with its key or number. An empty label leaves it out. */
  label?(node: Node, ordinal: () => number): string | undefined;
  /** The name that a node without a key sets, which two additions must not both set. */
  setting?(node: Node): string | undefined;
  /** Picks a side for a unit that both changed, where that loses nothing. */
  settle?(nodes: Sides<Node>): Side | undefined;
  /** Combines two edits of a unit that touch different things in it, such as its words and their formatting. */
  blend?(nodes: Sides<Node>, agree: boolean, budget: Budget): Node | undefined;
  /** Restates the three versions so that their children can be compared, as a table's rows are given the same columns. */
  align?(nodes: Sides<Node>, report: Report, budget: Budget): Sides<Node>;
  /** Amends the merge of its children, as a notebook's cell picks the outputs that fit its source. */
  amend?(merged: Combined): Combined;
}

/** What each version has at one place. */
export type Texts = Sides<string | null>;

/** How `align` tells of what it takes out of the comparison. */
export interface Report {
  /** The same edit by both writers is no clash. */
  readonly agree: boolean;
  /** Records a clash, and returns the side to go on with. */
  clash(label: string, texts: Texts): Side;
  /** Records an edit by `theirs`, for a diff. */
  edit(label: string, before: string | null, after: string | null): void;
}

/** The result of a merge: a node taken whole from one version, or one made of the children of several. */
export type Merged = Node | Combined;

export interface Combined {
  readonly sides: Sides<Node>;
  readonly children: Child[];
}

/** A merged child, with its index among each version's children, or `ABSENT`. */
export interface Child extends Sides<number> {
  merged: Merged;
}

export const ABSENT = -1;

export function isCombined(merged: Merged): merged is Combined {
  return "sides" in merged;
}

/** A node that stands for the result, for its kind and key. */
export function nodeOf(merged: Merged): Node {
  return isCombined(merged) ? merged.sides.theirs : merged;
}

export function saysTheSame(a: Node, b: Node): boolean {
  return a.source === b.source || a.value === b.value;
}

export function dependsOnNeighbours({ kind }: Node): boolean {
  return kind.order === "prose" || kind.order === "code";
}

/** What a reader is shown of a node: a unit without its quotes and padding, and anything larger as it is stored. */
export function textOf(node: Node): string {
  return node.shown ?? (node.children ? node.source : node.value);
}

export function hasVanished(merged: Merged): boolean {
  return isCombined(merged) && merged.children.length === 0 && merged.sides.base.kind.needsChildren === true;
}

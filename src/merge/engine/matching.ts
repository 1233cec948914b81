import type { Writer } from "../sides.ts";
import { ABSENT, type Node, saysTheSame } from "./node.ts";
import { longestRising, range } from "./sequences.ts";
import type { Siblings } from "./siblings.ts";
import { ALIKE, similarity } from "./words.ts";

/** The evidence for a pair. */
export const BY_KEY = 1;
export const BY_CONTENT = 2;
export const BY_GUESS = 3;

const NUMBER = /^[^\p{L}]*$/u;
const WORD = /^[\s"'*-]*[\p{L}\p{N}_.+-]+["']?$/u;
const MAX_BARE_LENGTH = 40;

/**
 * Which of one writer's nodes are which of the base's. A node without a pair counts as deleted or added, which can
 * cost a conflict but never misplaces an edit. An `index` is always a base node's.
 */
export class Matching {
  /** For each base node, its index in the writer's version, or `ABSENT`. */
  readonly toSide: Int32Array;
  readonly toBase: Int32Array;
  readonly evidence: Uint8Array;
  /** Marks the base nodes that look like others, where another reading of the edit is about as good. */
  readonly doubtful: Uint8Array;
  private unmoved?: Uint8Array;
  private added?: number[];
  private repeats?: { before: Int32Array; after: Int32Array; wordsRecur: boolean };

  constructor(
    readonly siblings: Siblings,
    readonly side: Writer,
  ) {
    const { base, [side]: own } = siblings.nodes;
    this.toSide = new Int32Array(base.length).fill(ABSENT);
    this.toBase = new Int32Array(own.length).fill(ABSENT);
    this.evidence = new Uint8Array(base.length);
    this.doubtful = new Uint8Array(base.length);
  }

  pair(old: number, fresh: number, evidence: number): void {
    this.toSide[old] = fresh;
    this.toBase[fresh] = old;
    this.evidence[old] = evidence;
  }

  unpair(index: number): void {
    this.toBase[this.toSide[index] as number] = ABSENT;
    this.toSide[index] = ABSENT;
    this.added = undefined;
  }

  base(index: number): Node {
    return this.siblings.node("base", index);
  }

  /** The writer's version of a base node. */
  partner(index: number): Node | undefined {
    return this.siblings.nodes[this.side][this.toSide[index] as number];
  }

  has(index: number): boolean {
    return this.toSide[index] !== ABSENT;
  }

  isUntouched(index: number): boolean {
    const { sources } = this.siblings;
    return sources[this.side][this.toSide[index] as number] === sources.base[index];
  }

  /** Whether the writer deleted the node, or changed more than its layout. */
  isChanged(index: number): boolean {
    const partner = this.partner(index);
    return !partner || !saysTheSame(this.base(index), partner);
  }

  /** Whether the writer's node cannot be the base's, since it has another key and keys are never reworded. */
  hasOtherFixedKey(old: number, fresh: number): boolean {
    const { keys } = this.siblings;
    return this.hasFixedKey(old) && keys.base[old] !== keys[this.side][fresh];
  }

  hasFixedKey(old: number): boolean {
    return this.siblings.keys.base[old] !== ABSENT && !this.base(old).kind.isRenamable;
  }

  /** The fewest nodes that explain the new order count as moved. */
  isMoved(index: number): boolean {
    this.unmoved ??= longestRising(this.toSide);
    return this.has(index) && !this.unmoved[index];
  }

  /** The added nodes that stand where a deleted one stood, and that it may have been rewritten as. */
  successorsOf(index: number): number[] {
    let previous = index;
    while (this.toSide[previous] === ABSENT) previous--;
    const start = (this.toSide[previous] ?? -1) + 1;
    let end = start;
    while (this.toBase[end] === ABSENT) end++;
    this.siblings.budget.spend(index - previous + end - start);
    return range(start, end);
  }

  /** Whether a deleted node shares most of its words with one of these added ones: by default, those in its place. */
  mayBeRewritten(index: number, added = this.successorsOf(index)): boolean {
    const { wordsOf, nodes, budget } = this.siblings;
    const words = wordsOf(this.base(index));
    budget.spend(added.length * words.size);
    return added.some((at) => {
      const node = nodes[this.side][at] as Node;
      const isTooShortToTell = words.size < 2 && node.kind.name === this.base(index).kind.name;
      return isTooShortToTell || similarity(words, wordsOf(node)) >= ALIKE;
    });
  }

  additions(): number[] {
    this.added ??= range(0, this.toBase.length).filter((at) => this.toBase[at] === ABSENT);
    return this.added;
  }

  /** A bare number, or a single word that recurs, cannot identify a node. */
  isBare(node: Node): boolean {
    return isShort(node, NUMBER) || (this.counts().wordsRecur && isShort(node, WORD));
  }

  /** Whether no other base node reads the same, and it is more than a bare value. */
  isDistinct(index: number): boolean {
    return !this.isRepeated(index) && !this.isBare(this.base(index));
  }

  isRepeated(index: number): boolean {
    return this.counts().before[this.siblings.sources.base[index] as number] !== 1;
  }

  /** Whether the writer has as many nodes that read like this one as the base has, even if it is unpaired. */
  keepsAllCopies(index: number): boolean {
    const { before, after } = this.counts();
    const source = this.siblings.sources.base[index] as number;
    return (after[source] as number) >= (before[source] as number);
  }

  private counts() {
    if (this.repeats) return this.repeats;
    const { sources } = this.siblings;
    const [before, after] = [this.siblings.count(sources.base), this.siblings.count(sources[this.side])];
    const recurs = (source: number) => (before[source] as number) + (after[source] as number) > 2;
    const wordsRecur = sources.base.some((source) => recurs(source) && isShort(this.base(source), WORD));
    this.repeats = { before, after, wordsRecur };
    return this.repeats;
  }
}

function isShort({ source }: Node, pattern: RegExp): boolean {
  return source.length <= MAX_BARE_LENGTH && pattern.test(source);
}

import type { Writer } from "../sides.ts";
import { ABSENT, type Node, saysTheSame } from "./node.ts";
import { pairSimilar } from "./pair-similar.ts";
import { align, longestRising } from "./sequences.ts";
import type { Siblings } from "./siblings.ts";
import { similarity } from "./words.ts";

/** What a pair rests on. */
export const BY_KEY = 1;
export const BY_CONTENT = 2;
export const BY_PLACE = 3;

const NUMBER = /^[^\p{L}]*$/u;
const WORD = /^[\s"'*-]*[\p{L}\p{N}_.+-]+["']?$/u;
const MAX_BARE_LENGTH = 40;
/** A bare value is known by this many unchanged neighbours on each side. */
const BARE_CONTEXT = 4;

/** Unpaired nodes that lie between the same two pairs in both versions. The ends are exclusive. */
interface Gap {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/**
 * Pairs the base's nodes with one writer's: by key, then by content, and last by place between those.
 * A node without a pair counts as deleted or added, which can cost a conflict but never misplaces an edit.
 */
export class Matching {
  readonly siblings: Siblings;
  readonly side: Writer;
  /** For each base node, its index in the writer's version, or `ABSENT`. */
  readonly toSide: Int32Array;
  readonly toBase: Int32Array;
  /** These are by base index too. */
  readonly evidence: Uint8Array;
  /** It is one of several that look the same, and another reading of the edit is about as good. */
  readonly doubtful: Uint8Array;
  /** It kept its order among the others, or is unpaired. */
  private readonly unmoved: Uint8Array;
  private readonly before: Int32Array;
  private readonly after: Int32Array;
  private counts?: { before: Int32Array; after: Int32Array; wordsRecur: boolean };

  constructor(siblings: Siblings, side: Writer) {
    this.siblings = siblings;
    this.side = side;
    this.before = siblings.sources.base;
    this.after = siblings.sources[side].slice();
    this.toSide = new Int32Array(this.before.length).fill(ABSENT);
    this.toBase = new Int32Array(this.after.length).fill(ABSENT);
    this.evidence = new Uint8Array(this.before.length);
    this.doubtful = new Uint8Array(this.before.length);
    if (this.isAppend()) for (const index of this.before.keys()) this.pair(index, index, BY_CONTENT);
    else {
      this.pairUnique(siblings.keys.base, siblings.keys[side], BY_KEY, () => true);
      this.pairByContent();
      for (const gap of this.gaps()) this.pairBySimilarity(gap);
      for (const gap of this.gaps()) this.pairByPlace(gap);
    }
    this.unmoved = longestRising(this.toSide);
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
    return this.siblings.sources[this.side][this.toSide[index] as number] === this.before[index];
  }

  /** Whether the writer deleted the node, or changed more than its layout. */
  isChanged(index: number): boolean {
    const partner = this.partner(index);
    return !partner || !saysTheSame(this.base(index), partner);
  }

  isMoved(index: number): boolean {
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

  /** Whether a deleted node has a successor that shares most of its words. */
  mayBeRewritten(index: number): boolean {
    const { wordsOf, nodes } = this.siblings;
    const words = wordsOf(this.base(index));
    return this.successorsOf(index).some(
      (at) => words.size < 2 || similarity(words, wordsOf(nodes[this.side][at] as Node)) >= 0.5,
    );
  }

  unpair(index: number): void {
    this.toBase[this.toSide[index] as number] = ABSENT;
    this.toSide[index] = ABSENT;
  }

  private pair(old: number, fresh: number, evidence: number): void {
    this.toSide[old] = fresh;
    this.toBase[fresh] = old;
    this.evidence[old] = evidence;
  }

  /** What may have been added at the end was, however it repeats what is there. Not so in code. */
  private isAppend(): boolean {
    const { before, after } = this;
    if (after.length > before.length && this.siblings.nodes.base.at(-1)?.kind.order === "code") return false;
    return before.every((source, index) => source === after[index]);
  }

  private pairUnique(
    before: Int32Array,
    after: Int32Array,
    evidence: number,
    accepts: (old: number, fresh: number) => boolean,
  ): void {
    const [inBefore, inAfter] = [this.siblings.count(before), this.siblings.count(after)];
    const indexes = new Int32Array(this.siblings.size);
    for (let fresh = 0; fresh < after.length; fresh++) indexes[after[fresh] as number] = fresh;
    for (let old = 0; old < before.length; old++) {
      const number = before[old] as number;
      if (this.has(old) || inBefore[number] !== 1 || inAfter[number] !== 1) continue;
      const fresh = indexes[number] as number;
      if (this.toBase[fresh] === ABSENT && accepts(old, fresh)) this.pair(old, fresh, evidence);
    }
  }

  private pairByContent(): void {
    if (!this.toSide.includes(ABSENT) || !this.toBase.includes(ABSENT)) return;
    this.overlookLayout();
    const [before, after] = [this.siblings.count(this.before), this.siblings.count(this.after)];
    const recurs = (source: number) => (before[source] as number) + (after[source] as number) > 2;
    const wordsRecur = this.before.some((source) => recurs(source) && isShort(this.base(source), WORD));
    this.counts = { before, after, wordsRecur };
    this.pairUnique(
      this.before,
      this.after,
      BY_CONTENT,
      (old, fresh) => !this.isBare(old) || this.hasSameContext(old, fresh),
    );
  }

  /** Gives a node whose layout alone changed the number of its old source. */
  private overlookLayout(): void {
    const inAfter = this.siblings.count(this.after);
    const lost = new Map<string, number>();
    this.before.forEach((source, old) => {
      if (!this.has(old) && inAfter[source] === 0) lost.set(this.base(old).value, source);
    });
    if (lost.size === 0) return;
    this.after.forEach((source, fresh) => {
      if (this.toBase[fresh] !== ABSENT || source < this.before.length) return;
      this.after[fresh] = lost.get(this.siblings.node(this.side, fresh).value) ?? source;
    });
  }

  /** A number, or one word where words recur, does not say whose value it is. */
  isBareValue(node: Node): boolean {
    return isShort(node, NUMBER) || (this.counts?.wordsRecur === true && isShort(node, WORD));
  }

  private isBare(index: number): boolean {
    return this.isBareValue(this.base(index));
  }

  private hasSameContext(old: number, fresh: number): boolean {
    for (let step = -BARE_CONTEXT; step <= BARE_CONTEXT; step++) {
      if (this.before[old + step] !== this.after[fresh + step]) return false;
    }
    return true;
  }

  private gaps(): Gap[] {
    const gaps: Gap[] = [];
    const { toSide, toBase } = this;
    for (let oldStart = toSide.indexOf(ABSENT); oldStart >= 0; ) {
      let oldEnd = oldStart;
      while (toSide[oldEnd] === ABSENT) oldEnd++;
      const newStart = oldStart === 0 ? 0 : (toSide[oldStart - 1] as number) + 1;
      let newEnd = newStart;
      while (toBase[newEnd] === ABSENT) newEnd++;
      const endsAlike = newEnd === (toSide[oldEnd] ?? toBase.length);
      if (endsAlike && newEnd > newStart) gaps.push({ oldStart, oldEnd, newStart, newEnd });
      oldStart = toSide.indexOf(ABSENT, oldEnd);
    }
    return gaps;
  }

  private pairBySimilarity({ oldStart, oldEnd, newStart, newEnd }: Gap): void {
    if (oldEnd - oldStart === 1 && newEnd - newStart === 1) return;
    const { wordsOf, budget, nodes } = this.siblings;
    const isLost = (old: number) => this.counts?.after[this.before[old] as number] === 0 && !this.isBare(old);
    const olds = range(oldStart, oldEnd).filter(isLost);
    const news = range(newStart, newEnd).filter(
      (fresh) => (this.after[fresh] as number) >= this.before.length,
    );
    if (olds.length === 0 || news.length === 0) return;
    const partners = pairSimilar(
      olds.map((old) => wordsOf(this.base(old))),
      news.map((fresh) => wordsOf(nodes[this.side][fresh] as Node)),
      budget,
    );
    olds.forEach((old, at) => {
      this.pairIfAlike(old, news[partners[at] as number]);
    });
  }

  private pairByPlace({ oldStart, oldEnd, newStart, newEnd }: Gap): void {
    const [before, after] = [this.before.subarray(oldStart, oldEnd), this.after.subarray(newStart, newEnd)];
    const sources = new Set(before);
    if (!after.some((source) => sources.has(source))) {
      if (before.length !== after.length) return;
      for (const at of before.keys()) this.pairIfAlike(oldStart + at, newStart + at);
      return;
    }
    const { partners, doubtful } = align(before, after, this.siblings.budget) ?? { partners: [] };
    // A repeated line belongs to the distinct one above it, so it is in doubt once that is replaced.
    let hasLostOwner = false;
    partners.forEach((partner, at) => {
      const old = oldStart + at;
      const isKept = before[at] === after[partner];
      if (isKept) this.pair(old, newStart + partner, BY_CONTENT);
      else if (partner !== ABSENT) this.pairIfAlike(old, newStart + partner);
      const isRepeated = this.counts?.before[before[at] as number] !== 1;
      this.doubtful[old] = Number((hasLostOwner && isRepeated) || doubtful?.[at] === 1);
      hasLostOwner ||= !isKept && !isRepeated && !this.isBare(old);
    });
  }

  private pairIfAlike(old: number, fresh: number | undefined): void {
    if (fresh === undefined) return;
    const { kind } = this.base(old);
    const isAlike = kind.name === this.siblings.node(this.side, fresh).kind.name;
    // Where order means nothing, a place says nothing.
    if (isAlike && kind.order !== "free") this.pair(old, fresh, BY_PLACE);
  }
}

function isShort({ source }: Node, pattern: RegExp): boolean {
  return source.length <= MAX_BARE_LENGTH && pattern.test(source);
}

export function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, at) => start + at);
}

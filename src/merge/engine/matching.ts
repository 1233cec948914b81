import { groupBy } from "../../model/group-by.ts";
import type { Writer } from "../sides.ts";
import { ABSENT, type Node, saysTheSame } from "./node.ts";
import { pairSimilar } from "./pair-similar.ts";
import { align, longestRising } from "./sequences.ts";
import type { Siblings } from "./siblings.ts";
import { ownersOf, SEVERAL, similarity } from "./words.ts";

/** What a pair rests on. */
export const BY_KEY = 1;
export const BY_CONTENT = 2;
export const BY_PLACE = 3;

const NUMBER = /^[^\p{L}]*$/u;
const WORD = /^[\s"'*-]*[\p{L}\p{N}_.+-]+["']?$/u;
const MIN_SIMILARITY = 0.5;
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
  private added?: number[];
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
      this.pairByOwnWords();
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

  /** Whether the writer's node cannot be the base's, since it has another key and keys are never reworded. */
  hasOtherFixedKey(old: number, fresh: number): boolean {
    const { keys } = this.siblings;
    return this.hasFixedKey(old) && keys.base[old] !== keys[this.side][fresh];
  }

  hasFixedKey(old: number): boolean {
    return this.siblings.keys.base[old] !== ABSENT && !this.base(old).kind.isRenamable;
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

  /** Whether a deleted node shares most of its words with one of these added ones: by default, those in its place. */
  mayBeRewritten(index: number, added = this.successorsOf(index)): boolean {
    const { wordsOf, nodes, budget } = this.siblings;
    const words = wordsOf(this.base(index));
    budget.spend(added.length * words.size);
    return added.some(
      (at) => words.size < 2 || similarity(words, wordsOf(nodes[this.side][at] as Node)) >= MIN_SIMILARITY,
    );
  }

  additions(): number[] {
    this.added ??= range(0, this.toBase.length).filter((at) => this.toBase[at] === ABSENT);
    return this.added;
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
    if (!this.toSide.includes(ABSENT)) return;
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

  /** Whether no other base node reads the same, and it is more than a bare value. */
  isDistinct(index: number): boolean {
    return (this.counts?.before[this.before[index] as number] ?? 1) === 1 && !this.isBare(index);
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

  /** Finds the nodes that were edited and can still be recognised, wherever they are now. */
  private pairByOwnWords(): void {
    const { wordsOf, ownWords, nodes } = this.siblings;
    const isCandidate = (old: number) => this.base(old).kind.order !== "code" && !this.hasFixedKey(old);
    const olds = this.lost(0, this.before.length).filter(isCandidate);
    const news = olds.length === 0 ? [] : this.novel(0, this.after.length);
    if (news.length === 0 || (this.before.length === 1 && this.after.length === 1)) return;
    const owners = ownersOf(news.map((fresh) => [fresh, wordsOf(nodes[this.side][fresh] as Node)]));
    const claims = olds.flatMap((old) => {
      const fresh = owners.get(ownWords.of(old)[0] ?? "") ?? SEVERAL;
      const node = nodes[this.side][fresh];
      const isEdit = node && similarity(wordsOf(this.base(old)), wordsOf(node)) >= MIN_SIMILARITY;
      return isEdit ? [{ old, fresh }] : [];
    });
    for (const [fresh, [only, rival]] of groupBy(claims, (claim) => claim.fresh)) {
      if (only && !rival) this.pairIfAlike(only.old, fresh);
    }
  }

  /** The unpaired base nodes whose content the writer's version has nowhere. */
  private lost(start: number, end: number): number[] {
    return range(start, end).filter(
      (old) => !this.has(old) && this.counts?.after[this.before[old] as number] === 0 && !this.isBare(old),
    );
  }

  /** The writer's unpaired nodes whose content the base has nowhere. */
  private novel(start: number, end: number): number[] {
    return range(start, end).filter(
      (fresh) => this.toBase[fresh] === ABSENT && (this.after[fresh] as number) >= this.before.length,
    );
  }

  private pairBySimilarity({ oldStart, oldEnd, newStart, newEnd }: Gap): void {
    if (oldEnd - oldStart === 1 && newEnd - newStart === 1) return;
    const { wordsOf, budget, nodes } = this.siblings;
    const [olds, news] = [this.lost(oldStart, oldEnd), this.novel(newStart, newEnd)];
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
    const distinct = Uint8Array.from(before, (_, at) => Number(this.isDistinct(oldStart + at)));
    const sequences = { before, after, distinct, firstNew: this.before.length };
    const { partners, doubtful } = align(sequences, this.siblings.budget) ?? { partners: [] };
    partners.forEach((partner, at) => {
      const old = oldStart + at;
      const isKept = before[at] === after[partner];
      if (isKept) this.pair(old, newStart + partner, BY_CONTENT);
      else if (partner !== ABSENT) this.pairIfAlike(old, newStart + partner);
      this.doubtful[old] = doubtful?.[at] ?? 0;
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
  const numbers: number[] = [];
  for (let number = start; number < end; number++) numbers.push(number);
  return numbers;
}

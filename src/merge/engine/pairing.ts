import { groupBy } from "../../collections/group-by.ts";
import type { Writer } from "../sides.ts";
import { BY_CONTENT, BY_GUESS, BY_KEY, Matching } from "./matching.ts";
import { ABSENT, type Node } from "./node.ts";
import { pairSimilar } from "./pair-similar.ts";
import { alignSequences, range } from "./sequences.ts";
import type { Siblings } from "./siblings.ts";
import { ALIKE, ownersOf, SEVERAL, similarity } from "./words.ts";

/** A bare value is known by this many unchanged neighbours on each side. */
const BARE_CONTEXT = 4;

/** Unpaired nodes that lie between the same two pairs in both versions. The ends are exclusive. */
interface Gap {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** Pairs the base's nodes with one writer's: by key, then by content, then by their words, and last by their place. */
export function match(siblings: Siblings, side: Writer): Matching {
  return new Pairing(siblings, side).result();
}

class Pairing {
  private readonly matching: Matching;
  /** The numbers of the sources in the base, and in the writer's version. */
  private readonly before: Int32Array;
  private readonly after: Int32Array;
  private inAfter?: Int32Array;

  constructor(
    private readonly siblings: Siblings,
    private readonly side: Writer,
  ) {
    this.matching = new Matching(siblings, side);
    this.before = siblings.sources.base;
    this.after = siblings.sources[side].slice();
  }

  result(): Matching {
    const { matching, siblings } = this;
    if (this.isAppend()) for (const index of this.before.keys()) matching.pair(index, index, BY_CONTENT);
    else this.pairUnique(siblings.keys.base, siblings.keys[this.side], BY_KEY, () => true);
    if (!matching.toSide.includes(ABSENT)) return matching;
    this.pairByContent();
    this.pairByOwnWords();
    for (const gap of this.gaps()) this.pairBySimilarity(gap);
    for (const gap of this.gaps()) this.pairByPlace(gap);
    return matching;
  }

  /** If the writer's version starts with the whole base, the rest was appended, even if it repeats earlier nodes. This is not assumed of code. */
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
      if (this.matching.has(old) || inBefore[number] !== 1 || inAfter[number] !== 1) continue;
      const fresh = indexes[number] as number;
      if (this.matching.toBase[fresh] === ABSENT && accepts(old, fresh))
        this.matching.pair(old, fresh, evidence);
    }
  }

  private pairByContent(): void {
    this.overlookLayout();
    this.inAfter = this.siblings.count(this.after);
    const accepts = (old: number, fresh: number) => !this.isBare(old) || this.hasSameContext(old, fresh);
    this.pairUnique(this.before, this.after, BY_CONTENT, accepts);
  }

  /** Gives a node whose layout alone changed the number of its old source. */
  private overlookLayout(): void {
    const inAfter = this.siblings.count(this.after);
    const lost = new Map<string, number>();
    this.before.forEach((source, old) => {
      if (!this.matching.has(old) && inAfter[source] === 0) lost.set(this.matching.base(old).value, source);
    });
    if (lost.size === 0) return;
    this.after.forEach((source, fresh) => {
      if (this.matching.toBase[fresh] !== ABSENT || source < this.before.length) return;
      this.after[fresh] = lost.get(this.siblings.node(this.side, fresh).value) ?? source;
    });
  }

  private hasSameContext(old: number, fresh: number): boolean {
    for (let step = -BARE_CONTEXT; step <= BARE_CONTEXT; step++) {
      if (this.before[old + step] !== this.after[fresh + step]) return false;
    }
    return true;
  }

  /** Finds the nodes that were edited and can still be recognised, wherever they are now. */
  private pairByOwnWords(): void {
    const { wordsOf, ownWords, nodes } = this.siblings;
    const isCandidate = (old: number) =>
      this.matching.base(old).kind.order !== "code" && !this.matching.hasFixedKey(old);
    const olds = this.lost(0, this.before.length).filter(isCandidate);
    const news = olds.length === 0 ? [] : this.novel(0, this.after.length);
    if (news.length === 0 || (this.before.length === 1 && this.after.length === 1)) return;
    const owners = ownersOf(news.map((fresh) => [fresh, wordsOf(nodes[this.side][fresh] as Node)]));
    const claims = olds.flatMap((old) => {
      const fresh = owners.get(ownWords.of(old)[0] ?? "") ?? SEVERAL;
      const node = nodes[this.side][fresh];
      const isEdit = node && similarity(wordsOf(this.matching.base(old)), wordsOf(node)) >= ALIKE;
      return isEdit ? [{ old, fresh }] : [];
    });
    for (const [fresh, [only, second]] of groupBy(claims, (claim) => claim.fresh)) {
      if (only && !second) this.pairIfAlike(only.old, fresh);
    }
  }

  private gaps(): Gap[] {
    const gaps: Gap[] = [];
    const { toSide, toBase } = this.matching;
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
    const [olds, news] = [this.lost(oldStart, oldEnd), this.novel(newStart, newEnd)];
    if (olds.length === 0 || news.length === 0) return;
    const partners = pairSimilar(
      olds.map((old) => wordsOf(this.matching.base(old))),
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
    const distinct = Uint8Array.from(before, (_, at) => Number(this.matching.isDistinct(oldStart + at)));
    const sequences = { before, after, distinct, firstNew: this.before.length };
    const { partners, doubtful } = alignSequences(sequences, this.siblings.budget) ?? { partners: [] };
    partners.forEach((partner, at) => {
      const old = oldStart + at;
      const isKept = before[at] === after[partner];
      if (isKept) this.matching.pair(old, newStart + partner, BY_CONTENT);
      else if (partner !== ABSENT) this.pairIfAlike(old, newStart + partner);
      this.matching.doubtful[old] = doubtful?.[at] ?? 0;
    });
  }

  private pairIfAlike(old: number, fresh: number | undefined): void {
    if (fresh === undefined) return;
    const { kind } = this.matching.base(old);
    const isAlike = kind.name === this.siblings.node(this.side, fresh).kind.name;
    // Where order means nothing, position is no evidence for a pair.
    if (isAlike && kind.order !== "free") this.matching.pair(old, fresh, BY_GUESS);
  }

  /** The unpaired base nodes whose content the writer's version has nowhere. */
  private lost(start: number, end: number): number[] {
    return range(start, end).filter(
      (old) =>
        !this.matching.has(old) && this.inAfter?.[this.before[old] as number] === 0 && !this.isBare(old),
    );
  }

  /** The writer's unpaired nodes whose content the base has nowhere. */
  private novel(start: number, end: number): number[] {
    return range(start, end).filter(
      (fresh) =>
        this.matching.toBase[fresh] === ABSENT && (this.after[fresh] as number) >= this.before.length,
    );
  }

  private isBare(old: number): boolean {
    return this.matching.isBare(this.matching.base(old));
  }
}

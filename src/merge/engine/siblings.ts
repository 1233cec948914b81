import { clipped } from "../../model/describe.ts";
import type { Budget } from "../budget.ts";
import { allSides, mapSides, SIDES, type Side, type Sides } from "../sides.ts";
import { DistinctiveWords } from "./distinctive-words.ts";
import { bestKey, type UniqueKey } from "./key-choice.ts";
import { ABSENT, type Node } from "./node.ts";
import { candidateKeys, type RecordKey } from "./record-key.ts";
import { wordCache } from "./words.ts";

const STEPS_PER_NODE = 10;
/** The share of keys that may repeat, since real tables repeat a few of their ids by mistake. */
const REPEATED_IDS_SHARE = 0.1;
const SAMPLE_RECORDS = 2000;
const MAX_LABEL_LENGTH = 60;

/** The three versions of one node's children, with their sources and keys as numbers, which are quick to compare. */
export class Siblings {
  /** Equal for equal sources. A source that the base has is numbered by the index of a base node that has it. */
  readonly sources: Sides<Int32Array>;
  /** Equal for equal keys, and `ABSENT` without one. */
  readonly keys: Sides<Int32Array>;
  /** Every number in `sources` and `keys` is below this. */
  readonly size: number;
  readonly recordKey?: RecordKey;
  readonly wordsOf = wordCache();
  readonly ownWords: DistinctiveWords;
  private readonly ordinals: Partial<Sides<number[]>> = {};

  constructor(
    readonly nodes: Sides<readonly Node[]>,
    readonly budget: Budget,
    sample?: number[],
  ) {
    this.ownWords = new DistinctiveWords(nodes.base, this.wordsOf, sample);
    this.size = nodes.base.length + nodes.theirs.length + nodes.mine.length;
    budget.spend(this.size * STEPS_PER_NODE);
    this.sources = numberSources(nodes);
    const best = bestKey(this.uniqueKeys(), nodes);
    this.recordKey = best?.recordKey;
    this.keys = best?.keys ?? (this.numberKeys(givenKey, 1) as Sides<Int32Array>);
  }

  node(side: Side, index: number): Node {
    return this.nodes[side][index] as Node;
  }

  /** How often each number occurs. */
  count(numbers: Int32Array): Int32Array {
    const counts = new Int32Array(this.size);
    for (let at = 0; at < numbers.length; at++) {
      const number = numbers[at] as number;
      if (number !== ABSENT) (counts[number] as number)++;
    }
    return counts;
  }

  /** What a reader calls the node, such as `row "Leases"` or `sentence 2`. */
  label(side: Side, index: number): string {
    const node = this.node(side, index);
    const label = node.kind.label?.(node, () => this.ordinal(side, index));
    if (label !== undefined) return label;
    const key = this.recordKey?.of(node) ?? node.key;
    if (key) return `${node.kind.name} ${JSON.stringify(clipped(key, MAX_LABEL_LENGTH))}`;
    return `${node.kind.name} ${this.ordinal(side, index)}`;
  }

  /** A node's number among those of its kind, from 1. */
  ordinal(side: Side, index: number): number {
    this.ordinals[side] ??= ordinalsOf(this.nodes[side]);
    return this.ordinals[side][index] as number;
  }

  private *uniqueKeys(): Iterable<UniqueKey> {
    const candidates = candidateKeys(allSides(this.nodes).find((all) => all.at(-1)?.fields) ?? []);
    const needsKey = candidates.length > 0 ? this.changedOrSampled() : () => false;
    for (const recordKey of candidates) {
      const keyOf = (node: Node, source: number) =>
        givenKey(node) ?? (needsKey(source) ? recordKey.of(node) : undefined);
      const keys = this.numberKeys(keyOf, recordKey.reason === "name" ? REPEATED_IDS_SHARE : 0);
      if (keys) yield { recordKey, keys };
    }
  }

  /** In a long list, records that nobody changed are paired by content, and some of them are enough to test a key on. */
  private changedOrSampled(): (source: number) => boolean {
    if (this.nodes.base.length <= SAMPLE_RECORDS) return () => true;
    const { base, theirs, mine } = mapSides(this.sources, (sources) => this.count(sources));
    return (source) =>
      source < SAMPLE_RECORDS || base[source] !== theirs[source] || base[source] !== mine[source];
  }

  /** Undefined as soon as more than the given share of one version's keys repeat. */
  private numberKeys(keyOf: (node: Node, source: number) => string | undefined, repeatedShare: number) {
    const keys = mapSides(this.nodes, ({ length }) => new Int32Array(length));
    const numbers = new Map<string, number>();
    for (const side of SIDES) {
      const seen = new Uint8Array(this.size);
      let allowed =
        repeatedShare * (repeatedShare < 1 ? Math.min(keys[side].length, SAMPLE_RECORDS) : keys[side].length);
      for (let index = 0; index < keys[side].length; index++) {
        const node = this.node(side, index);
        const source = this.sources[side][index] as number;
        const isKnown =
          side !== "base" && source < keys.base.length && node.key === this.node("base", source).key;
        const number = isKnown ? (keys.base[source] as number) : numberOf(keyOf(node, source), numbers);
        keys[side][index] = number;
        if (number === ABSENT) continue;
        if (seen[number] && --allowed < 0) return undefined;
        seen[number] = 1;
      }
    }
    return keys;
  }
}

function givenKey({ kind, key }: Node): string | undefined {
  return key === undefined ? undefined : `${kind.name}\n${key}`;
}

function numberOf(key: string | undefined, numbers: Map<string, number>): number {
  if (key === undefined) return ABSENT;
  const known = numbers.get(key);
  if (known !== undefined) return known;
  numbers.set(key, numbers.size);
  return numbers.size - 1;
}

function numberSources(nodes: Sides<readonly Node[]>): Sides<Int32Array> {
  const sources = mapSides(nodes, ({ length }) => new Int32Array(length));
  const numbers = new Map<string, number>();
  let offset = 0;
  for (const side of SIDES) {
    // Most nodes follow their base one by one, and comparing them is quicker than looking them up.
    let expected = 0;
    for (let index = 0; index < sources[side].length; index++) {
      const { source } = nodes[side][index] as Node;
      const isExpected = side !== "base" && nodes.base[expected]?.source === source;
      let number = isExpected ? sources.base[expected] : numbers.get(source);
      if (number === undefined) {
        number = offset + index;
        numbers.set(source, number);
      }
      sources[side][index] = number;
      expected = (isExpected || number >= nodes.base.length ? expected : number) + 1;
    }
    offset += sources[side].length;
  }
  return sources;
}

function ordinalsOf(nodes: readonly Node[]): number[] {
  const counts = new Map<string, number>();
  return nodes.map(({ kind: { name } }) => {
    const ordinal = (counts.get(name) ?? 0) + 1;
    counts.set(name, ordinal);
    return ordinal;
  });
}

import type { Node } from "./node.ts";
import { ALIKE, countShared, ownersOf, SEVERAL, similarity, type Words, wordsIn } from "./words.ts";

/** Under a new title or subject, a node must keep this many words that none of its siblings has. */
const MIN_WORDS_TO_RENAME = 4;
/** How many siblings are read to learn which words are common among them. */
const SAMPLE_SIBLINGS = 300;

/** The indexes of the siblings that are read, out of `count`. */
export function sampleOf(count: number): number[] {
  const stride = Math.ceil(count / SAMPLE_SIBLINGS);
  return Array.from({ length: count && Math.ceil(count / stride) }, (_, at) => at * stride);
}

/** The words that set each of the base's nodes apart from its siblings. Boilerplate that they share identifies nothing. */
export class DistinctiveWords {
  private owners?: Map<string, number>;

  constructor(
    private readonly nodes: readonly Node[],
    private readonly wordsOf: (node: Node) => Words,
    private readonly sampled?: number[],
  ) {}

  /** In the order of the text. By default, out of all the node's words. */
  of(index: number, words = this.wordsOf(this.nodes[index] as Node)): string[] {
    this.owners ??= ownersOf(this.sample());
    return [...words].filter((word) => (this.owners?.get(word) ?? index) === index);
  }

  /** Those of some words that set another node apart. */
  ofOthers(index: number, words: Words): string[] {
    this.owners ??= ownersOf(this.sample());
    return [...words].filter((word) => ![undefined, SEVERAL, index].includes(this.owners?.get(word)));
  }

  /** Whether `edited` is recognisably the base node. */
  areKeptBy(index: number, edited: Node): boolean {
    const base = this.nodes[index] as Node;
    const isRenamed = base.key !== undefined && edited.key !== undefined && base.key !== edited.key;
    // A title with nothing under it is just a text.
    const isRetitled = isRenamed && (base.children?.length ?? 0) > 1;
    if (isRenamed && onlyAddsOrDropsWords(base.key as string, edited.key as string)) return true;
    const [own, words] = [this.of(index), this.wordsOf(edited)];
    const kept = countShared(own, words);
    if (kept >= MIN_WORDS_TO_RENAME && kept * 2 >= own.length) return true;
    if (isRetitled) return false;
    // What a text is about tends to come first.
    const keepsSubject =
      words.has(own[0] ?? "") && (kept * 2 >= own.length || similarity(this.wordsOf(base), words) >= ALIKE);
    return keepsSubject || (!base.fields && this.keepsOwnChild(index, edited));
  }

  /** One sentence that no other paragraph has identifies a paragraph, however the rest was rewritten. */
  private keepsOwnChild(index: number, edited: Node): boolean {
    // Among siblings written to one pattern, a single word may be its own by chance.
    const needed = this.of(index).length * 2 >= this.wordsOf(this.nodes[index] as Node).size ? 1 : 2;
    const values = new Set(edited.children?.map(({ value }) => value));
    const isOwn = ({ value }: Node) => values.has(value) && this.of(index, wordsIn(value)).length >= needed;
    return this.nodes[index]?.children?.some(isOwn) ?? false;
  }

  private *sample(): Iterable<[number, Words]> {
    for (const index of this.sampled ?? sampleOf(this.nodes.length))
      yield [index, this.wordsOf(this.nodes[index] as Node)];
  }
}

/** "Risks" to "Key risks" is a new wording, while "Vendor A" to "Vendor B" may be another vendor. */
function onlyAddsOrDropsWords(before: string, after: string): boolean {
  const [a, b] = [wordsIn(before), wordsIn(after)];
  const shared = countShared(a, b);
  return shared > 0 && shared === Math.min(a.size, b.size);
}

import { BY_CONTENT, BY_KEY, BY_PLACE, type Matching, range } from "./matching.ts";
import { ABSENT, leansOnNeighbours, type Node } from "./node.ts";
import { countShared, ownersOf, SEVERAL, similarity, type Words, wordsIn } from "./words.ts";

/** Under a new title, a node must keep this many words that none of its siblings has. */
const MIN_WORDS_TO_RENAME = 4;
const MIN_SIMILARITY = 0.5;
/** How many siblings are read to learn which words are common among them. */
const SAMPLE_SIBLINGS = 300;
/** A line this far into an unchanged stretch is known by that stretch. */
const MAX_SLIDE = 8;

/**
 * Judges whether a pair is unmistakably one thing. That matters only where the other writer has touched the
 * node too, so it is worked out on demand.
 */
export class Identity {
  private readonly matching: Matching;
  private baseOwners?: Map<string, number>;
  private changedOwners?: Map<string, number>;
  private isSorted?: boolean;

  constructor(matching: Matching) {
    this.matching = matching;
  }

  /** Whether the other writer's edit of a base node may be applied to this writer's version of it. */
  isSure(index: number): boolean {
    const { matching } = this;
    if (matching.doubtful[index]) return false;
    if (matching.evidence[index] === BY_KEY) return !this.mayBeRenumbered(index);
    if (matching.evidence[index] === BY_CONTENT) return !this.mayHaveSlid(index);
    return !matching.isChanged(index) || this.keepsWhatSetItApart(index);
  }

  /** Whether the other writer's move of a base node may take this writer's version along. */
  followsMove(index: number): boolean {
    const { matching } = this;
    if (matching.doubtful[index]) return false;
    if (matching.evidence[index] !== BY_PLACE || this.isSure(index)) return true;
    const [old, fresh] = this.wordsOfPair(index);
    return !this.hasNewFixedKey(index) && countShared(old, fresh) * 2 > Math.min(old.size, fresh.size);
  }

  private keepsWhatSetItApart(index: number): boolean {
    const [base, partner] = [this.matching.base(index), this.matching.partner(index) as Node];
    if (this.hasNewFixedKey(index)) return false;
    const isRenamed = base.key !== undefined && partner.key !== undefined && base.key !== partner.key;
    if (isRenamed && onlyAddsOrDropsWords(base.key as string, partner.key as string)) return true;
    const [old, fresh] = this.wordsOfPair(index);
    const own = this.ownWords(index, old);
    const kept = countShared(own, fresh);
    if (isRenamed) return kept >= MIN_WORDS_TO_RENAME && kept * 2 >= own.length;
    if (base.fields) return kept * 2 > own.length;
    return (kept > 0 && kept * 2 >= own.length) || this.keepsOwnChild(index, base, partner);
  }

  /** One sentence that no other paragraph has identifies a paragraph, however the rest was rewritten. */
  private keepsOwnChild(index: number, base: Node, partner: Node): boolean {
    const values = new Set(partner.children?.map(({ value }) => value));
    const isOwn = ({ value }: Node) => values.has(value) && this.ownWords(index, wordsIn(value)).length > 0;
    return base.children?.some(isOwn) ?? false;
  }

  private hasNewFixedKey(index: number): boolean {
    const { siblings, side, toSide } = this.matching;
    const key = siblings.keys.base[index];
    if (key === ABSENT || this.matching.base(index).kind.isRenamable) return false;
    return key !== siblings.keys[side][toSide[index] as number];
  }

  /** Row 2 or "Step 2" may be another one now, if what set it apart has turned up in a sibling. */
  private mayBeRenumbered(index: number): boolean {
    const { matching } = this;
    const { siblings, side, toSide, toBase } = matching;
    const base = matching.base(index);
    const isWeak = siblings.recordKey?.isWeak ?? (base.kind.isRenamable && /\d/.test(base.key ?? ""));
    if (!isWeak || !matching.isChanged(index)) return false;
    this.changedOwners ??= ownersOf(
      range(0, toBase.length)
        .filter((fresh) => toBase[fresh] === ABSENT || !matching.isUntouched(toBase[fresh] as number))
        .map((fresh) => [fresh, this.marksOf(siblings.node(side, fresh))]),
    );
    const marks = this.marksOf(base);
    const kept = this.marksOf(matching.partner(index) as Node);
    const [whole = "", ...words] = marks;
    if (base.fields && !kept.has(whole) && this.changedOwners.has(whole)) return true;
    const own = this.ownWords(index, new Set(words));
    const strayed = own.filter(
      (word) => ![undefined, SEVERAL, toSide[index]].includes(this.changedOwners?.get(word)),
    );
    return strayed.length > countShared(own, kept);
  }

  /** All that a node says besides its key as one string, and then word by word. */
  private marksOf(node: Node): Words {
    const { fields, children = [] } = node;
    const keyFields = this.matching.siblings.recordKey?.fields ?? [];
    const parts = fields
      ? fields.names().map((name) => (keyFields.includes(name) ? "" : fields.get(name)))
      : children.slice(1).map(({ value }) => value);
    const whole = `\n${parts.join("\n")}`;
    return new Set([whole, ...wordsIn(whole)]);
  }

  /**
   * Next to a move, an insertion or a deletion, an unchanged line may be a neighbour that was edited to look like it:
   * in `Ann, read, Bob, admin` to `Ann, admin`, the last line is probably Ann's.
   */
  private mayHaveSlid(index: number): boolean {
    if (!leansOnNeighbours(this.matching.base(index))) return false;
    const { toSide, toBase, siblings, side } = this.matching;
    const [old, fresh] = [siblings.nodes.base, siblings.nodes[side]];
    const mayHave = ([-1, 1] as const).some(
      (step) =>
        this.slides(index, step, toSide, old, fresh) ||
        this.slides(toSide[index] as number, step, toBase, fresh, old),
    );
    if (!mayHave) return false;
    this.isSorted ??= !toBase.includes(ABSENT) && !toSide.includes(ABSENT) && isSorted(fresh);
    return !this.isSorted;
  }

  /** Whether the nodes from the edge of an unchanged stretch up to `index` could stand for others that border on it. */
  private slides(
    index: number,
    step: 1 | -1,
    partners: Int32Array,
    own: readonly Node[],
    other: readonly Node[],
  ) {
    const partnerOf = (at: number) => partners[at] ?? (step < 0 ? -1 : other.length);
    const isPaired = (at: number) => partners[at] !== ABSENT;
    let edge = index;
    while (own[edge + step] && isPaired(edge + step) && partnerOf(edge + step) === partnerOf(edge) + step) {
      edge += step;
      if (Math.abs(edge - index) > MAX_SLIDE) return false;
    }
    if (!isPaired(edge + step)) return false;
    const shift = partnerOf(edge + step) - step - partnerOf(edge);
    // One line more or less is far likelier than that and an edit as well.
    if (shift === 0 || (shift === step && !partners.includes(partnerOf(edge) + step))) return false;
    return range(Math.min(edge, index), Math.max(edge, index) + 1).every((at) =>
      this.lookAlike(own[at] as Node, other[partnerOf(at) + shift]),
    );
  }

  private lookAlike(node: Node, other: Node | undefined): boolean {
    if (node.kind.name !== other?.kind.name) return false;
    const [a, b] = [this.matching.siblings.wordsOf(node), this.matching.siblings.wordsOf(other)];
    return (
      [node, other].every((each) => this.matching.isBareValue(each)) || similarity(a, b) >= MIN_SIMILARITY
    );
  }

  /** Those of a base node's words that its siblings lack. */
  private ownWords(index: number, words: Words): string[] {
    const { nodes, wordsOf } = this.matching.siblings;
    const stride = Math.ceil(nodes.base.length / SAMPLE_SIBLINGS);
    this.baseOwners ??= ownersOf(
      range(0, Math.floor(nodes.base.length / stride)).map((at) => [
        at * stride,
        wordsOf(nodes.base[at * stride] as Node),
      ]),
    );
    return [...words].filter((word) => (this.baseOwners?.get(word) ?? index) === index);
  }

  private wordsOfPair(index: number): [Words, Words] {
    const { wordsOf } = this.matching.siblings;
    return [wordsOf(this.matching.base(index)), wordsOf(this.matching.partner(index) as Node)];
  }
}

/** "Risks" to "Key risks" is a new wording, while "Vendor A" to "Vendor B" may be another vendor. */
function onlyAddsOrDropsWords(before: string, after: string): boolean {
  const [a, b] = [wordsIn(before), wordsIn(after)];
  const shared = countShared(a, b);
  return shared > 0 && shared === Math.min(a.size, b.size);
}

function isSorted(nodes: readonly Node[]): boolean {
  const values = nodes.map(({ value }) => value.toLowerCase());
  return values.every((value, at) => at === 0 || (values[at - 1] as string) < value);
}

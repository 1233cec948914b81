import { BY_CONTENT, BY_GUESS, BY_KEY, type Matching } from "./matching.ts";
import { ABSENT, dependsOnNeighbours, type Node } from "./node.ts";
import { range } from "./sequences.ts";
import { countShared, ownersOf, SEVERAL, type Words, wordsIn } from "./words.ts";

const MAX_LABELLED_WORDS = 4;
/** A line with this many unchanged lines around it is identified by them. */
const MAX_SLIDE = 8;

/**
 * Judges whether a pair is unmistakably one thing. That matters only where the other writer has touched the
 * node too, so it is worked out on demand.
 */
export class Identity {
  private changedOwners?: Map<string, number>;
  private isSorted?: boolean;

  constructor(private readonly matching: Matching) {}

  /** Whether the other writer's edit or move of a base node may be applied to this writer's version of it. */
  isSure(index: number): boolean {
    const { matching } = this;
    if (matching.doubtful[index]) return false;
    if (matching.evidence[index] === BY_KEY) return !this.mayBeRenumbered(index);
    if (matching.evidence[index] === BY_CONTENT)
      return this.isUniqueBlock(index) || !(this.mayHaveSlid(index) || this.followsReplacedLine(index));
    return (
      this.isRecognisable(index) &&
      (matching.base(index).children !== undefined || !this.followsReplacedLine(index))
    );
  }

  private isRecognisable(index: number): boolean {
    const { matching } = this;
    if (!matching.isChanged(index)) return true;
    if (matching.hasOtherFixedKey(index, matching.toSide[index] as number)) return false;
    return matching.siblings.ownWords.areKeptBy(index, matching.partner(index) as Node);
  }

  /** Several sentences or lines that no sibling repeats are known wherever they stand. */
  private isUniqueBlock(index: number): boolean {
    return this.matching.isDistinct(index) && (this.matching.base(index).children?.length ?? 0) > 1;
  }

  /** Detects renumbering: "Step 2" may be another step now, if its distinctive words have moved to or from a sibling. */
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
    const own = siblings.ownWords.of(index, new Set(words));
    const strayed = own.filter(
      (word) => ![undefined, SEVERAL, toSide[index]].includes(this.changedOwners?.get(word)),
    );
    const arrived = siblings.ownWords.ofOthers(index, kept).filter((word) => !marks.has(word));
    return Math.max(strayed.length, own.length > 0 ? arrived.length : 0) > countShared(own, kept);
  }

  /** All that a node says besides its key as one string, and then word by word. */
  private marksOf(node: Node): Words {
    const { fields, children = [] } = node;
    const keyFields = this.matching.siblings.recordKey?.fields ?? [];
    const parts = fields
      ? fields.names().map((name) => (keyFields.includes(name) ? "" : fields.get(name)))
      : children.filter(({ kind }) => (kind.rank ?? 0) >= 0).map(({ value }) => value);
    const whole = `\n${parts.join("\n")}`;
    return new Set([whole, ...wordsIn(whole)]);
  }

  /**
   * Next to a move, an insertion or a deletion, an unchanged line may be a neighbour that was edited to look like it:
   * in `Ann, read, Bob, admin` to `Ann, admin`, the last line is probably Ann's.
   */
  private mayHaveSlid(index: number): boolean {
    if (!dependsOnNeighbours(this.matching.base(index))) return false;
    const { toSide, toBase, siblings, side } = this.matching;
    const [old, fresh] = [siblings.nodes.base, siblings.nodes[side]];
    const mayHave = ([-1, 1] as const).some(
      (step) =>
        this.slides(index, step, [toSide, toBase], old, fresh) ||
        this.slides(toSide[index] as number, step, [toBase, toSide], fresh, old),
    );
    if (!mayHave) return false;
    this.isSorted ??= !toBase.includes(ABSENT) && !toSide.includes(ABSENT) && isSorted(fresh);
    return !this.isSorted;
  }

  /** A line such as `role read` belongs to the one above it that names a user, so it is in doubt once that is replaced. */
  followsReplacedLine(index: number): boolean {
    const { matching } = this;
    const isReplaced = (at: number) =>
      !matching.has(at) || (matching.evidence[at] === BY_GUESS && !this.isRecognisable(at));
    const namesIt = (at: number) => matching.isRepeated(index) || this.beginsRecords(at, index);
    return range(Math.max(0, index - MAX_SLIDE), index).some(
      (at) => matching.isDistinct(at) && isReplaced(at) && namesIt(at),
    );
  }

  /** Whether lines that start like these two take turns, as the first line of each record and one of its fields do. */
  private beginsRecords(header: number, index: number): boolean {
    const { nodes, wordsOf } = this.matching.siblings;
    const firstWordOf = (at: number) => firstOf(wordsOf(nodes.base[at] as Node));
    const nearby = range(
      Math.max(0, header - 3 * MAX_SLIDE),
      Math.min(nodes.base.length, index + 3 * MAX_SLIDE),
    );
    const [first, second] = [firstWordOf(header), firstWordOf(index)];
    const turns = nearby.map(firstWordOf).filter((word) => word === first || word === second);
    // Two whole records: what comes before the first header belongs to none.
    return turns.length - turns.indexOf(first) >= 4 && turns.every((word, at) => word !== turns[at - 1]);
  }

  /** Whether the nodes from the edge of an unchanged stretch up to `index` could stand for others that border on it. */
  private slides(
    index: number,
    step: 1 | -1,
    [partners, inverse]: [Int32Array, Int32Array],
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
    // One added or deleted line is a far likelier explanation than that plus an edit.
    if (shift === 0 || (shift === step && (inverse[partnerOf(edge) + step] ?? ABSENT) === ABSENT))
      return false;
    return range(Math.min(edge, index), Math.max(edge, index) + 1).every((at) =>
      this.lookAlike(own[at] as Node, other[partnerOf(at) + shift]),
    );
  }

  private lookAlike(node: Node, other: Node | undefined): boolean {
    if (node.kind.name !== other?.kind.name) return false;
    const [a, b] = [this.matching.siblings.wordsOf(node), this.matching.siblings.wordsOf(other)];
    if ([node, other].every((each) => this.matching.isBare(each))) return true;
    // One label with two values: either a single word differs, or a few after the same first one.
    const [shared, most] = [countShared(a, b), Math.max(a.size, b.size)];
    return shared > 0 && (most - shared <= 1 || (most <= MAX_LABELLED_WORDS && firstOf(a) === firstOf(b)));
  }
}

function firstOf(words: Words): string | undefined {
  return words.values().next().value;
}

function isSorted(nodes: readonly Node[]): boolean {
  const values = nodes.map(({ value }) => value.toLowerCase());
  return values.every((value, at) => at === 0 || (values[at - 1] as string) < value);
}

import type { Budget } from "../budget.ts";
import {
  mapSides,
  otherWriter,
  type Side,
  type Sides,
  WRITERS,
  type Writer,
  type Writers,
} from "../sides.ts";
import { unpairDuplicateRenames } from "./duplicates.ts";
import { Identity } from "./identity.ts";
import { type Location, within } from "./location.ts";
import { BY_GUESS, type Matching } from "./matching.ts";
import type { Moves } from "./moves.ts";
import { ABSENT, type Child, type Merged, type Node, type Texts } from "./node.ts";
import { match } from "./pairing.ts";
import { Siblings } from "./siblings.ts";

/** What merging one list of children needs of the merge as a whole. */
export interface Context {
  readonly winner: Side;
  readonly agree: boolean;
  readonly undo: boolean;
  readonly budget: Budget;
  readonly sample?: number[];
  readonly moves?: Moves;
  merge(nodes: Sides<Node>, place: Location): Merged;
  /** Merges two nodes that were added under one key. Undefined if they clash and the base wins. */
  join(theirs: Node, mine: Node, place: Location): Merged | undefined;
  /** When an undo removes a node that others have added to, this gives the node with only their additions. */
  keepAdditions(base: Node, theirs: Node, place: Location): Merged;
  /** Records a clash, and returns the winner. */
  clash(place: Location, texts: Texts): Side;
}

/** The children of one node in all three versions, with each writer's matched to the base's. */
export class Comparison {
  readonly siblings: Siblings;
  readonly matchings: Writers<Matching>;
  readonly identities: Writers<Identity>;

  constructor(
    parents: Sides<Node>,
    private readonly place: Location,
    readonly context: Context,
  ) {
    this.siblings = new Siblings(
      mapSides(parents, ({ children = [] }) => children),
      context.budget,
      place.parent ? undefined : context.sample,
    );
    const [theirs, mine] = [match(this.siblings, "theirs"), match(this.siblings, "mine")];
    this.matchings = { theirs, mine };
    unpairDuplicateRenames(this.matchings);
    for (const side of WRITERS)
      unpairMovedReplacements(this.matchings[side], this.matchings[otherWriter(side)]);
    this.identities = { theirs: new Identity(theirs), mine: new Identity(mine) };
  }

  unpair(indexes: number[]): void {
    for (const side of WRITERS) {
      for (const index of indexes) if (this.matchings[side].has(index)) this.matchings[side].unpair(index);
    }
  }

  /** One version's node as it is, with its index in each version. */
  childAt(side: Side, index: number): Child {
    const { theirs, mine } = this.matchings;
    const base = side === "base" ? index : (this.matchings[side].toBase[index] as number);
    return {
      merged: this.siblings.node(side, index),
      base,
      theirs: side === "theirs" ? index : (theirs.toSide[base] ?? ABSENT),
      mine: side === "mine" ? index : (mine.toSide[base] ?? ABSENT),
    };
  }

  placeOf(side: Side, index: number): Location {
    return within(this.place, () => this.siblings.label(side, index));
  }

  /** Whether the other writer's edits can follow the node, or its parts, to where the mover has put them. */
  followsInto(index: number, mover: Writer): boolean {
    const editor = this.matchings[otherWriter(mover)];
    const edited = editor.partner(index);
    const isEdit =
      edited &&
      editor.isChanged(index) &&
      !editor.isMoved(index) &&
      this.identities[editor.side].isSure(index);
    if (!isEdit || (this.matchings[mover].has(index) && !this.matchings[mover].isChanged(index)))
      return false;
    return this.context.moves?.follow(editor.base(index), edited, mover) ?? false;
  }
}

/** A record with a new key is a new record, so it does not go where the other writer moved the one that it replaces. */
function unpairMovedReplacements(own: Matching, other: Matching): void {
  own.evidence.forEach((evidence, index) => {
    const isReplaced =
      evidence === BY_GUESS && own.has(index) && own.hasOtherFixedKey(index, own.toSide[index] as number);
    if (isReplaced && other.isMoved(index)) own.unpair(index);
  });
}

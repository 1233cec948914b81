import type { Look } from "../drawing/look.ts";
import type { Package } from "../package.ts";
import type { XmlElement } from "../xml.ts";

/** One version of a presentation. */
export interface Deck {
  readonly pkg: Package;
  readonly isFromLibreOffice: boolean;
  /**
   * Some version in the merge was rewritten, so the versions inherit different things from their layouts.
   * XML that goes from one to another must then spell out what it inherited.
   */
  readonly spellsOut: boolean;
  /** By the name of their part. */
  readonly slides: Map<string, Item>;
  /** Remembers the hashes of parts, since many slides share a layout or a picture. */
  readonly fingerprints: Map<string, string>;
}

export type ItemType =
  "deck" | "metadata" | "slide" | "notes" | "shape" | "chart" | "column" | "row" | "cell" | "paragraph";

/** A slide, a shape, a paragraph and so on. Its properties and children cover all of its XML between them. */
export interface Item {
  readonly type: ItemType;
  readonly deck: Deck;
  /** Empty for the notes of a slide that has none. */
  readonly part: string;
  readonly element: XmlElement;
  /** Its part of a `where`. */
  readonly label: string;
  /** What it says, whichever program saved it. */
  readonly text: string;
  readonly children: Item[];
  /** Where its children stand in its XML. */
  readonly slot?: Slot;
  /** Links are compared by the keys of their targets, so call this only once items are paired. */
  properties(): Property[];
  readonly clues?: Clues;
  /** The same for one thing in all versions. Set by pairing, as are the next three. */
  key?: string;
  base?: Item;
  /** It may as well be another item that took the place of `base`. */
  isUnsure?: boolean;
  /** The group that this version made of it and of shapes that the base has. It merges as if it stood outside. */
  newGroup?: Item;
}

/** What a slide, a shape or a column can be recognised by. */
export interface Clues {
  id?: string;
  /** A slide's title, a shape's name or a column's header. */
  name?: string;
  /** Shapes of one form have the same properties. */
  form?: string;
  /** The type of a placeholder. */
  role?: string;
  frame?: Frame;
  /** The hash of a picture. */
  image?: string;
  /** PowerPoint gives a deleted shape's id to a new one, but never this. */
  creationId?: string;
}

/** Where a shape is on its slide. */
export type Frame = Record<"x" | "y" | "width" | "height" | "rotation", number> &
  Record<"flipH" | "flipV", boolean>;

/** A unit that two edits cannot share, such as a paragraph's text or a shape's fill. */
export interface Property {
  readonly name: string;
  readonly item: Item;
  /** Its XML, without what programs respell as they save. */
  readonly exact: string;
  /** Absent where it is not understood. */
  readonly look?: Look;
  /** For a reader, if the look does not serve. */
  readonly shown?: string;
  /** Absent if it cannot be put into another version's XML. */
  readonly slot?: Slot;
  /** What to put in the slot in place of its own XML, where the deck `spellsOut`. */
  readonly spelledOut?: string;
  /** Programs fit it to its text. One of these stays as it was when they do. */
  readonly anchors?: Look[];
  /** The greatest height that fitting a row to its text can explain. */
  readonly fitsUpTo?: number;
  /** It comes from a table's style, which gives it one of these looks when rows or columns shift. */
  readonly styled?: Look[];
  /** It follows from other edits, so it gives way to them. */
  readonly isDerived?: boolean;
  /** Programs make masters as they need them, so neither a first one nor two rewritten ones are an edit. */
  readonly isMadeOnDemand?: boolean;
  /** LibreOffice drops it as it saves. */
  readonly getsLost?: boolean;
}

/** A place in an item's XML: some children or attributes of the element at `path`, or some relationships of its part. */
export interface Slot {
  /** Names of elements, or indexes among their siblings. */
  path: (string | number)[];
  children?: string[];
  attributes?: string[];
  relationships?: string[];
}

/** The property that holds all XML that no other one does. The item is written from the version that supplies it. */
export const REST = "other settings";

export function propertyOf(item: Item | undefined, name: string): Property | undefined {
  return item?.properties().find((property) => property.name === name);
}

/** The shapes of a slide or group, and those inside them. */
export function shapesIn({ children }: Item): Item[] {
  return children.filter(({ type }) => type === "shape").flatMap((shape) => [shape, ...shapesIn(shape)]);
}

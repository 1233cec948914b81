import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isDeclaration } from "../../namespaces.ts";
import { isRelationshipId } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { type Deck, type Item, type Property, REST, type Slot } from "../model.ts";
import { attributesIn, childrenIn, elementAt } from "../slots.ts";

/** The language, which is read by itself, marks of the spelling checker, and the scale by which text is shrunk to fit. */
const IGNORED_ATTRIBUTE =
  /^(lang|altLang|dirty|err|noProof|smtClean|smtId|bmk|fontScale|lnSpcReduction|cstate)$/;
const ZERO_BY_DEFAULT = /^(lvl|rot|flipH|flipV|hidden|rtlCol|l|t|r|b)$/;
const NUMBERED_ANEW = /^(p:cNvPr|a:fld|p:sldLayoutId)$/;
const IGNORED_ELEMENT =
  /:(endParaRPr|masterClrMapping|creationId|modId|rowId|colId|uniqueId|useLocalDpi|axId|crossAx|lang)$/;
/** These say nothing if they hold nothing. */
const WRAPPER =
  /:(extLst|ext|lstStyle|txBody|bodyPr|clrMapOvr|spPr|grpSpPr|tcPr|tblPr|pPr|rPr|avLst|srcRect|sldGuideLst|notesGuideLst)$/;

/** Tells a shape from the others on its slide in a way that holds in every version. */
export type ShapeKeys = (id: string) => string;

/** The attribute by which an element names a shape, if it does. */
export function shapeReference(name: string): string {
  return name === "a:stCxn" || name === "a:endCxn" ? "id" : "spid";
}

/** Leaves out what programs respell as they save, and what `more` does. */
function rulesFor(deck: Deck, more: CanonicalRules = {}): Required<CanonicalRules> {
  const attribute = (name: string, value: string, element: XmlElement) => {
    const plain = value === "true" ? "1" : value === "false" ? "0" : value;
    const isIgnored =
      IGNORED_ATTRIBUTE.test(name) ||
      (name === "id" && NUMBERED_ANEW.test(element.name)) ||
      (plain === "0" && ZERO_BY_DEFAULT.test(name) && !/rPr$/i.test(element.name)) ||
      (name === "idx" && element.name === "p:ph" && deck.spellsOut);
    if (isIgnored) return undefined;
    if (element.name === "a:srgbClr") return plain.toUpperCase();
    return more.attribute ? more.attribute(name, plain, element) : plain;
  };
  const isBare = (element: XmlElement) =>
    Object.entries(element.attributes).every(
      ([name, value = ""]) =>
        name === "uri" || isDeclaration(name) || attribute(name, value, element) === undefined,
    );
  const skip = (element: XmlElement): boolean =>
    more.skip?.(element) ||
    IGNORED_ELEMENT.test(element.name) ||
    (element.name === "a:t" && element.parent?.name === "a:fld") ||
    (WRAPPER.test(element.name) && isBare(element) && element.children.every(skip));
  return { skip, attribute };
}

/** A hash of a part with all that it refers to. Slides count by their keys, and the layouts of a master only if asked for. */
export function exactPart(deck: Deck, part: string, withLayouts = false): string {
  const identify = (target: string) =>
    deck.slides.get(target)?.key ??
    (!withLayouts && deck.pkg.contentType(target)?.endsWith("slideLayout+xml") ? "layout" : undefined);
  const key = `${part} ${withLayouts}`;
  return getOrInsert(deck.fingerprints, key, () =>
    fingerprint(deck.pkg, part, { ...rulesFor(deck), identify }),
  );
}

/** What a relationship leads to, whatever its id and the part's name. */
export function targetOf({ deck, part }: Pick<Item, "deck" | "part">, id: string | undefined): string {
  const found = deck.pkg.relationship(part, id);
  if (!found || found.isExternal) return found?.target ?? "";
  return found.type === "slide"
    ? `slide ${deck.slides.get(found.target)?.key}`
    : exactPart(deck, found.target);
}

/** Reads the properties of one item, and keeps track of the XML that none of them has claimed. */
export class PropertyReader {
  readonly item: Item;
  readonly #shapeKeys?: ShapeKeys;
  readonly #properties: Property[] = [];
  readonly #claimed = new Set<XmlElement>();
  readonly #claimedAttributes = new Map<XmlElement | undefined, string[]>();

  constructor(item: Item, shapeKeys?: ShapeKeys) {
    this.item = item;
    this.#shapeKeys = shapeKeys;
    if (item.slot) this.claim(item.slot);
  }

  claim(slot: Slot): void {
    for (const child of childrenIn(this.item.element, slot)) this.#claimed.add(child);
    const holder = elementAt(this.item.element, slot.path);
    getOrInsert(this.#claimedAttributes, holder, () => []).push(...(slot.attributes ?? []));
  }

  /** By default, `exact` is what the slot holds. */
  add(name: string, slot: Slot | undefined, details: Partial<Property> = {}): void {
    const exact = details.exact ?? (slot ? this.#exactIn(slot) : "");
    if (slot) this.claim(slot);
    this.#properties.push({ ...details, name, item: this.item, exact, slot });
  }

  /** Adds the rest, and returns them all. `more` counts as part of the rest. */
  finish(details: Partial<Property> = {}, more = ""): Property[] {
    const exact = details.exact ?? this.exact([this.item.element], true) + more;
    return [...this.#properties, { ...details, name: REST, item: this.item, exact }];
  }

  exact(elements: (XmlElement | undefined)[], isRest = false): string {
    const rules = rulesFor(this.item.deck, {
      skip: (element) => isRest && this.#claimed.has(element),
      attribute: (name, value, element) => {
        if (isRest && this.#claimedAttributes.get(element)?.includes(name)) return undefined;
        if (isRelationshipId(name)) return targetOf(this.item, value);
        return this.#shapeKeys && name === shapeReference(element.name) ? this.#shapeKeys(value) : value;
      },
    });
    return elements
      .map((element) => (element && !rules.skip(element) ? canonical(element, rules) : ""))
      .join("");
  }

  #exactIn(slot: Slot): string {
    const { deck, part, element } = this.item;
    const { attribute } = rulesFor(deck);
    const attributes = Object.entries(attributesIn(element, slot)).flatMap(([name, value]) => {
      const plain = value && attribute(name, value, element);
      return plain ? `${name}=${plain}` : [];
    });
    const parts = slot.relationships?.flatMap((type) => deck.pkg.related(part, type)) ?? [];
    return [
      ...attributes,
      this.exact(childrenIn(element, slot)),
      ...parts.map((name) => exactPart(deck, name)),
    ].join(" ");
  }
}

/** Makes an item whose properties are read when they are first needed. */
export function newItem(
  fields: Omit<Item, "properties">,
  read: (reader: PropertyReader) => Property[],
  shapeKeys?: ShapeKeys,
): Item {
  let properties: Property[] | undefined;
  const item: Item = {
    ...fields,
    properties: () => (properties ??= read(new PropertyReader(item, shapeKeys))),
  };
  return item;
}

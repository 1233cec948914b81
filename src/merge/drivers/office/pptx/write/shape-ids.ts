import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { type Splice, splice, startTag } from "../../write-xml.ts";
import { scanXml, type XmlElement } from "../../xml.ts";
import { type Deck, type Item, shapesIn } from "../model.ts";
import { shapeReference } from "../read/exact.ts";

function idAttribute(name: string): string {
  return name === "p:cNvPr" ? "id" : shapeReference(name);
}

/** Gives shapes from other versions of a slide the ids that they have in `home`, or unused ones. */
export class ShapeIds {
  readonly #home: Item;
  readonly #versions: Item[];
  /** By a shape's key. */
  readonly #ids: Map<string | undefined, string | undefined>;
  readonly #keys = new Map<Deck, Map<string | undefined, string | undefined>>();
  #last?: number;

  constructor(home: Item, versions: Item[]) {
    this.#home = home;
    this.#versions = versions;
    this.#ids = new Map(shapesIn(home).map(({ key, clues }) => [key, clues?.id]));
  }

  translate(deck: Deck, xml: string): string {
    const splices: Splice[] = [];
    scanXml(xml, {
      open: (name, attributes, start, end) => {
        const old = attributes[idAttribute(name)];
        if (!old || !/^\d+$/.test(old)) return;
        const fresh = { ...attributes, [idAttribute(name)]: this.#idFor(deck, old) };
        splices.push({ start, end, text: startTag(name, fresh, xml[end - 2] === "/") });
      },
      close() {},
    });
    return splice(xml, splices);
  }

  #idFor(deck: Deck, old: string): string {
    const slide = this.#versions.find((version) => version.deck === deck);
    const keys = getOrInsert(
      this.#keys,
      deck,
      () => new Map(shapesIn(slide ?? this.#home).map(({ key, clues }) => [clues?.id, key])),
    );
    const key = keys.get(old) ?? `${slide?.label} ${old}`;
    this.#last ??= this.#home.element
      .descendants()
      .reduce((most, element) => Math.max(most, idIn(element) || 0), 1);
    const id = this.#ids.get(key) ?? String(++this.#last);
    this.#ids.set(key, id);
    return id;
  }
}

function idIn({ name, attributes }: XmlElement): number {
  return Number(attributes[idAttribute(name)]);
}

/** Whether a connector or an animation names a shape that is not on the slide. */
export function namesMissingShape(slide: XmlElement): boolean {
  const ids = new Set(slide.descendants("p:cNvPr").map(idIn));
  return slide.descendants().some((element) => idIn(element) && !ids.has(idIn(element)));
}

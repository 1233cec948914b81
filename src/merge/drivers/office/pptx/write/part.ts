import { declareNamespaces } from "../../namespaces.ts";
import { dropUnusedRelationships } from "../../package-rules.ts";
import { writeElement } from "../../write-xml.ts";
import { parseXml } from "../../xml.ts";
import { type Item, type Property, propertyOf } from "../model.ts";
import { itemOf, type Plan } from "../plan.ts";
import { attributesIn, childrenIn, fillSlot, sourceOf } from "../slots.ts";
import type { Output } from "./output.ts";
import { writeParagraph } from "./paragraph.ts";
import { ShapeIds } from "./shape-ids.ts";

/** The version to start from: the carrier's if it will do, so that what nobody edited stays as it is. */
export function homeOf({ sources }: Plan, { carrier }: Output): Item {
  const usable = sources.filter(({ type, slot }) => type !== "notes" || slot);
  return usable.find(({ deck }) => deck === carrier) ?? usable[0] ?? (sources[0] as Item);
}

/** Writes a slide, a chart, a page of notes or the like, by putting other versions' edits into one version's XML. */
export class PartWriter {
  readonly #plan: Plan;
  readonly #home: Item;
  readonly #target: string;
  readonly #output: Output;
  readonly #ids: ShapeIds;
  /** The parts that XML was taken from. */
  readonly #origins = new Set<string>();

  /** `target` must hold the part of `homeOf(plan)`. */
  constructor(plan: Plan, target: string, output: Output) {
    this.#plan = plan;
    this.#home = homeOf(plan, output);
    this.#target = target;
    this.#output = output;
    this.#ids = new ShapeIds(this.#home, plan.versions);
  }

  write(): void {
    if (this.#plan.isWhole) return;
    const { pkg } = this.#output;
    const before = pkg.clone();
    const { document, start, end, source } = this.#home.element;
    const xml = this.#element(this.#plan, this.#home);
    if (xml === source) return;
    pkg.set(
      this.#target,
      declareNamespaces(document.slice(0, start) + xml + document.slice(end), ...this.#origins),
    );
    dropUnusedRelationships(pkg, this.#target, before);
  }

  #item(plan: Plan): string {
    const host = plan.sources.find(({ deck }) => deck === this.#home.deck) ?? itemOf(plan);
    if (host.type === "chart") return this.#chart(plan);
    const isAsItIs = plan.isWhole && (host.deck === this.#home.deck || !host.deck.spellsOut);
    if (isAsItIs) return this.#import(host, host.element.source);
    if (host.type !== "paragraph") return this.#element(plan, host);
    return writeParagraph(plan, host, this.#home.deck, (item, xml) => this.#import(item, xml));
  }

  #element(plan: Plan, host: Item): string {
    const isForeign = host.deck !== this.#home.deck;
    const changes = plan.properties.filter(
      ({ name, slot, exact, spelledOut }) =>
        slot && (exact !== propertyOf(host, name)?.exact || (isForeign && spelledOut)),
    );
    let xml = host.element.source;
    // What is about to be replaced must not bring its pictures along.
    if (isForeign) {
      for (const { slot } of [host, ...changes]) if (slot) xml = fillSlot(xml, slot, "");
      xml = this.#import(host, xml);
    }
    for (const property of changes) xml = this.#withProperty(xml, property);
    if (!host.slot) return xml;
    const children = this.#children(plan);
    const own = childrenIn(host.element, host.slot);
    if (children === (sourceOf(own) || "<a:p/>") && (!isForeign || own.length === 0)) return xml;
    xml = fillSlot(xml, host.slot, children);
    return host.clues?.form === "table" ? withSizeOfGrid(xml) : xml;
  }

  #withProperty(xml: string, { item, slot, spelledOut }: Property): string {
    if (!slot) return xml;
    const { pkg } = this.#output;
    for (const type of slot.relationships ?? []) {
      pkg.unrelate(this.#target, (found) => found.type === type);
      for (const found of item.deck.pkg.relationships(item.part))
        if (found.type === type) this.#output.copier(item.deck).relationship(found, this.#target);
    }
    const content = this.#import(item, spelledOut ?? sourceOf(childrenIn(item.element, slot)));
    return fillSlot(xml, slot, content, attributesIn(item.element, slot));
  }

  #children(plan: Plan): string {
    const ofType = (isWanted: (type: string) => boolean) =>
      plan.children
        .filter((child) => isWanted(itemOf(child).type))
        .map((child) => this.#item(child))
        .join("");
    const columns = ofType((type) => type === "column");
    const others = ofType((type) => type !== "column" && type !== "notes");
    const needsParagraph = plan.sources[0]?.slot?.children?.[0] === "a:p";
    return (columns && writeElement("a:tblGrid", {}, columns)) + (others || (needsParagraph ? "<a:p/>" : ""));
  }

  /** Returns the reference to a chart's part. */
  #chart(plan: Plan): string {
    const { pkg } = this.#output;
    const { deck, part } = homeOf(plan, this.#output);
    const own = deck === this.#home.deck ? this.#ownCopy(part) : undefined;
    const target = own ?? this.#output.copier(deck).part(part);
    new PartWriter(plan, target, this.#output).write();
    const id = pkg.relate(this.#target, "chart", target);
    const old = this.#home.element.descendants("c:chart").find(({ attributes }) => attributes["r:id"] === id);
    return old?.source ?? writeElement("c:chart", { "r:id": id });
  }

  /** Relationships keep their ids when a part is copied. */
  #ownCopy(part: string): string | undefined {
    const id = this.#home.deck.pkg.relationships(this.#home.part).find(({ target }) => target === part)?.id;
    return this.#output.pkg.relationship(this.#target, id)?.target;
  }

  /** Gives XML from another version the ids that it needs here. */
  #import({ deck, part }: Item, xml: string): string {
    if (deck === this.#home.deck || !xml || !part) return xml;
    this.#origins.add(deck.pkg.text(part));
    return this.#ids.translate(deck, this.#output.copier(deck).xml(xml, part, this.#target));
  }
}

function withSizeOfGrid(frame: string): string {
  const root = parseXml(frame);
  const sum = (name: string, size: string) =>
    String(root.descendants(name).reduce((total, { attributes }) => total + Number(attributes[size]), 0));
  return fillSlot(frame, { path: ["p:xfrm", "a:ext"] }, "", {
    cx: sum("a:gridCol", "w"),
    cy: sum("a:tr", "h"),
  });
}

import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { Copier } from "../../copy.ts";
import type { Package } from "../../package.ts";
import { replacing, settingAttributes, splice, withContent, writeElement } from "../../write-xml.ts";
import type { Attributes } from "../../xml.ts";
import type { Deck } from "../model.ts";
import { CannotCombine } from "../plan.ts";
import { layoutKey } from "../read/slide.ts";
import { fillSlot, sourceOf } from "../slots.ts";

/** Masters and layouts share one range of ids, which starts here. */
const FIRST_MASTER_ID = 2 ** 31;
/** Lists of definitions that slides name by id, by the type of their part. */
const DEFINITIONS = { tableStyles: "styleId", authors: "id", commentAuthors: "id" };

/** The merged package, which starts as a copy of the carrier's, and what other versions' parts are called in it. */
export class Output {
  readonly carrier: Deck;
  readonly pkg: Package;
  /** The part of each slide, by its key. */
  readonly slideParts = new Map<string | undefined, string>();
  readonly #copiers = new Map<Deck, Copier>();

  constructor(carrier: Deck) {
    this.carrier = carrier;
    this.pkg = carrier.pkg.clone();
  }

  copier(deck: Deck): Copier {
    return getOrInsert(this.#copiers, deck, () => this.#newCopier(deck));
  }

  /** Puts another version's part in the place of `target`, with all that it refers to. */
  overwrite(target: string, deck: Deck, part: string): void {
    this.pkg.remove(target);
    this.pkg.set(target, deck.pkg.bytes(part), deck.pkg.contentType(part));
    for (const relationship of deck.pkg.relationships(part))
      if (relationship.type !== "notesSlide")
        this.copier(deck).relationship(relationship, target, relationship.id);
  }

  /** Changes the XML of the presentation itself. */
  setList(name: string, content: string): void {
    const { pkg } = this;
    pkg.set(
      pkg.main,
      fillSlot(
        pkg.text(pkg.main),
        { path: [], children: [name] },
        content && writeElement(name, {}, content),
      ),
    );
  }

  /** Adds the table styles and the authors of comments that only another version has. */
  addDefinitions(deck: Deck, givesComments: boolean): void {
    const { pkg } = this;
    for (const [type, id] of Object.entries(DEFINITIONS)) {
      const relationship = deck.pkg.relationships(deck.pkg.main).find((found) => found.type === type);
      if (!relationship || !deck.pkg.has(relationship.target)) continue;
      const [own] = pkg.related(pkg.main, type);
      if (!own) {
        new Copier(deck.pkg, pkg).relationship(relationship, pkg.main);
        continue;
      }
      const list = pkg.xml(own);
      const names = new Map(list.children.map(({ attributes }) => [attributes[id], attributes.name]));
      const entries = deck.pkg.xml(relationship.target).children;
      const added = entries.filter(({ attributes }) => !names.has(attributes[id]));
      if (
        givesComments &&
        entries.some(({ attributes }) => (names.get(attributes[id]) ?? attributes.name) !== attributes.name)
      )
        throw new CannotCombine(["the comments"], "two of their authors have the same number");
      if (added.length > 0)
        pkg.set(
          own,
          splice(list.document, [replacing(list, withContent(list, list.content + sourceOf(added)))]),
        );
    }
  }

  #newCopier(deck: Deck): Copier {
    // A master is copied with all of its layouts, so none of them may stand for the carrier's.
    const design = new Copier(deck.pkg, this.pkg);
    const layouts = new Map<string, string>();
    return new Copier(deck.pkg, this.pkg, (part) => {
      const type = deck.pkg.contentType(part) ?? "";
      // A slide that is gone is left missing, which is found when the links are checked.
      if (type.endsWith(".slide+xml"))
        return this.slideParts.get(deck.slides.get(part)?.key) ?? "ppt/slides/deleted.xml";
      if (deck === this.carrier) return part;
      if (type.endsWith(".notesMaster+xml")) return this.#notesMaster(design, deck, part);
      if (!type.endsWith(".slideLayout+xml")) return undefined;
      return getOrInsert(layouts, part, () => this.#layoutLike(deck, part) ?? this.#addLayout(design, part));
    });
  }

  #layoutLike(deck: Deck, layout: string): string | undefined {
    const { pkg } = this.carrier;
    const key = layoutKey(deck, layout);
    const like = pkg
      .related(pkg.main, "slideMaster")
      .flatMap((master) => pkg.related(master, "slideLayout"))
      .filter((own) => layoutKey(this.carrier, own) === key);
    return like.includes(layout) ? layout : like[0];
  }

  #addLayout(design: Copier, part: string): string {
    const { pkg } = this;
    const layout = design.part(part);
    const [master] = pkg.related(layout, "slideMaster");
    const masters = pkg.related(pkg.main, "slideMaster");
    if (!master || masters.includes(master)) return layout;
    const list = pkg.xml(pkg.main).child("p:sldMasterIdLst");
    const layoutsOf = (name: string) => pkg.xml(name).child("p:sldLayoutIdLst")?.children ?? [];
    const used = [...(list?.children ?? []), ...masters.flatMap(layoutsOf)];
    let last = used.reduce(
      (most, { attributes }) => Math.max(most, Number(attributes.id ?? 0)),
      FIRST_MASTER_ID - 1,
    );
    const nextId = (): Attributes => ({ id: String(++last) });
    const entry = writeElement("p:sldMasterId", {
      ...nextId(),
      "r:id": pkg.relate(pkg.main, "slideMaster", master),
    });
    this.setList("p:sldMasterIdLst", (list?.content ?? "") + entry);
    pkg.set(
      master,
      splice(
        pkg.text(master),
        layoutsOf(master).map((each) => settingAttributes(each, nextId())),
      ),
    );
    return layout;
  }

  #notesMaster(design: Copier, deck: Deck, part: string): string {
    const { pkg } = this;
    const [own] = pkg.related(pkg.main, "notesMaster");
    if (own) return own;
    const master = design.part(part);
    this.setList(
      "p:notesMasterIdLst",
      writeElement("p:notesMasterId", { "r:id": pkg.relate(pkg.main, "notesMaster", master) }),
    );
    const size = deck.pkg.xml(deck.pkg.main).child("p:notesSz");
    if (size)
      pkg.set(pkg.main, fillSlot(pkg.text(pkg.main), { path: [], children: [size.name] }, size.source));
    return master;
  }
}

import { inCentimetres } from "../../drawing/look.ts";
import { damaged } from "../../limits.ts";
import type { Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import type { Deck, Item, Property } from "../model.ts";
import { exactPart, newItem, type PropertyReader } from "./exact.ts";
import { readSlide } from "./slide.ts";

/** Parts that are read elsewhere, that only list definitions, or that tell of the program and not of the deck. */
const NO_SETTINGS =
  /^(officeDocument|slide|\w+Master|theme|\w+-properties|tableStyles|commentAuthors|authors|presProps|viewProps|thumbnail|printerSettings|revisionInfo|changesInfo)$/;
const METADATA = [
  "dc:title",
  "dc:subject",
  "dc:creator",
  "dc:description",
  "cp:keywords",
  "cp:category",
  "cp:contentStatus",
];
const PAGE_MASTERS = { notesMaster: "the notes master", handoutMaster: "the handout master" };

export const DESIGN = "the masters and layouts";

export function newDeck(pkg: Package, spellsOut = false): Deck {
  const [about] = pkg.related("", "extended-properties");
  const program = about && pkg.xml(about).child("Application")?.text;
  return {
    pkg,
    spellsOut,
    isFromLibreOffice: /LibreOffice|Collabora/.test(program ?? ""),
    slides: new Map(),
    fingerprints: new Map(),
  };
}

/**
 * Whether LibreOffice stands between two versions, so that their XML differs even where nobody edited it.
 * A file stays marked as LibreOffice's when python-pptx saves it, but not when PowerPoint does.
 */
export function isRewritten(base: Deck, deck: Deck): boolean {
  if (!base.isFromLibreOffice) return deck.isFromLibreOffice;
  if (!deck.isFromLibreOffice) {
    // An undo leads back to a version from before LibreOffice, which shares no master with it.
    const known = new Set(layoutNames(base));
    return !layoutNames(deck).some((names) => known.has(names));
  }
  return designOf(base) !== designOf(deck) || !deck.pkg.text(deck.pkg.main).startsWith("<?xml version='");
}

function layoutNames({ pkg }: Deck): string[] {
  const nameOf = (layout: string) => pkg.xml(layout).child("p:cSld")?.attributes.name;
  return pkg
    .related(pkg.main, "slideMaster")
    .map((master) => pkg.related(master, "slideLayout").map(nameOf).sort().join());
}

function mastersOf(deck: Deck): string[] {
  return deck.pkg.related(deck.pkg.main, "slideMaster").map((master) => exactPart(deck, master, true));
}

function designOf(deck: Deck): string {
  return mastersOf(deck).sort().join();
}

/** Whether a version has the base's masters and some of `source`'s, as after a merge in which a slide brought its own. */
export function addsOnlyMastersOf(source: Deck, base: Deck, version: Deck): boolean {
  const [offered, before, after] = [mastersOf(source), mastersOf(base), mastersOf(version)];
  const added = after.filter((master) => !before.includes(master));
  return (
    added.length > 0 &&
    added.every((master) => offered.includes(master)) &&
    before.every((master) => after.includes(master))
  );
}

export function sectionsOf(presentation: XmlElement): XmlElement[] {
  return presentation.child("p:extLst")?.descendants("p14:section") ?? [];
}

/** The extensions that hold the guides of slides and of notes. */
export function guidesOf(presentation: XmlElement): XmlElement[] {
  return (
    presentation
      .child("p:extLst")
      ?.children.filter(({ children }) => children[0]?.name.endsWith("GuideLst")) ?? []
  );
}

/** A deck's children are its slides, after its title, author and so on. */
export function readDeck(deck: Deck): Item {
  const { pkg, slides } = deck;
  const element = pkg.xml(pkg.main);
  const parts = new Map(pkg.relationships(pkg.main).map(({ id, target }) => [id, target]));
  const sections = new Map(
    sectionsOf(element).flatMap((section) =>
      section.descendants("p14:sldId").map(({ attributes }) => [attributes.id, section.attributes.id]),
    ),
  );
  for (const { attributes } of element.child("p:sldIdLst")?.children ?? []) {
    const { id = "", "r:id": relationship = "" } = attributes;
    const part = parts.get(relationship);
    if (!part || slides.has(part)) throw damaged(`slide ${slides.size + 1} has no part of its own`);
    slides.set(part, readSlide(deck, { id, part, number: slides.size + 1, section: sections.get(id) }));
  }
  const children = [...readMetadata(deck), ...slides.values()];
  return newItem(
    { type: "deck", deck, part: pkg.main, element, label: "", text: "", children },
    readProperties,
  );
}

function readProperties(reader: PropertyReader): Property[] {
  const { deck, element, part } = reader.item;
  const { pkg } = deck;
  reader.add(DESIGN, undefined, { exact: designOf(deck), isMadeOnDemand: true });
  for (const [type, name] of Object.entries(PAGE_MASTERS))
    reader.add(name, undefined, {
      exact: pkg
        .related(part, type)
        .map((master) => exactPart(deck, master) + reader.exact([element.child("p:notesSz")]))
        .join(),
      isMadeOnDemand: true,
    });
  const [width = 0, height = 0] = ["cx", "cy"].map((name) =>
    Number(element.child("p:sldSz")?.attributes[name]),
  );
  reader.add(
    "the slide size",
    { path: [], children: ["p:sldSz"] },
    { look: { width, height }, shown: inCentimetres(width, height) },
  );
  const sections = sectionsOf(element).map(({ attributes }) => attributes);
  reader.add("the sections", undefined, {
    exact: sections.map(({ id, name }) => `${id} ${name}`).join("\n"),
    shown: sections.map(({ name }) => name).join("\n"),
    look: {},
    getsLost: true,
  });
  const guides = guidesOf(element).flatMap((extension) => extension.descendants("p15:guide"));
  reader.add("the guides", undefined, {
    exact: reader.exact(guides),
    shown: `${guides.length} guides`,
    look: {},
    getsLost: true,
  });
  const shows =
    element
      .child("p:custShowLst")
      ?.children.map(({ attributes }) => attributes.name)
      .join("\n") ?? "";
  reader.add(
    "the custom shows",
    { path: [], children: ["p:custShowLst"] },
    { look: { shows }, shown: shows },
  );

  const lists = [
    "p:sldMasterIdLst",
    "p:notesMasterIdLst",
    "p:handoutMasterIdLst",
    "p:sldIdLst",
    "p:notesSz",
    "p:extLst",
  ];
  reader.claim({ path: [], children: lists });
  const attached = ["", part]
    .flatMap((holder) => pkg.relationships(holder))
    .filter(({ type }) => !NO_SETTINGS.test(type));
  const others = attached.map(({ target, isExternal }) => (isExternal ? target : exactPart(deck, target)));
  const contents = [
    ...pkg.related(part, "presProps").map((name) => pkg.xml(name).child("p:showPr")),
    ...pkg.related("", "custom-properties").flatMap((name) => pkg.xml(name).children),
  ];
  return reader.finish({}, others.sort().join() + reader.exact(contents));
}

function readMetadata(deck: Deck): Item[] {
  return deck.pkg
    .related("", "core-properties")
    .slice(0, 1)
    .map((part) => {
      const element = deck.pkg.xml(part);
      return newItem(
        { type: "metadata", deck, part, element, label: "the properties", text: "", children: [] },
        (reader) => {
          for (const name of METADATA) {
            const text = element.child(name)?.text ?? "";
            // LibreOffice leaves some of them empty.
            reader.add(
              name.slice(3),
              { path: [], children: [name] },
              { exact: text, look: { text }, shown: text, getsLost: true },
            );
          }
          return reader.finish({ exact: "" });
        },
      );
    });
}

import type { Look } from "../../drawing/look.ts";
import { fontLook, paragraphLook, TextFormat } from "../../drawing/text-format.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import type { Deck, Item, Property } from "../model.ts";
import { withFont } from "../slots.ts";
import type { Design } from "./design.ts";
import { newItem, type PropertyReader, type ShapeKeys, targetOf } from "./exact.ts";

/** What the items of one part share. */
export interface Page {
  deck: Deck;
  part: string;
  design: Design;
  shapeKeys?: ShapeKeys;
}

export interface Inherited {
  /** What a paragraph of some level inherits, the nearest first. */
  formats(level: number): (XmlElement | undefined)[];
  /** The font where those are silent, since it comes from a style that is not read. */
  usual?: Look;
}

/** The `exact` of the font of a paragraph that has several. They then count as part of its text. */
export const MIXED = "mixed";

const EMPTY_PARAGRAPH = parseXml("<a:p/>");

/** A body without text has one empty paragraph.  */
export function readParagraphs(body: XmlElement | undefined, page: Page, inherited: Inherited): Item[] {
  const { deck, part, design } = page;
  const found = body?.childrenNamed("a:p") ?? [];
  return (found.length > 0 ? found : [EMPTY_PARAGRAPH]).map((element, at) => {
    const label = found.length > 1 ? `paragraph ${at + 1}` : "";
    const text = runsOf(element).map(textOf).join("");
    return newItem({ type: "paragraph", deck, part, element, label, text, children: [] }, (reader) =>
      readProperties(reader, design, inherited),
    );
  });
}

export function textOfAll(items: Item[], separator = "\n"): string {
  return items.map(({ text }) => text).join(separator);
}

/** From 0. */
export function levelOf(paragraph: XmlElement): number {
  return Number(paragraph.child("a:pPr")?.attributes.lvl ?? 0);
}

export function runsOf(paragraph: XmlElement): XmlElement[] {
  return paragraph.children.filter(({ name }) => name !== "a:pPr" && name !== "a:endParaRPr");
}

/** A field's text is whatever it last showed, so it goes by its type. */
function textOf(run: XmlElement): string {
  if (run.name === "a:r") return run.child("a:t")?.text ?? "";
  if (run.name === "a:fld") return `‹${run.attributes.type?.replace(/^datetime.*/, "date")}›`;
  return run.name === "a:br" ? "\v" : run.source;
}

function readProperties(reader: PropertyReader, design: Design, inherited: Inherited): Property[] {
  const { item } = reader;
  const { element, text, deck } = item;
  const layers = inherited.formats(levelOf(element));
  const fontOf = (run?: XmlElement) =>
    new TextFormat("a:rPr", [run?.child("a:rPr"), ...layers.map((layer) => layer?.child("a:defRPr"))]);
  const lookOf = (run: XmlElement): Look => ({
    ...fontLook(fontOf(run), design, inherited.usual ?? {}),
    link: targetOf(item, run.child("a:rPr", "a:hlinkClick")?.attributes["r:id"]),
  });
  const exacts = stretches(element, (run) => reader.exact([run.child("a:rPr")]));
  const looks = stretches(element, lookOf);
  const format = new TextFormat("a:pPr", [element.child("a:pPr"), ...layers]);
  const { spellsOut } = deck;
  // LibreOffice gives an empty paragraph a format of its own, which must not outlast the first words.
  const empty = text === "";
  const emptiness = spellsOut && empty ? "empty" : "";
  // Each level inherits another font.
  const level = spellsOut ? String(levelOf(element)) : "";

  const marks = looks.flatMap(({ at, font }) =>
    Object.entries(font).map(([name, value]) => [`${at} ${name}`, value]),
  );
  reader.add("text", undefined, {
    exact: exacts.length > 1 ? JSON.stringify([text, exacts, level]) : text,
    look: {
      text,
      stretches: looks.map(({ at }) => at).join(),
      ...(looks.length > 1 && Object.fromEntries(marks)),
    },
    shown: text,
    spelledOut: spellsOut
      ? runsOf(element)
          .map((run) => withFont(run, fontOf(run).xml(design)))
          .join("")
      : undefined,
  });
  reader.add("font", undefined, {
    exact: exacts.length > 1 ? MIXED : emptiness || (exacts[0]?.font ?? "") + level,
    look: { empty, mixed: looks.length > 1, ...(looks.length === 1 && looks[0]?.font) },
    spelledOut: spellsOut ? fontOf(element.child("a:r")).xml(design) : undefined,
  });
  const fonts = [...looks.map(({ font }) => font), fontLook(fontOf(), design, inherited.usual ?? {})];
  reader.add("format", undefined, {
    exact: reader.exact([element.child("a:pPr")]) + emptiness,
    look: { empty, ...(!empty && paragraphLook(format, design, fonts)) },
    spelledOut: spellsOut ? format.xml(design) : undefined,
  });
  reader.add("language", undefined, languageDetails(item, design));
  return reader.finish({ exact: "" });
}

/** The languages that a paragraph is proofed in. One that only follows from the deck's is alike to any other such. */
function languageDetails({ element, deck, part }: Item, { language: usual = "" }: Design): Partial<Property> {
  const named = stretches(element, languageOf).map(({ font }) => font);
  const exact = [...new Set(named.map((language) => language || usual))].join(", ");
  // LibreOffice gives all notes its own language.
  const isKnown = exact && !(deck.isFromLibreOffice && deck.pkg.xml(part).name === "p:notes");
  const isUsual = named.every((language) => !language || (deck.isFromLibreOffice && language === usual));
  return {
    exact: exact === usual ? "" : exact,
    look: isKnown ? { language: isUsual ? [exact, "usual"] : exact } : {},
    shown: exact,
  };
}

export function languageOf(run: XmlElement): string {
  return run.child("a:rPr")?.attributes.lang ?? "";
}

/** Where the font changes, and to what. Programs divide runs as they please. */
function stretches<T>(paragraph: XmlElement, fontOf: (run: XmlElement) => T): { at: number; font: T }[] {
  const found: { at: number; font: T }[] = [];
  let at = 0;
  for (const run of runsOf(paragraph)) {
    const { length } = textOf(run);
    const font = length > 0 && run.name !== "a:br" ? fontOf(run) : undefined;
    if (font !== undefined && JSON.stringify(font) !== JSON.stringify(found.at(-1)?.font))
      found.push({ at, font });
    at += length;
  }
  return found;
}

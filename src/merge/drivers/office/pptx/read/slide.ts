import { isOn, type Look } from "../../drawing/look.ts";
import { fillLook, themeFillLook } from "../../drawing/shape-format.ts";
import { fillIn } from "../../drawing/theme.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { type Deck, type Item, type Property, shapesIn } from "../model.ts";
import { childrenIn, SHAPES } from "../slots.ts";
import { animationsOf, transitionLook } from "./animations.ts";
import { Design, placeholderOf } from "./design.ts";
import { exactPart, newItem, type PropertyReader } from "./exact.ts";
import { readShapes } from "./shapes.ts";
import { type Page, readParagraphs, textOfAll } from "./text.ts";

const TREE = ["p:cSld", "p:spTree"];
const TRANSITION = { path: [], children: ["p:transition", "mc:AlternateContent"] };
/** Parts that belong to a slide's diagrams and objects, though its XML does not name them. */
const UNNAMED_PARTS = ["diagramDrawing", "vmlDrawing", "themeOverride"];
const NO_NOTES = parseXml("<p:notes/>");

export interface SlideEntry {
  id: string;
  part: string;
  /** From 1. */
  number: number;
  section?: string;
}

/** A slide's children are its shapes and then its notes. */
export function readSlide(deck: Deck, { id, part, number, section }: SlideEntry): Item {
  const element = deck.pkg.xml(part);
  let byId: Map<string | undefined, Item> | undefined;
  const shapeKeys = (shape: string) => {
    byId ??= new Map(shapesIn(slide).map((item) => [item.clues?.id, item]));
    return byId.get(shape)?.key ?? "missing";
  };
  const page: Page = { deck, part, design: new Design(deck.pkg, part), shapeKeys };
  const shapes = readShapes(element.child(...TREE), page);
  const children = [...shapes, readNotes(page)];
  const text = textOfAll(children.filter((child) => child.text));
  const clues = { id, name: shapes.find((shape) => shape.clues?.role === "title")?.text };
  const slot = { path: TREE, children: SHAPES };
  const slide: Item = newItem(
    { type: "slide", deck, part, element, label: `slide ${number}`, text, children, clues, slot },
    (reader) => readProperties(reader, page, section),
    shapeKeys,
  );
  return slide;
}

function readProperties(
  reader: PropertyReader,
  { deck, part, design, shapeKeys }: Page,
  section = "",
): Property[] {
  const { element } = reader.item;
  const { pkg } = deck;
  reader.add("section", undefined, { exact: section, isDerived: true });
  const [layout] = pkg.related(part, "slideLayout");
  const layoutSlot = { path: [], relationships: ["slideLayout"] };
  const shown = design.layout?.child("p:cSld")?.attributes.name;
  reader.add("layout", layoutSlot, {
    exact: layout ? layoutKey(deck, layout) : "",
    look: layoutLook(design),
    shown,
  });
  const hidden = !isOn(element.attributes.show ?? "1");
  reader.add("visibility", { path: [], attributes: ["show"] }, { exact: String(hidden), look: { hidden } });
  const showsMaster = isOn(element.attributes.showMasterSp ?? "1");
  reader.add(
    "the master's shapes",
    { path: [], attributes: ["showMasterSp"] },
    { exact: String(showsMaster), look: { hidden: !showsMaster } },
  );

  const background = [element, design.layout, design.master]
    .map((root) => root?.child("p:cSld", "p:bg"))
    .find(Boolean);
  const fill = fillIn(background?.child("p:bgPr"));
  const reference = background?.child("p:bgRef");
  const look = reference ? themeFillLook(reference, design) : fillLook(fill, design);
  reader.add(
    "background",
    { path: ["p:cSld"], children: ["p:bg"] },
    { look: look.colour === "none" ? { colour: "#FFFFFF" } : look },
  );

  reader.add("transition", TRANSITION, { look: transitionLook(childrenIn(element, TRANSITION)) });
  const effects = animationsOf(element, shapeKeys);
  const animations = { look: { effects: effects.join() }, shown: `${effects.length} effects` };
  reader.add("animations", { path: [], children: ["p:timing"] }, animations);

  const comments = pkg
    .related(part, "comments")
    .flatMap((name) => textsIn(pkg.xml(name)))
    .join("\n");
  reader.add("comments", { path: [], relationships: ["comments"] }, { look: { comments }, shown: comments });
  // The frame of the whole tree means nothing, and only some programs write one.
  reader.claim({ path: [...TREE, "p:grpSpPr"], children: ["a:xfrm"] });
  const unnamed = UNNAMED_PARTS.flatMap((type) => pkg.related(part, type)).map((name) =>
    exactPart(deck, name),
  );
  return reader.finish({}, unnamed.sort().join());
}

/** The same for layouts that stand for each other in two versions. */
export function layoutKey(deck: Deck, layout: string): string {
  const { pkg } = deck;
  const [master = ""] = pkg.related(layout, "slideMaster");
  const name = pkg.xml(layout).child("p:cSld")?.attributes.name;
  // LibreOffice makes a master of each layout, and fills the layouts themselves with whatever comes to hand.
  if (deck.spellsOut) return `${name} ${exactPart(deck, master)}`;
  const [theme] = pkg.related(master, "theme");
  return `${name} ${theme && pkg.xml(theme).attributes.name}`;
}

/** LibreOffice keeps nothing of a layout but what is drawn on it, and that in a master of its own. */
function layoutLook({ layout, master }: Design): Look {
  const shown = isOn(layout?.attributes.showMasterSp ?? "1") ? [master, layout] : [layout];
  const drawn = shown
    .flatMap((root) => childrenIn(root, { path: TREE, children: SHAPES }))
    .filter((shape) => !placeholderOf(shape));
  return drawnLook(drawn);
}

function drawnLook(shapes: XmlElement[]): Look {
  return { shapes: String(shapes.length), text: shapes.flatMap(textsIn).join("") };
}

function textsIn(root: XmlElement): string[] {
  return root
    .descendants()
    .filter(({ name, parent }) => (name === "a:t" && parent?.name === "a:r") || name === "p:text")
    .map(({ text }) => text);
}

function readNotes(slide: Page): Item {
  const { deck } = slide;
  const [part = ""] = deck.pkg.related(slide.part, "notesSlide");
  const element = part ? deck.pkg.xml(part) : NO_NOTES;
  const shapes = element.child(...TREE)?.children ?? [];
  const at = shapes.findIndex((shape) => placeholderOf(shape)?.attributes.type === "body");
  const children = readParagraphs(
    shapes[at]?.child("p:txBody"),
    { ...slide, part },
    { formats: () => [], usual: { bold: false, colour: "#000000" } },
  );
  const slot = at < 0 ? undefined : { path: [...TREE, at, "p:txBody"], children: ["a:p"] };
  return newItem(
    { type: "notes", deck, part, element, label: "notes", text: textOfAll(children), children, slot },
    (reader) => {
      const drawn = shapes.filter((shape) => SHAPES.includes(shape.name) && !placeholderOf(shape));
      return reader.finish({ exact: reader.exact(drawn), look: drawnLook(drawn) });
    },
  );
}

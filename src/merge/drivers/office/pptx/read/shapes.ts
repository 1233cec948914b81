import { clipped } from "../../../../../model/describe.ts";
import { isOn, type Look, oneOf } from "../../drawing/look.ts";
import {
  effectsLook,
  fillLook,
  imageLook,
  lineLook,
  outlineLook,
  themeFillLook,
  withThemeStyle,
} from "../../drawing/shape-format.ts";
import { boxMargins, DEFAULT_PARAGRAPH, TextFormat } from "../../drawing/text-format.ts";
import { FILLS } from "../../drawing/theme.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import type { Deck, Item, Property, Slot } from "../model.ts";
import { childrenIn, SHAPES } from "../slots.ts";
import { readChart } from "./chart.ts";
import { type Design, roleOf } from "./design.ts";
import { newItem, type PropertyReader, targetOf } from "./exact.ts";
import { type Fit, frameDetails, frameOf, frameSlot } from "./frame.ts";
import { readTable, TABLE } from "./table.ts";
import { type Inherited, type Page, readParagraphs, textOfAll } from "./text.ts";

const GRAPHIC = ["a:graphic", "a:graphicData"];
const NAMED = [0, "p:cNvPr"];
const THEME_REFERENCES: Record<string, string> = {
  fill: "a:fillRef",
  line: "a:lnRef",
  effects: "a:effectRef",
};
const MAX_NAME_LENGTH = 60;

const FORMS: Record<string, string> = {
  "p:sp": "shape",
  "p:cxnSp": "connector",
  "p:pic": "picture",
  "p:grpSp": "group",
};
const CHILD_SLOTS: Record<string, Slot> = {
  shape: { path: ["p:txBody"], children: ["a:p"] },
  group: { path: [], children: SHAPES },
  table: { path: TABLE, children: ["a:tblGrid", "a:tr"] },
  chart: { path: GRAPHIC, children: ["c:chart"] },
};

/** The shapes of a slide or group, from back to front. */
export function readShapes(tree: XmlElement | undefined, page: Page): Item[] {
  const counts = new Map<string, number>();
  return childrenIn(tree, { path: [], children: SHAPES }).map((element) => {
    const role = roleOf(element);
    const form = formOf(element);
    const named = element.children[0]?.child("p:cNvPr") ?? element.descendants("p:cNvPr")[0];
    const { id, name = "" } = named?.attributes ?? {};
    let label = `${form} ${JSON.stringify(clipped(name, MAX_NAME_LENGTH))}`;
    if (role && form === "shape") {
      counts.set(role, (counts.get(role) ?? 0) + 1);
      label = counts.get(role) === 1 ? role : `${role} ${counts.get(role)}`;
    }
    const lineage = page.design.lineage(element);
    const { deck, part } = page;
    const { children, text } = readContent(form, lineage, page);
    const image = targetOf(page, element.child("p:blipFill", "a:blip")?.attributes["r:embed"]);
    const creationId = named?.descendants().find((mark) => mark.name.endsWith(":creationId"))?.attributes.id;
    const clues = { id, name, form, role, image, creationId, frame: frameOf(lineage) };
    return newItem(
      { type: "shape", deck, part, element, label, text, children, clues, slot: CHILD_SLOTS[form] },
      (reader) => readProperties(reader, form, lineage, page),
      page.shapeKeys,
    );
  });
}

/** An `object` is a diagram, an equation or the like, which merges only as a whole. */
function formOf(element: XmlElement): string {
  if (element.child(...TABLE)) return "table";
  return element.child(...GRAPHIC, "c:chart") ? "chart" : (FORMS[element.name] ?? "object");
}

function readContent(form: string, lineage: XmlElement[], page: Page): Pick<Item, "children" | "text"> {
  const element = lineage[0] as XmlElement;
  if (form === "table") return readTable(element, page);
  const children: Item[] = [];
  if (form === "group") children.push(...readShapes(element, page));
  if (form === "chart") children.push(...readChart(element.child(...GRAPHIC, "c:chart"), page));
  if (form === "shape")
    children.push(...readParagraphs(element.child("p:txBody"), page, inheritedBy(lineage, page.design)));
  return { children, text: textOfAll(children) };
}

function inheritedBy(lineage: XmlElement[], design: Design): Inherited {
  const shape = lineage[0] as XmlElement;
  const formats = (level: number) => {
    const ofLevel = (list?: XmlElement) => list?.child(`a:lvl${level + 1}pPr`);
    const colour = shape.child("p:style", "a:fontRef")?.content.trim();
    return [
      ...lineage.map((element) => ofLevel(element.child("p:txBody", "a:lstStyle"))),
      colour
        ? parseXml(`<a:pPr><a:defRPr><a:solidFill>${colour}</a:solidFill></a:defRPr></a:pPr>`)
        : undefined,
      ofLevel(design.textStyle(roleOf(shape))),
      DEFAULT_PARAGRAPH,
    ];
  };
  return { formats };
}

function readProperties(reader: PropertyReader, form: string, lineage: XmlElement[], page: Page): Property[] {
  const { item } = reader;
  const { element, deck } = item;
  if (element.name === "mc:AlternateContent" || element.name === "p:contentPart") return reader.finish();
  const named = element.children[0]?.child("p:cNvPr");
  const { name, descr = "", hidden } = named?.attributes ?? {};
  reader.add(
    "name",
    { path: NAMED, attributes: ["name"] },
    { look: { name: roleOf(element) ? undefined : name } },
  );
  // LibreOffice keeps the description of a picture only.
  const description = descr || (form === "picture" ? "" : undefined);
  reader.add(
    "description",
    { path: NAMED, attributes: ["descr", "title"] },
    { look: { description }, shown: descr },
  );
  reader.add("visibility", { path: NAMED, attributes: ["hidden"] }, { look: { hidden: isOn(hidden) } });
  const click = named?.child("a:hlinkClick")?.attributes ?? {};
  const to = targetOf(item, click["r:id"]) || (/jump=(\w+)/.exec(click.action ?? "")?.[1] ?? "");
  reader.add("link", { path: NAMED, children: ["a:hlinkClick", "a:hlinkHover"] }, { look: { to } });

  const boxes = lineage.map((shape) => shape.child("p:txBody", "a:bodyPr"));
  const box = new TextFormat("a:bodyPr", boxes);
  const fitting = box.child("a:noAutofit", "a:normAutofit", "a:spAutoFit")?.name ?? "a:noAutofit";
  const isFitted = fitting === "a:spAutoFit";
  const fit: Fit =
    form === "table" ? form : !isFitted ? "none" : box.attributes.wrap === "none" ? "both" : "height";
  reader.add("position and size", frameSlot(element), {
    ...frameDetails(element, frameOf(lineage), fit, deck.spellsOut),
    // A group is as large as its shapes, and where the deck spells out, each of them tells its own place.
    isDerived: form === "group" && deck.spellsOut,
  });

  if (form === "shape") {
    const { anchor = "t", wrap = "square", vert = "horz", numCol = "1" } = box.attributes;
    // LibreOffice stops shrinking the text of some placeholders as it saves.
    const mayStop = roleOf(element) && !deck.isFromLibreOffice;
    const shrinks = fitting === "a:normAutofit" && (mayStop ? [true, false] : true);
    const look = item.text
      ? {
          anchor,
          wrap,
          direction: vert,
          columns: numCol,
          grows: isFitted,
          shrinks,
          ...marginsOf(box, boxes[0], deck),
        }
      : {};
    const spelledOut = deck.spellsOut ? box.xml(page.design) : undefined;
    reader.add("text box", { path: ["p:txBody"], children: ["a:bodyPr"] }, { look, spelledOut });
  }
  if (form === "picture") readPicture(reader);
  if (form === "connector") {
    const slot = { path: [0, "p:cNvCxnSpPr"], children: ["a:stCxn", "a:endCxn"] };
    const ends = childrenIn(element, slot).map(({ attributes }) => page.shapeKeys?.(attributes.id ?? ""));
    reader.add("ends", slot, { look: { joins: ends.join(" and ") }, shown: `joins ${ends.length} shapes` });
  }
  if (form === "table")
    reader.add("style", { path: TABLE, children: ["a:tblPr"] }, { look: {}, getsLost: true });
  if (element.child("p:spPr")) readDrawing(reader, lineage, page.design);
  return reader.finish();
}

function marginsOf(box: TextFormat, own: XmlElement | undefined, { isFromLibreOffice }: Deck): Look {
  const margins = boxMargins(box.attributes);
  // LibreOffice leaves the usual margins out of a placeholder, though it writes others into the layout.
  return isFromLibreOffice ? oneOf([margins, boxMargins(own?.attributes ?? {})]) : margins;
}

function readPicture(reader: PropertyReader): void {
  const fill = reader.item.element.child("p:blipFill");
  const image = reader.item.clues?.image ?? "";
  const shown = `image ${image.slice(0, 8)}`;
  reader.add(
    "image",
    { path: ["p:blipFill"], children: ["a:blip"] },
    { look: { image, ...imageLook(fill?.child("a:blip")) }, shown },
  );
  const cut = (side: string) => Number(fill?.child("a:srcRect")?.attributes[side] ?? 0) / 1000;
  const look = { "left cut": cut("l"), "top cut": cut("t"), "right cut": cut("r"), "bottom cut": cut("b") };
  reader.add("crop", { path: ["p:blipFill"], children: ["a:srcRect", "a:tile", "a:stretch"] }, { look });
}

/** The outline, fill, line and effects, each of which may come from a placeholder or from the theme. */
function readDrawing(reader: PropertyReader, lineage: XmlElement[], design: Design): void {
  const { element, deck } = reader.item;
  const add = (name: string, children: string[], lookOf: (found?: XmlElement) => Look) => {
    const slot = { path: ["p:spPr"], children };
    const found = lineage.map((shape) => childrenIn(shape, slot)).find(({ length }) => length > 0) ?? [];
    // LibreOffice replaces the theme's styles, so a shape that goes into its file must bring them along.
    const reference = deck.isFromLibreOffice
      ? undefined
      : element.child("p:style", THEME_REFERENCES[name] ?? "");
    const xml = deck.spellsOut ? withThemeStyle(found[0], reference, design) : undefined;
    reader.add(name, slot, { look: lookOf(found[0]), spelledOut: xml?.includes(" r:") ? undefined : xml });
  };
  const themed = (name: string) => element.child("p:style", name);

  add("outline", ["a:custGeom", "a:prstGeom"], outlineLook);
  add("fill", FILLS, (fill) => {
    if (element.name === "p:cxnSp") return {};
    if (isOn(element.attributes.useBgFill)) return { colour: "the background's" };
    return fill ? fillLook(fill, design) : themeFillLook(themed("a:fillRef"), design);
  });
  add("line", ["a:ln"], (line) => {
    const style = design.themeStyle(themed("a:lnRef"));
    const look = lineLook([line, style], design, design.colour(themed("a:lnRef")));
    if (!style || look.colour === "none") return look;
    // LibreOffice replaces the theme's lines, and gives a line a width only where it differs from the old theme's.
    const width = line?.attributes.w;
    if (deck.isFromLibreOffice) return { ...look, thickness: width && look.thickness, resized: !!width };
    return { ...look, resized: Math.abs(Number(width) - Number(style.attributes.w)) > 1000 || undefined };
  });
  add("effects", ["a:effectLst", "a:effectDag"], (effects) => {
    // LibreOffice drops the shadow that the theme gives a connector.
    if (!effects && element.name === "p:cxnSp" && !deck.isFromLibreOffice)
      return { ...effectsLook(effects, design), shadow: undefined };
    const reference = themed("a:effectRef");
    return effectsLook(
      effects ?? design.themeStyle(reference)?.child("a:effectLst"),
      design,
      design.colour(reference),
    );
  });
}

import { WholeFileClash } from "../../../../driver.ts";
import { SIDES } from "../../../../sides.ts";
import { declareNamespaces } from "../../namespaces.ts";
import { dropUnusedRelationships } from "../../package-rules.ts";
import { replacing, settingAttributes, splice, withContent, writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { areasIn } from "../formula.ts";
import { isDrawing } from "../item.ts";
import type { MergedSheet, PlannedItem } from "../merge/workbook.ts";
import { CHART_CACHE, PLACING } from "../read/drawings.ts";
import { cornerOf } from "../read/items.ts";
import { newPart, writePart } from "./parts.ts";
import { slotSplices, type Target } from "./target.ts";

const HOLDS_ID = /^(xdr:cNvPr|a:stCxn|a:endCxn)$/;

/** Writes a sheet's charts, pictures and shapes. Returns the element by which the sheet refers to them. */
export function writeDrawings(target: Target, sheet: MergedSheet, sheetPart: string): string {
  const { pkg, carrier, comparison } = target;
  const drawings = sheet.items.filter(({ item }) => isDrawing(item));
  if (drawings.length === 0) return "";
  const [stored] = pkg.related(sheetPart, "drawing");
  const part = stored ?? newPart(pkg, sheetPart, "drawing");
  const elements = drawings.flatMap(({ item }) => item.element?.descendants("xdr:cNvPr") ?? []);
  const idCount = elements.reduce((count, { attributes }) => Math.max(count, Number(attributes.id) + 1), 0);
  const anchors = drawings.map((planned) => {
    writeChart(target, planned);
    const element = planned.item.element as XmlElement;
    // Shapes from another version get ids past the carrier's, and so do the connectors that join them.
    const offset = planned.side === carrier ? 0 : idCount * (planned.side === "base" ? 2 : 1);
    const ids = element
      .descendants()
      .filter(({ name }) => offset > 0 && HOLDS_ID.test(name))
      .map((found) => settingAttributes(found, { id: String(Number(found.attributes.id) + offset) }));
    return anchored(target.xmlOf(planned, part, {}, ids), planned);
  });
  const sources = SIDES.flatMap((side) => {
    const first = drawings.find((planned) => planned.side === side);
    return first?.item.element?.document ?? [];
  });
  const root = stored && pkg.xml(stored);
  const xml = root
    ? splice(root.document, [replacing(root, withContent(root, anchors.join("")))])
    : writePart("xdr:wsDr", anchors.join(""));
  pkg.set(part, declareNamespaces(xml, ...sources));
  if (stored) dropUnusedRelationships(pkg, part, comparison.books[carrier].pkg);
  return writeElement("drawing", { "r:id": pkg.relate(sheetPart, "drawing", part) });
}

/** Gives a drawing its merged place and size. Both corners move by as many rows and columns as the first has. */
function anchored(xml: string, { item, placement = item, range }: PlannedItem): string {
  const placed = parseXml(placement === item ? xml : withAnchorOf(placement.element as XmlElement, xml));
  const [from, to] = [cornerOf(areasIn(placement.range)), cornerOf(areasIn(range))];
  const splices = ["xdr:row", "xdr:col"].flatMap((name, at) =>
    placed.descendants(name).map((element) => {
      const line = Number(element.text) + (to[at] as number) - (from[at] as number);
      return replacing(element, withContent(element, String(line)));
    }),
  );
  return splice(placed, splices);
}

function withAnchorOf(anchor: XmlElement, xml: string): string {
  const drawing = parseXml(xml);
  if (![anchor, drawing].every(({ name }) => name.endsWith("Anchor")))
    throw new WholeFileClash("Both changed it, and the place of a drawing could not be carried over.");
  const children = [
    ...anchor.children.filter(({ name }) => PLACING.test(name)),
    ...drawing.children.filter(({ name }) => !PLACING.test(name)),
  ];
  // How a drawing follows its cells is one of its looks, but only some kinds of anchor can state it.
  const { editAs } = (anchor.name === drawing.name ? drawing : anchor).attributes;
  const attributes = { ...drawing.attributes, editAs };
  return writeElement(anchor.name, attributes, children.map(({ source }) => source).join(""));
}

/** Updates a chart's references, and removes the values that it has kept of those cells. */
function writeChart(target: Target, planned: PlannedItem): void {
  const { item, side } = planned;
  if (!item.chartPart) return;
  const root = target.comparison.books[side].pkg.xml(item.chartPart);
  const caches = root.descendants().filter(({ name, parent }) => {
    const source = parent?.children.find((child) => child.name.endsWith(":f"))?.text ?? "";
    return (
      (CHART_CACHE.test(name) || name === "cx:lvl") && source.includes("!") && !/^'?\[[1-9]/.test(source)
    );
  });
  const splices = [...slotSplices(planned), ...caches.map((cache) => replacing(cache, ""))];
  const part = target.copiers[side].part(item.chartPart);
  if (splices.length > 0) target.pkg.set(part, splice(root.document, splices));
}

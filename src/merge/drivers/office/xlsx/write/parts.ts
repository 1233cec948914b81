import { posix } from "node:path";
import { NAMESPACES } from "../../namespaces.ts";
import type { Package } from "../../package.ts";
import { insertingChild, replacing, splice, writeElement, XML_DECLARATION } from "../../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../../xml.ts";

const OFFICE = "application/vnd.openxmlformats-officedocument";
/** By the type of relationship: a part's usual name and its content type. */
const PARTS = {
  styles: ["styles.xml", `${OFFICE}.spreadsheetml.styles+xml`],
  sharedStrings: ["sharedStrings.xml", `${OFFICE}.spreadsheetml.sharedStrings+xml`],
  comments: ["comments1.xml", `${OFFICE}.spreadsheetml.comments+xml`],
  table: ["tables/table1.xml", `${OFFICE}.spreadsheetml.table+xml`],
  drawing: ["drawings/drawing1.xml", `${OFFICE}.drawing+xml`],
  vmlDrawing: ["drawings/vmlDrawing1.vml", `${OFFICE}.vmlDrawing`],
} as const;

/** Adds an empty part that `owner` refers to, and returns its name. */
export function newPart(pkg: Package, owner: string, type: keyof typeof PARTS): string {
  const [usual, contentType] = PARTS[type];
  const name = pkg.freshName(posix.join(posix.dirname(pkg.main), usual));
  pkg.set(name, "", contentType);
  pkg.relate(owner, type, name);
  return name;
}

export function writePart(root: string, content: string, attributes: Attributes = {}): string {
  const namespace = root.startsWith("xdr:")
    ? { "xmlns:xdr": NAMESPACES.xdr }
    : { xmlns: "http://schemas.openxmlformats.org/spreadsheetml/2006/main" };
  return XML_DECLARATION + writeElement(root, { ...namespace, ...attributes }, content);
}

/** Puts `child` in place of the elements at a path, and makes their parents if need be. `order` is the schema's. */
export function withChild(xml: string, path: string[], child: string, order: string[]): string {
  const parent = parseXml(xml).child(...path.slice(0, -1));
  const name = path.at(-1) as string;
  if (!parent) {
    const outer = path.at(-2) as string;
    return child ? withChild(xml, path.slice(0, -1), writeElement(outer, {}, child), order) : xml;
  }
  const old = parent.childrenNamed(name);
  if (old.length === 0) return child ? splice(xml, [insertingChild(parent, name, child, order)]) : xml;
  return splice(
    xml,
    old.map((element: XmlElement, at) => replacing(element, at === 0 ? child : "")),
  );
}

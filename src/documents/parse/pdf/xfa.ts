import { type Element, findAll, parseXml } from "../markup/tree.ts";
import { joinLines, labelled, oneLine } from "../text.ts";
import { type Handle, pdfium, readBytes } from "./pdfium.ts";

/** The form type of a PDF whose pages only tell the reader to get another viewer. */
const XFA_ONLY = 2;

export function plainText(markup: string): string {
  return markup && wordsIn(parseXml(markup));
}

/**
 * The lines of an XFA form. Where the PDF has no other content, they are its text and fields in the form's order.
 * Otherwise they are the values that `shown` lacks. Undefined if the form cannot be read.
 */
export function xfaLines(document: Handle, shown: () => string): string[] | undefined {
  const packets = Array.from({ length: pdfium.xfaPacketCount(document) }, (_, index) =>
    readBytes((out, size, needed) => pdfium.xfaPacket(document, index, out, size, needed)),
  );
  if (packets.length === 0) return [];
  const root = parseXml(packets.join(""));
  const [template] = findAll(root, "template").filter((element) => findAll(element, "subform").length > 0);
  if (!template) return undefined;
  const values = new Map<string, string[]>();
  for (const data of findAll(root, "datasets").flatMap((sets) => findAll(sets, "data")))
    collectValues(data, values);
  const isAlone = pdfium.formType(document) === XFA_ONLY;
  const form = isAlone
    ? findAll(template, "draw", "field", "exclGroup").map((part) => lineOf(part, values))
    : [];
  const text = isAlone ? "" : shown();
  const others = [...values].flatMap(([name, list]) =>
    list.map((value) => (text.includes(value) ? "" : labelled(name, value))),
  );
  return [...form, ...others].filter(Boolean);
}

function elementsIn({ children }: Element, name?: string): Element[] {
  return children
    .filter((child) => typeof child !== "string")
    .filter((child) => !name || child.name === name);
}

function wordsIn(element?: Element): string {
  const gather = (node: Element | string): string => {
    if (typeof node === "string") return node;
    if (node.name === "image" || node.attributes.contentType?.startsWith("image/")) return "";
    const text = node.children.map(gather).join("");
    return /^(?:span|[biu]|su[bp])$/.test(node.name) ? text : ` ${text} `;
  };
  return element ? oneLine(gather(element)) : "";
}

function collectValues(element: Element, values: Map<string, string[]>): void {
  const children = elementsIn(element);
  if (children.some(({ name }) => name !== "body"))
    for (const child of children) collectValues(child, values);
  else (values.get(element.name) ?? values.set(element.name, []).get(element.name))?.push(wordsIn(element));
}

/** Takes the field's value out of `values`. Fields of one name have their values in the same order. */
function lineOf(part: Element, values: Map<string, string[]>): string {
  const own = (element: Element, name: string) => wordsIn(elementsIn(element, name)[0]);
  if (part.name === "draw") return own(part, "value");
  if (findAll(part, "button").length > 0) return "";
  const name = part.attributes.name ?? "";
  const bound = /(\w+)(?:\[[^\]]*\])?$/.exec(elementsIn(part, "bind")[0]?.attributes.ref ?? "")?.[1];
  const value = values.get(bound ?? name)?.shift() || own(part, "value");
  const label = (field: Element) =>
    own(field, "caption").replace(/ ?:$/, "") || field.attributes.name || "Field";
  const itemsOf = (field: Element) => elementsIn(field, "items").map((list) => elementsIn(list).map(wordsIn));
  const tickBox = (field: Element) =>
    `${value === (itemsOf(field)[0]?.[0] ?? "1") ? "☒" : "☐"} ${label(field)}`;
  if (part.name === "exclGroup") return joinLines(elementsIn(part, "field").map(tickBox));
  if (findAll(part, "checkButton").length > 0) return tickBox(part);
  const [labels, codes] = itemsOf(part);
  return `${label(part)}: ${labels?.[codes?.indexOf(value) ?? -1] ?? value}`;
}

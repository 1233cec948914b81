import type { Attributes, XmlElement } from "./xml.ts";

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeText(text: string): string {
  return text.replace(/[&<>]/g, (character) => ESCAPES[character] as string);
}

function escapeAttribute(text: string): string {
  return text.replace(/[&<>"\t\n\r]/g, (character) => ESCAPES[character] ?? `&#${character.charCodeAt(0)};`);
}

/** An attribute whose value is undefined is left out. */
export function startTag(name: string, attributes: Attributes, isEmpty = false): string {
  let tag = `<${name}`;
  for (const [key, value] of Object.entries(attributes))
    if (value !== undefined) tag += ` ${key}="${escapeAttribute(value)}"`;
  return tag + (isEmpty ? "/>" : ">");
}

/** `content` is XML. */
export function writeElement(name: string, attributes: Attributes = {}, content = ""): string {
  return content ? `${startTag(name, attributes)}${content}</${name}>` : startTag(name, attributes, true);
}

/** The element with other content, under its own start tag. */
export function withContent(element: XmlElement, content: string): string {
  if (content === element.content) return element.source;
  const tag = element.document.slice(element.start, element.contentStart).replace(/\/>$/, ">");
  return `${tag}${content}</${element.name}>`;
}

/** Puts `text` in place of a stretch of a document. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function replacing({ start, end }: XmlElement, text: string): Splice {
  return { start, end, text };
}

export function inserting(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** Changes the start tag alone. An undefined value removes its attribute. */
export function settingAttributes(element: XmlElement, changes: Attributes): Splice {
  const { name, attributes, start, contentStart, end } = element;
  return {
    start,
    end: contentStart,
    text: startTag(name, { ...attributes, ...changes }, contentStart === end),
  };
}

/** Adds a child where the schema wants it. `order` names the children that the parent may have. */
export function insertingChild(parent: XmlElement, name: string, xml: string, order: string[]): Splice {
  if (parent.contentStart === parent.end) return replacing(parent, withContent(parent, xml));
  const next = parent.children.find((child) => order.indexOf(child.name) > order.indexOf(name));
  return inserting(next?.start ?? parent.contentEnd, xml);
}

/** Applies splices that do not overlap to a document, or to one element of it. Insertions at one place keep their order. */
export function splice(within: string | XmlElement, splices: Splice[]): string {
  const { document, start, end } =
    typeof within === "string" ? { document: within, start: 0, end: within.length } : within;
  let result = "";
  let position = start;
  for (const next of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (next.start < position || next.end > end) throw new Error("Two changes to one XML part overlap.");
    result += document.slice(position, next.start) + next.text;
    position = next.end;
  }
  return result + document.slice(position, end);
}

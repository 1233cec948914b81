import { Parser } from "htmlparser2";
import { Unreadable } from "../reading.ts";

export interface Element {
  /** In XML, without its namespace prefix, which each program is free to choose. */
  name: string;
  prefix?: string;
  /** Also without prefixes. An Office part's reference to another, `r:id`, is `relation`. */
  attributes: Record<string, string | undefined>;
  children: (Element | string)[];
}

export const MAX_DEPTH = 2000;

/** Returns a nameless element around the root. `onClose` may take an element's content, to save memory. */
export function parseXml(source: string, onClose?: (element: Element) => void): Element {
  const top: Element = { name: "", attributes: {}, children: [] };
  const open = [top];
  const names = new Map<string, [prefix: string, name: string]>();
  const split = (full: string) => {
    const colon = full.indexOf(":");
    return (
      names.get(full) ?? names.set(full, [full.slice(0, Math.max(colon, 0)), full.slice(colon + 1)]).get(full)
    );
  };
  const handlers = {
    onopentagname(tag: string) {
      if (open.length > MAX_DEPTH) throw Unreadable.tooDeep();
      const [prefix, name = ""] = split(tag) ?? [];
      const element = { name, prefix, attributes: {}, children: [] };
      open.at(-1)?.children.push(element);
      open.push(element);
    },
    onattribute(full: string, value: string) {
      const element = open.at(-1) as Element;
      const [prefix, name = ""] = split(full) ?? [];
      const isRelation = name === "id" && prefix && prefix !== element.prefix && prefix !== "xml";
      if (prefix !== "xmlns") element.attributes[isRelation ? "relation" : name] ??= value;
    },
    ontext(text: string) {
      const { children } = open.at(-1) ?? top;
      children.push(typeof children.at(-1) === "string" ? children.pop() + text : text);
    },
    onclosetag() {
      const element = open.pop();
      if (!element) return;
      // An array that has grown has room for many more, which a million elements cannot afford.
      if (element.children.length > 0) element.children = element.children.slice();
      onClose?.(element);
    },
  };
  const parser = new Parser(handlers, { xmlMode: true });
  parser.write(source);
  const isCutShort = open.length > 1;
  parser.end();
  if (isCutShort) top.attributes.cutShort = "true";
  return top;
}

/** The child elements, or those with one of these names. */
export function childrenOf(element: Element | undefined, ...names: string[]): Element[] {
  return (element?.children ?? []).filter(
    (child): child is Element =>
      typeof child !== "string" && (names.length === 0 || names.includes(child.name)),
  );
}

/** Follows a path of names, each time to the first such child. */
export function childAt(element: Element | undefined, ...path: string[]): Element | undefined {
  let found = element;
  for (const name of path)
    found = found?.children.find(
      (child): child is Element => typeof child !== "string" && child.name === name,
    );
  return found;
}

/** The `val` of the child at a path, which is how Office stores most properties. */
export function valueAt(element: Element | undefined, ...path: string[]): string | undefined {
  return childAt(element, ...path)?.attributes.val;
}

/** The outermost elements with one of these names, in document order. */
export function findAll(element: Element | undefined, ...names: string[]): Element[] {
  const found: Element[] = [];
  const visit = (parent: Element) => {
    for (const child of parent.children) {
      if (typeof child === "string") continue;
      if (names.includes(child.name)) found.push(child);
      else visit(child);
    }
  };
  if (element) visit(element);
  return found;
}

/** All the characters in an element, at any depth. */
export function allText(element: Element | undefined): string {
  return (
    element?.children.map((child) => (typeof child === "string" ? child : allText(child))).join("") ?? ""
  );
}

/** The text of the first element with this name. */
export function textOf(element: Element | undefined, name: string): string | undefined {
  const [found] = findAll(element, name);
  return found && allText(found);
}

/** Elements by the value of an attribute. */
export function indexBy(elements: Element[], attribute: string): Map<string | undefined, Element> {
  return new Map(elements.map((element) => [element.attributes[attribute], element]));
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}

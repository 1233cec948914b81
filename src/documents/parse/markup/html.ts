import { type DefaultTreeAdapterTypes, defaultTreeAdapter, parse } from "parse5";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { joinLines } from "../text.ts";
import { Flow } from "./flow.ts";
import { htmlDialect, type Resources } from "./html-dialect.ts";
import { type Element, findAll, MAX_DEPTH, textOf } from "./tree.ts";

export function readHtml(source: string, context: ReadContext): Reading {
  const page = parseHtml(source);
  const title = textOf(findAll(page, "head")[0], "title") ?? "";
  const author = findAll(page, "meta").find(({ attributes }) => attributes.name?.toLowerCase() === "author");
  return {
    parts: [joinLines([title.trim(), pageText(page, context)])],
    metadata: { title, author: author?.attributes.content },
  };
}

export function pageText(page: Element, context: ReadContext, resources?: Resources): string {
  return new Flow(htmlDialect(page, context, resources)).apart(page).text();
}

/** Mends sloppy markup as a browser would. */
export function parseHtml(source: string): Element {
  let depth = 0;
  const treeAdapter = {
    ...defaultTreeAdapter,
    onItemPush() {
      if (++depth > MAX_DEPTH) throw Unreadable.tooDeep();
    },
    onItemPop: () => void depth--,
  };
  // In XHTML `<title/>` is empty, where in HTML it would swallow the page.
  const isXhtml = /^\s*<\?xml|<html[^>]+xmlns=/.test(source.slice(0, 2000));
  const html = isXhtml ? source.replace(/<(?!br\b)([a-z][\w:]*)(\s[^<>]*)?\/>/g, "<$1$2></$1>") : source;
  return elementOf(parse(html, { treeAdapter, scriptingEnabled: false }));
}

function elementOf(node: DefaultTreeAdapterTypes.ParentNode): Element {
  const attributes: Element["attributes"] = {};
  if ("attrs" in node) for (const { name, value } of node.attrs) attributes[name] = value;
  const children = node.childNodes.map((child) => {
    if ("childNodes" in child) return elementOf(child);
    return "value" in child ? child.value : "";
  });
  return { name: node.nodeName.replace(/^(?:m|mml|svg):/, ""), attributes, children };
}

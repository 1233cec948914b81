import { posix } from "node:path";
import { Flow } from "../../markup/flow.ts";
import { mathmlText } from "../../markup/mathml.ts";
import { childAt, childrenOf, type Element, findAll, indexBy, textOf } from "../../markup/tree.ts";
import { type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import { joinLines, labelled } from "../../text.ts";
import { HIDDEN_SLIDE, MasterTexts } from "../masters.ts";
import { Package } from "../package.ts";
import { saysSomething } from "../sheets/margins.ts";
import { openDocumentDialect, type Source } from "./dialect.ts";
import { readSheet } from "./sheets.ts";
import { Styles } from "./styles.ts";

const MAX_OBJECT_DEPTH = 8;

/** Where a document lies. In a flat file, `content` and `styles` are the same element. */
interface Place {
  zip: Package;
  folder: string;
  depth: number;
  content: Element | undefined;
  styles: Element | undefined;
}

/** ODT, ODS, ODP and ODG, and their templates. */
export function readOpenDocument(zip: Package, context: ReadContext): Reading {
  if (zip.text("META-INF/manifest.xml").includes(":encryption-data")) throw Unreadable.encrypted();
  return withMetadata(readContent(placeIn(zip, "", 0), context), zip.xml("meta.xml"));
}

export function readFlatOpenDocument(root: Element, context: ReadContext): Reading {
  const place = { zip: new Package(), folder: "", depth: 0, content: root, styles: root };
  return withMetadata(readContent(place, context), childAt(root, "meta"));
}

function placeIn(zip: Package, folder: string, depth: number): Place {
  const [content, styles] = ["content.xml", "styles.xml"].map(
    (name) => childrenOf(zip.xml(posix.join(folder, name)))[0],
  );
  return { zip, folder, depth, content, styles };
}

function withMetadata(reading: Reading, meta: Element | undefined): Reading {
  const metadata = {
    title: textOf(meta, "title"),
    author: textOf(meta, "initial-creator") ?? textOf(meta, "creator"),
    created: textOf(meta, "creation-date"),
    modified: textOf(meta, "date"),
  };
  const pages = Number(findAll(meta, "document-statistic")[0]?.attributes["page-count"]);
  return { ...reading, metadata, count: reading.unit ? undefined : pages };
}

function readContent(place: Place, context: ReadContext): Reading {
  const { content } = place;
  if (content?.name === "math") return { parts: [mathmlText(content)] };
  const body = childAt(content, "body");
  if (!body) throw new Unreadable("failed", "The document's content is damaged.");
  const styles = new Styles([place.styles, content]);
  const flow = new Flow(openDocumentDialect(sourceOf(place, styles, context)));
  // Each part has automatic styles of its own, under the same names.
  const masterFlow = new Flow(openDocumentDialect(sourceOf(place, new Styles([place.styles]), context)));
  const masters = indexBy(childrenOf(childAt(place.styles, "master-styles"), "master-page"), "name");
  const margins = (pages: (Element | undefined)[], name: string, label: string) => {
    const all = pages.flatMap((page) => childrenOf(page, name, `${name}-left`, `${name}-first`));
    const shown = all.filter(({ attributes }) => attributes.display !== "false");
    return [...new Set(shown.map((margin) => masterFlow.apart(margin).text(label)))];
  };

  const [sheets, slides] = [childAt(body, "spreadsheet"), childrenOf(body, "presentation", "drawing")[0]];
  if (sheets) {
    const parts = childrenOf(sheets, "table").map((table) => {
      const sheet = readSheet(table, flow, styles);
      const page = masters.get(
        styles.chain("table", table.attributes["style-name"])[0]?.attributes["master-page-name"],
      );
      const own = page && withoutFields(page);
      sheet.after.push(
        ...[...margins([own], "header", "Header"), ...margins([own], "footer", "Footer")].filter(
          saysSomething,
        ),
      );
      return sheet.text();
    });
    return { unit: "sheet", parts };
  }
  if (slides)
    return {
      unit: slides.name === "drawing" ? "page" : "slide",
      parts: slideTexts(slides, styles, flow, masters, masterFlow),
    };
  const pages = [...masters.values()];
  const text = flow.apart(body).text(childAt(body, "chart") && "Chart");
  return {
    parts: [joinLines([...margins(pages, "header", "Header"), text, ...margins(pages, "footer", "Footer")])],
  };
}

function slideTexts(
  slides: Element,
  styles: Styles,
  flow: Flow,
  masters: Map<string | undefined, Element>,
  masterFlow: Flow,
): string[] {
  const footers = indexBy(childrenOf(slides, "footer-decl"), "name");
  const masterTexts = new MasterTexts();
  return childrenOf(slides, "page").map((slide) => {
    const property = (name: string) => styles.property("drawing-page", slide.attributes["style-name"], name);
    const footer = flow.apart(footers.get(slide.attributes["use-footer-name"] ?? "")).text("Footer");
    const own = joinLines([flow.apart(slide).text(), footer]);
    const master =
      property("background-objects-visible") === "false"
        ? undefined
        : masters.get(slide.attributes["master-page-name"]);
    // Placeholders hold only prompts, except for a footer.
    const children = childrenOf(master).filter(
      ({ name, attributes }) => name !== "notes" && (attributes.class ?? "footer") === "footer",
    );
    const behind = masterTexts.linesOf(master, own, () => masterFlow.apart({ ...slide, children }));
    return joinLines([property("visibility") === "hidden" ? HIDDEN_SLIDE : "", own, behind]);
  });
}

/** The sheet's name and the page's number are filled in when it is printed. */
function withoutFields(element: Element): Element {
  const isField = (child: Element) =>
    /^(?:sheet-name|page-count|date|time|title|file-name)$/.test(child.name);
  const children = element.children.flatMap((child): Element["children"] =>
    typeof child === "string" ? [child] : isField(child) ? [] : [withoutFields(child)],
  );
  return { ...element, children };
}

function sourceOf(place: Place, styles: Styles, context: ReadContext): Source {
  const { zip, folder, depth } = place;
  const pathOf = (address: string) => zip.resolve(posix.join(folder, "content.xml"), address);
  return {
    context,
    styles,
    body: childAt(place.content, "body"),
    file: (address) => (zip.has(pathOf(address)) ? zip.file(pathOf(address)) : undefined),
    writeObject(object, flow) {
      const [inline] = childrenOf(object, "document", "math");
      const { href = "" } = object.attributes;
      const isPresent = inline ?? (pathOf(href) !== folder && zip.has(`${pathOf(href)}/content.xml`));
      if (!isPresent || depth >= MAX_OBJECT_DEPTH)
        return /^\.\.|^\w+:/.test(href) ? flow.out.link(href) : context.omit("an embedded document");
      const inner = inline
        ? { ...place, depth: depth + 1, content: inline, styles: inline }
        : placeIn(zip, pathOf(href), depth + 1);
      const text = joinLines(readContent(inner, context).parts);
      if (inner.content?.name === "math") flow.writePlain(text);
      else flow.out.aside(text.startsWith("Chart:") ? text : labelled("Embedded", text));
    },
  };
}

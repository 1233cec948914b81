import { byName, type Dialect, descend, type Flow, type Handler, literal, skip } from "../../markup/flow.ts";
import { mathmlText } from "../../markup/mathml.ts";
import { allText, childAt, childrenOf, type Element, findAll, indexBy } from "../../markup/tree.ts";
import { type Cell, writeTable } from "../../prose/table.ts";
import type { ReadContext } from "../../reading.ts";
import { signed } from "../../text.ts";
import { writeObjectFile } from "../binary/objects.ts";
import { controlText, fieldMarkText } from "./forms.ts";
import { Lists } from "./lists.ts";
import type { Styles } from "./styles.ts";

/** One document, which may be embedded in another. */
export interface Source {
  context: ReadContext;
  styles: Styles;
  body: Element | undefined;
  file(address: string): { name: string; content(): Buffer } | undefined;
  /** Writes an embedded document, given by its address or lying in the element. */
  writeObject(object: Element, flow: Flow): void;
}

/** A text table repeats a row or a cell only a few times. */
const MAX_REPEATS = 100;
const FRAME_CONTENT = ["text-box", "object", "object-ole", "table", "image"];
const FRAME_DETAILS =
  /^(?:title|desc|event-listeners|glue-point|contour-\w+|image-map|thumbnail|qrcode|signatureline)$/;

const SIMPLE_HANDLERS: Record<string, Handler> = {
  // Deleted text lies in `tracked-changes`, so changes read as if they were accepted.
  "tracked-changes binary-data creator-initials date-string page-number forms number script": skip,
  "title desc": (element, flow) => (element.prefix === "svg" ? flow.block(element) : flow.children(element)),
  // A comment's author and time are bare text beside its paragraphs.
  "creator date": (element, flow) => (element.prefix === "dc" ? undefined : flow.children(element)),
  // A chart's table notes in such a group where its data came from.
  g: (group, flow) =>
    childrenOf(group).every(({ name }) => name === "desc") ? undefined : flow.children(group),
  s: literal(" "),
  tab: literal("\t"),
  "line-break": literal("\n"),
  a(link, flow) {
    const { href = "#" } = link.attributes;
    // A relative address starts inside the package.
    flow.link(link, href.startsWith("#") ? undefined : href.replace(/^\.\.\//, ""));
  },
  note(note, flow) {
    const label = note.attributes["note-class"] === "endnote" ? "Endnote" : "Footnote";
    flow.out.note(label, allText(childAt(note, "note-citation")), flow.apart(childAt(note, "note-body")));
  },
  annotation: (note, flow) =>
    flow.out.aside(signed(flow.apart(note).text("Comment"), allText(childAt(note, "creator")))),
  notes: (notes, flow) => flow.out.aside(flow.apart(notes).text("Notes")),
  ruby: (ruby, flow) =>
    flow.out.ruby(flow.apart(childAt(ruby, "ruby-base")).text(), allText(childAt(ruby, "ruby-text"))),
  section: (section, flow) =>
    flow
      .with(
        section.attributes.display === "none" || section.attributes["is-hidden"] === "true"
          ? { hidden: true }
          : undefined,
      )
      .children(section),
  "hidden-text"({ attributes, children }, flow) {
    flow
      .with({ hidden: attributes["is-hidden"] === "true" })
      .write(attributes["string-value"] ?? children.join(""));
  },
  "fieldmark fieldmark-start": (mark, flow) => flow.writePlain(fieldMarkText(mark)),
  math: (math, flow) => flow.writePlain(mathmlText(math)),
  table(table, flow) {
    const repeat = <Item>(item: Item, count = "1") =>
      Array<Item>(Math.min(Math.max(Math.trunc(Number(count)) || 1, 1), MAX_REPEATS)).fill(item);
    const rows = findAll(table, "table-row").flatMap((row) => {
      const cells = childrenOf(row, "table-cell").flatMap((cell) => {
        const {
          "number-columns-spanned": columns,
          "number-rows-spanned": rows,
          "number-columns-repeated": count,
        } = cell.attributes;
        return repeat<Cell>(
          {
            content: flow.apart(cell.attributes.value === "NaN" ? undefined : cell),
            columns: Number(columns),
            rows: Number(rows),
          },
          count,
        );
      });
      return repeat(cells, row.attributes["number-rows-repeated"]);
    });
    writeTable(flow.out, rows);
  },
};

export function openDocumentDialect(source: Source): Dialect {
  const { context, styles, body } = source;
  const lists = new Lists(styles, childAt(body, "presentation") !== undefined);
  let controls: Map<string | undefined, Element> | undefined;
  const fileOf = (element: Element) => {
    const data = childAt(element, "binary-data");
    return data
      ? { name: element.name, content: () => Buffer.from(allText(data), "base64") }
      : source.file(element.attributes.href ?? "");
  };
  const handlers = byName({
    ...SIMPLE_HANDLERS,
    "p h"(paragraph, flow) {
      if (paragraph.name === "h") lists.startHeading(paragraph, flow);
      const isHidden = childrenOf(paragraph, "hidden-paragraph").some(
        ({ attributes }) => attributes["is-hidden"] === "true",
      );
      flow
        .with({
          ...styles.text("paragraph", paragraph.attributes["style-name"]),
          ...(isHidden && { hidden: true }),
        })
        .block(paragraph);
      flow.out.endItem();
    },
    span: (span, flow) => flow.with(styles.text("text", span.attributes["style-name"])).children(span),
    list: (list, flow) => lists.write(list, flow),
    "numbered-paragraph": (paragraph, flow) => lists.writeNumbered(paragraph, flow),
    control({ attributes }, flow) {
      controls ??= indexBy(findAll(body, "form").flatMap(controlsIn), "id");
      const control = controls.get(attributes.control);
      flow.writePlain(control && ` ${controlText(control)} `);
      if (!attributes["anchor-type"]) flow.out.endParagraph();
    },
    frame(frame, flow) {
      if (frame.attributes.placeholder === "true") return;
      // What follows the first content only stands in for it.
      const [content] = childrenOf(frame).filter(({ name }) => !FRAME_DETAILS.test(name));
      if (content && !FRAME_CONTENT.includes(content.name))
        context.omit(content.name === "plugin" ? "a video or sound" : `the element ${content.name}`);
      flow.visit(content);
      if (!frame.attributes["anchor-type"]) flow.out.endParagraph();
      for (const detail of childrenOf(frame, "desc", "title")) flow.visit(detail);
    },
    image(image, flow) {
      const file = fileOf(image);
      if (file) flow.out.aside(context.picture(file));
      flow.children(image);
    },
    object: (object, flow) => source.writeObject(object, flow),
    "object-ole"(object, flow) {
      const file = fileOf(object);
      if (file) writeObjectFile(file, flow.out, context);
    },
  });
  return {
    element(element, flow) {
      // The templates from which an index or a table of contents is made.
      if (element.name.endsWith("-source")) return;
      const handler = handlers.get(element.name) ?? descend;
      const anchor = element.attributes["anchor-type"];
      if (!anchor || element.name === "control") return handler(element, flow);
      // What is anchored to a paragraph would otherwise cut its sentence in two.
      const { "anchor-type": _, ...attributes } = element.attributes;
      const content = flow.apart({ ...element, children: [{ ...element, attributes }] });
      const isInline = anchor === "as-char" && childAt(element, "object") && content.ownLines().length === 1;
      if (isInline) flow.out.write(content.ownLines().join(""));
      flow.out.aside(isInline ? content.asideLines().join("\n") : content.text("Frame"));
    },
    characters: (text, _, flow) => flow.write(text.replace(/[\t\n\r ]+/g, " ")),
  };
}

function controlsIn(form: Element): Element[] {
  return childrenOf(form).flatMap((child) => (child.name === "form" ? controlsIn(child) : child));
}

import { byName, type Dialect, descend, type Handler, literal, skip } from "../../markup/flow.ts";
import { allText, childAt, childrenOf, type Element, findAll, isTrue, valueAt } from "../../markup/tree.ts";
import { Fields, type FormState } from "../../prose/fields.ts";
import { symbolAt } from "../../prose/symbols.ts";
import { labelled, signed } from "../../text.ts";
import { drawingDialect } from "./drawing.ts";
import { equationText } from "./math.ts";
import { activeXText, writeAlternative, writeEmbedded, writePicture } from "./objects.ts";
import type { Part } from "./part.ts";
import type { WordNotes } from "./word-notes.ts";
import { isOn, type WordStyles } from "./word-styles.ts";
import { writeWordTable } from "./word-table.ts";

export interface WordDocument {
  styles: WordStyles;
  notes: WordNotes;
}

const SIMPLE_HANDLERS: Record<string, Handler> = {
  // Tracked changes read as if they were accepted.
  "del moveFrom delText delInstrText": skip,
  [`pPr rPr tcPr sectPr sdtPr sdtEndPr smartTagPr customXmlPr softHyphen lastRenderedPageBreak footnoteRef endnoteRef
    annotationRef separator continuationSeparator pgNum fldData bookmarkStart bookmarkEnd commentRangeStart
    commentRangeEnd proofErr`]: skip,
  "t instrText": descend,
  "br cr": literal("\n"),
  "tab ptab": literal("\t"),
  noBreakHyphen: literal("-"),
  AlternateContent: writeAlternative,
  tbl: writeWordTable,
  sym: ({ attributes: { char = "20", font } }, flow) =>
    flow.writePlain(symbolAt(Number.parseInt(char, 16), font)),
  symEx: ({ attributes: { char = "20" } }, flow) =>
    flow.writePlain(String.fromCodePoint(Number.parseInt(char, 16))),
  oMath: (equation, flow) => flow.writePlain(equationText(equation)),
  oMathPara: (equations, flow) =>
    flow.writePlain(`\n${findAll(equations, "oMath").map(equationText).join("\n")}\n`),
  ruby(ruby, flow) {
    const [base = "", reading = ""] = ["rubyBase", "rt"].map((name) =>
      flow.apart(childAt(ruby, name)).text(),
    );
    flow.out.ruby(base, reading);
  },
  // WordArt, and most watermarks.
  textpath: ({ attributes }, flow) => flow.out.aside(labelled("Frame", attributes.string)),
  binData: skip,
  annotation(annotation, flow) {
    const { type } = annotation.attributes;
    if (type === "Word.Comment")
      flow.out.aside(signed(flow.apart(annotation).text("Comment"), annotation.attributes.author));
    else if (type === "Word.Insertion") flow.children(annotation);
  },
};

/** WordprocessingML, as one part of a Word file has it. */
export function wordDialect(part: Part, { styles, notes }: WordDocument): Dialect {
  const { context } = part;
  const fields = new Fields(context);
  const textBox: Handler = (box, flow) => flow.out.aside(flow.in(dialect).apart(box).text("Frame"));
  const drawing = drawingDialect(part, { textBox });
  const handlers = byName({
    ...SIMPLE_HANDLERS,
    p(paragraph, flow) {
      const properties = childAt(paragraph, "pPr");
      const mark = childAt(properties, "rPr");
      const inParagraph = flow.with(styles.ofParagraph(properties));
      const isDropCap = (childAt(properties, "framePr")?.attributes.dropCap ?? "none") !== "none";
      // A large first letter, and a paragraph whose end is deleted, run on into the next.
      const isJoined = isDropCap || childrenOf(mark, "del", "moveFrom").length > 0;
      if (!isJoined && !isOn(childAt(mark, "vanish"))) flow.out.startItem(styles.nextMarker(properties));
      inParagraph.children(paragraph);
      if (!isJoined) flow.out.endItem();
    },
    r(run, flow) {
      for (const { name } of childrenOf(run)) if (!handlers.has(name)) context.omit(`the element ${name}`);
      flow.with(styles.ofRun(childAt(run, "rPr"))).children(run);
    },
    hyperlink(link, flow) {
      const { relation, anchor } = link.attributes;
      const address = part.address(relation);
      flow.link(link, address && anchor ? `${address}#${anchor}` : address);
    },
    hlink: (link, flow) => flow.link(link, link.attributes.dest),
    fldSimple(field, flow) {
      fields.begin(field.attributes.instr);
      fields.separate(flow.out);
      flow.children(field);
      fields.end(flow.out, flow.style);
    },
    fldChar(mark, flow) {
      const type = mark.attributes.fldCharType;
      if (type === "begin") fields.begin("", formState(childAt(mark, "ffData")));
      else if (type === "separate") fields.separate(flow.out);
      else fields.end(flow.out, flow.style);
    },
    "footnoteReference endnoteReference footnote endnote"(note, flow) {
      const kind = note.name.startsWith("foot") ? "footnote" : "endnote";
      const label = kind === "footnote" ? "Footnote" : "Endnote";
      const content = note.name === kind ? flow.apart(note) : notes.take(kind, note.attributes.id);
      if (isTrue(note.attributes.customMarkFollows)) flow.out.aside(content.text(label));
      else flow.out.note(label, notes.nextNumber(kind), content);
    },
    commentReference: ({ attributes }, flow) => flow.out.aside(notes.takeComment(attributes.id)),
    drawing(element, flow) {
      // Shapes have paragraphs of their own, which must not end the one that they lie in.
      const content = flow.in(drawing).apart(element);
      const [description, ...more] = content.ownLines();
      const isInline = childAt(element, "inline") && more.length === 0;
      if (isInline && description) flow.out.write(` ${description} `);
      flow.out.aside(isInline ? content.asideLines().join("\n") : content.text());
    },
    "object pict"(object, flow) {
      const [control] = findAll(object, "control");
      const [embedded] = childrenOf(object, "OLEObject", "objectEmbed", "objectLink");
      if (control) return flow.writePlain(` ${activeXText(part.target(control.attributes.relation))} `);
      if (embedded && writeEmbedded(part, embedded.attributes.relation, flow)) return;
      if (embedded?.attributes.ObjectID && !embedded.attributes.relation) context.omit("an embedded file");
      for (const data of childrenOf(object, "binData")) {
        const content = () => Buffer.from(allText(data), "base64");
        flow.out.aside(context.picture({ name: data.attributes.name ?? "", content }));
      }
      flow.children(object);
    },
    "shape rect roundrect oval"(shape, flow) {
      flow.writePlain(shape.attributes.alt && ` ${shape.attributes.alt} `);
      flow.children(shape);
      flow.out.link(shape.attributes.href?.replace(/^#.*/, ""));
    },
    imagedata: ({ attributes }, flow) => writePicture(part, attributes.relation, flow),
    txbxContent: textBox,
    altChunk({ attributes }, flow) {
      const chunk = part.target(attributes.relation);
      if (chunk) flow.out.aside(context.embed(chunk.file(), ""));
      flow.out.endParagraph();
    },
    subDoc: ({ attributes }, flow) => flow.out.link(part.address(attributes.relation)),
    "contentPart ink": () => context.omit("ink"),
  });
  const dialect: Dialect = {
    element: (element, flow) => (handlers.get(element.name) ?? descend)(element, flow),
    characters(text, { name }, flow) {
      if (name === "instrText") fields.takes(text);
      // The result of a field that lies in another's code belongs to that code.
      else if (name === "t")
        (fields.current?.result && fields.takes(text)) || flow.write(text.replace(/\r?\n/g, " "));
      else if (text.trim() && !/^(?:LinkType|LockedField|FieldCodes|WordFieldCodes)$/.test(name))
        context.omit(`the element ${name}`);
    },
  };
  return dialect;
}

function formState(data: Element | undefined): FormState {
  const [box, list] = [childAt(data, "checkBox"), childAt(data, "ddList")];
  if (box) return { value: Number(isOn(childAt(box, "checked") ?? childAt(box, "default"))), entries: [] };
  const entries = childrenOf(list, "listEntry").map(({ attributes }) => attributes.val ?? "");
  return { value: Number(valueAt(list, "result") ?? valueAt(list, "default") ?? 0), entries };
}

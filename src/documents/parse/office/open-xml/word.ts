import { type Dialect, Flow } from "../../markup/flow.ts";
import { childAt, type Element, findAll, textOf } from "../../markup/tree.ts";
import type { ReadContext, Reading } from "../../reading.ts";
import { joinLines } from "../../text.ts";
import { Package } from "../package.ts";
import { Part } from "./part.ts";
import { type WordDocument, wordDialect } from "./word-dialect.ts";
import { WordNotes } from "./word-notes.ts";
import { WordStyles } from "./word-styles.ts";

export function readWord(main: Part, root: Element): Reading {
  const [styles, numbering] = ["styles", "numbering"].map((type) => main.related(type)[0]?.xml());
  const { dialectOf, notes } = openDocument(main, root, new WordStyles(styles, numbering));
  const textIn = (part: Part, element?: Element, label?: string) =>
    new Flow(dialectOf(part)).apart(element).text(label);
  const margins = (type: string, label: string) =>
    new Set(main.related(type).map((part) => textIn(part, part.xml(), label)));
  const lines = [
    ...margins("header", "Header"),
    textIn(main, childAt(root, "body")),
    ...margins("footer", "Footer"),
    ...notes.rest(),
  ];
  return { parts: [joinLines(lines)], count: Number(textOf(main.zip.xml("docProps/app.xml"), "Pages")) };
}

/** Word 2003 XML has nearly the same elements, but all in one file. */
export function readWord2003(root: Element, context: ReadContext): Reading {
  const main = new Part(new Package(), "", context);
  const { dialectOf } = openDocument(
    main,
    root,
    new WordStyles(childAt(root, "styles"), childAt(root, "lists")),
  );
  const flow = new Flow(dialectOf(main));
  const margins = (name: string, label: string) =>
    new Set(findAll(root, name).map((margin) => flow.apart(margin).text(label)));
  const body = flow.apart(childAt(root, "body")).text();
  const about = childAt(root, "DocumentProperties");
  const [title, author, created, modified, pages] = ["Title", "Author", "Created", "LastSaved", "Pages"].map(
    (name) => textOf(about, name),
  );
  return {
    parts: [joinLines([...margins("hdr", "Header"), body, ...margins("ftr", "Footer")])],
    count: Number(pages),
    metadata: { title, author, created, modified },
  };
}

function openDocument(main: Part, root: Element, styles: WordStyles) {
  const dialectOf = (part: Part): Dialect => wordDialect(part, document);
  const document: WordDocument = {
    styles,
    notes: new WordNotes(main, childAt(root, "body", "sectPr"), dialectOf),
  };
  return { dialectOf, notes: document.notes };
}

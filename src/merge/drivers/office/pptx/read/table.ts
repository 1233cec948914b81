import { parseXml, type XmlElement } from "../../xml.ts";
import { inCentimetres, isOn } from "../look.ts";
import type { Item, Property } from "../model.ts";
import { FILLS } from "../slots.ts";
import { Design } from "./design.ts";
import { newItem, type PropertyReader } from "./exact.ts";
import { type Page, readParagraphs, textOfAll } from "./text.ts";

export const TABLE = ["a:graphic", "a:graphicData", "a:tbl"];

const THEME_FONT = parseXml('<a:pPr><a:defRPr><a:latin typeface="+mn-lt"/></a:defRPr></a:pPr>');
const BORDERS = ["a:lnL", "a:lnR", "a:lnT", "a:lnB", "a:lnTlToBr", "a:lnBlToTr"];
const STYLE_COLOURS = ["bg1", "tx1", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"];

/** A table's children are its columns, which hold only their widths, and then its rows. */
export function readTable(frame: XmlElement, page: Page): Pick<Item, "children" | "text"> {
  const table = frame.child(...TABLE) as XmlElement;
  const rows = table.childrenNamed("a:tr").map((element, at) => readRow(element, at, page));
  const columns = (table.child("a:tblGrid")?.childrenNamed("a:gridCol") ?? []).map((element, at) => {
    const cells = rows.flatMap(({ children }) => children[at] ?? []);
    const { deck, part } = page;
    const [label, text, clues] = [`column ${at + 1}`, textOfAll(cells), { name: cells[0]?.text }];
    return newItem({ type: "column", deck, part, element, label, text, clues, children: [] }, (reader) => {
      const width = Number(element.attributes.w);
      reader.add("width", { path: [], attributes: ["w"] }, { look: { width }, shown: inCentimetres(width) });
      return reader.finish();
    });
  });
  return { children: [...columns, ...rows], text: textOfAll(rows) };
}

function readRow(element: XmlElement, at: number, page: Page): Item {
  const { deck, part } = page;
  const children = element
    .childrenNamed("a:tc")
    .map((cell, column) => readCell(cell, `column ${column + 1}`, page));
  const [label, text, slot] = [`row ${at + 1}`, textOfAll(children, "\t"), { path: [], children: ["a:tc"] }];
  return newItem({ type: "row", deck, part, element, label, text, children, slot }, (reader) => {
    const height = Number(element.attributes.h);
    reader.add(
      "height",
      { path: [], attributes: ["h"] },
      { look: { height }, anchors: [{}], shown: inCentimetres(height) },
    );
    return reader.finish();
  });
}

function readCell(element: XmlElement, label: string, page: Page): Item {
  const { deck, part } = page;
  // The table's style is seldom in the file, but it can only use the theme's colours.
  const styled = `~${STYLE_COLOURS.flatMap((name) => page.design.themeColour(name) ?? []).join(" ")}`;
  const usual = { bold: mayBeBold(element) ? undefined : false, size: 18, colour: styled };
  const children = readParagraphs(element.child("a:txBody"), page, { formats: () => [THEME_FONT], usual });
  const slot = { path: ["a:txBody"], children: ["a:p"] };
  return newItem(
    { type: "cell", deck, part, element, label, text: textOfAll(children), children, slot },
    (reader) => readCellProperties(reader, page.design, styled),
  );
}

/** Styles make the outer rows and columns bold, where the table asks for it. */
function mayBeBold(cell: XmlElement): boolean {
  const table = cell.parent?.parent;
  const { firstRow, lastRow, firstCol, lastCol } = table?.child("a:tblPr")?.attributes ?? {};
  const isFirstRow = table?.child("a:tr") === cell.parent;
  return (
    (isOn(firstRow) && isFirstRow) ||
    (isOn(firstCol) && cell.parent?.children[0] === cell) ||
    isOn(lastRow) ||
    isOn(lastCol)
  );
}

/** A cell without text, formatted like another. */
export function emptyCell({ deck, part, element }: Item): Item {
  const xml = `<a:tc><a:txBody><a:bodyPr/><a:p/></a:txBody>${element.child("a:tcPr")?.source ?? ""}</a:tc>`;
  return readCell(parseXml(xml), "", { deck, part, design: new Design(deck.pkg, part) });
}

function readCellProperties(reader: PropertyReader, design: Design, styled: string): Property[] {
  const { element } = reader.item;
  const { gridSpan = "1", rowSpan = "1", hMerge, vMerge } = element.attributes;
  const look =
    isOn(hMerge) || isOn(vMerge) ? { covered: true } : { covered: false, columns: gridSpan, rows: rowSpan };
  reader.add("span", { path: [], attributes: ["gridSpan", "rowSpan", "hMerge", "vMerge"] }, { look });
  const colour = design.fillColour(element.child("a:tcPr"))?.replace("none", "~FFFFFF") ?? styled;
  reader.add("fill", { path: ["a:tcPr"], children: FILLS }, { look: look.covered ? {} : { colour } });
  reader.add("borders", { path: ["a:tcPr"], children: BORDERS }, { look: {} });
  const attributes = ["anchor", "anchorCtr", "vert", "horzOverflow", "marL", "marR", "marT", "marB"];
  const { anchor = "t" } = element.child("a:tcPr")?.attributes ?? {};
  reader.add("text box", { path: ["a:tcPr"], attributes }, { look: { anchor } });
  return reader.finish();
}

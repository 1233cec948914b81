import { inCentimetres, isOn, type Look, prefixed } from "../../drawing/look.ts";
import { EMU_PER_POINT, fillLook, lineLook } from "../../drawing/shape-format.ts";
import { FILLS, fillIn } from "../../drawing/theme.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import type { Item, Property } from "../model.ts";
import { Design } from "./design.ts";
import { newItem, type PropertyReader } from "./exact.ts";
import { CellStyle, type Edge } from "./table-style.ts";
import { type Page, readParagraphs, textOfAll } from "./text.ts";

export const TABLE = ["a:graphic", "a:graphicData", "a:tbl"];

const THEME_FONT = parseXml('<a:pPr><a:defRPr><a:latin typeface="+mn-lt"/></a:defRPr></a:pPr>');
const BORDERS: Record<string, Edge> = {
  "a:lnL": "left",
  "a:lnR": "right",
  "a:lnT": "top",
  "a:lnB": "bottom",
  "a:lnTlToBr": "tl2br",
  "a:lnBlToTr": "tr2bl",
};
const MARGINS = { marL: 91_440, marR: 91_440, marT: 45_720, marB: 45_720 };
/** Generous measures of a letter, as shares of the font's size. */
const LETTER = { width: 0.65, height: 1.25 };

/** A table's children are its columns, which hold only their widths, and then its rows. */
export function readTable(frame: XmlElement, page: Page): Pick<Item, "children" | "text"> {
  const table = frame.child(...TABLE) as XmlElement;
  const elements = table.childrenNamed("a:tr");
  const rows = elements.map((element, row) =>
    readRow(
      element,
      row,
      page,
      (column) => new CellStyle(page, table, { row, column, rows: elements.length }),
    ),
  );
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

function readRow(element: XmlElement, at: number, page: Page, styleOf: (column: number) => CellStyle): Item {
  const { deck, part } = page;
  const children = element
    .childrenNamed("a:tc")
    .map((cell, column) => readCell(cell, `column ${column + 1}`, page, styleOf(column)));
  const [label, text, slot] = [`row ${at + 1}`, textOfAll(children, "\t"), { path: [], children: ["a:tc"] }];
  return newItem({ type: "row", deck, part, element, label, text, children, slot }, (reader) => {
    const height = Number(element.attributes.h);
    reader.add(
      "height",
      { path: [], attributes: ["h"] },
      {
        look: { height },
        anchors: [{}],
        fitsUpTo: neededHeight(element, children),
        shown: inCentimetres(height),
      },
    );
    return reader.finish();
  });
}

/** The most that a program could make a row's height to fit its text. */
function neededHeight(row: XmlElement, cells: Item[]): number {
  const widths = row.parent?.child("a:tblGrid")?.children.map(({ attributes }) => Number(attributes.w)) ?? [];
  const heights = cells.map(({ element, children }, at) => {
    const margin = (name: keyof typeof MARGINS) =>
      Number(element.child("a:tcPr")?.attributes[name] ?? MARGINS[name]);
    const span = widths.slice(at, at + Number(element.attributes.gridSpan ?? 1));
    const width = span.reduce((sum, each) => sum + each, 0) - margin("marL") - margin("marR");
    return children.reduce((height, paragraph) => {
      const sizes = paragraph.element.descendants().flatMap(({ attributes }) => attributes.sz ?? []);
      const size =
        (sizes.reduce((most, each) => Math.max(most, Number(each)), 0) / 100 || 18) * EMU_PER_POINT;
      const perLine = Math.max(1, Math.floor(width / (size * LETTER.width)));
      const lines = paragraph.text
        .split("\v")
        .reduce((sum, line) => sum + (Math.ceil(line.length / perLine) || 1), 0);
      return height + lines * size * LETTER.height;
    }, margin("marT") + margin("marB"));
  });
  return heights.reduce((most, each) => Math.max(most, each), 0);
}

function readCell(element: XmlElement, label: string, page: Page, style?: CellStyle): Item {
  const { deck, part } = page;
  const usual = style?.font();
  const children = readParagraphs(element.child("a:txBody"), page, { formats: () => [THEME_FONT], usual });
  const slot = { path: ["a:txBody"], children: ["a:p"] };
  return newItem(
    { type: "cell", deck, part, element, label, text: textOfAll(children), children, slot },
    (reader) => readCellProperties(reader, page.design, style),
  );
}

/** A cell without text, formatted like another. */
export function emptyCell({ deck, part, element }: Item): Item {
  const xml = `<a:tc><a:txBody><a:bodyPr/><a:p/></a:txBody>${element.child("a:tcPr")?.source ?? ""}</a:tc>`;
  return readCell(parseXml(xml), "", { deck, part, design: new Design(deck.pkg, part) });
}

function readCellProperties(reader: PropertyReader, design: Design, style?: CellStyle): Property[] {
  const { element } = reader.item;
  const { gridSpan = "1", rowSpan = "1", hMerge, vMerge } = element.attributes;
  const look =
    isOn(hMerge) || isOn(vMerge) ? { covered: true } : { covered: false, columns: gridSpan, rows: rowSpan };
  reader.add("span", { path: [], attributes: ["gridSpan", "rowSpan", "hMerge", "vMerge"] }, { look });
  const format = element.child("a:tcPr");
  const fill = fillIn(format);
  reader.add(
    "fill",
    { path: ["a:tcPr"], children: FILLS },
    {
      look: look.covered ? {} : fill ? fillLook(fill, design) : (style?.fill() ?? {}),
      styled: fill ? undefined : style?.allFills(),
    },
  );
  const borders = Object.entries(BORDERS).map(([name, edge]) => {
    const own = format?.child(name);
    const { colour, thickness, dashed } = fillIn(own) ? lineLook([own], design) : (style?.border(edge) ?? {});
    // Some releases of LibreOffice leave out a border's dashes.
    const isUnknown = reader.item.deck.isFromLibreOffice && !own?.child("a:prstDash");
    return prefixed(edge, { colour, thickness, dashed: isUnknown ? undefined : dashed });
  });
  reader.add(
    "borders",
    { path: ["a:tcPr"], children: Object.keys(BORDERS) },
    { look: look.covered ? {} : Object.assign({}, ...borders) },
  );
  const attributes = ["anchor", "anchorCtr", "vert", "horzOverflow", "marL", "marR", "marT", "marB"];
  const { anchor = "t", vert = "horz" } = format?.attributes ?? {};
  const box: Look = { anchor, direction: vert };
  for (const [name, usual] of Object.entries(MARGINS)) {
    // Some releases of LibreOffice put the upper and lower margins with the text, and only if they were edited.
    const inset = element.child("a:txBody", "a:bodyPr")?.attributes[`${name.at(-1)?.toLowerCase()}Ins`];
    const margin = format?.attributes[name] ?? (reader.item.deck.isFromLibreOffice ? inset : usual);
    box[name] = margin && Number(margin);
  }
  reader.add("text box", { path: ["a:tcPr"], attributes }, { look: look.covered ? {} : box });
  return reader.finish();
}

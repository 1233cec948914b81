import {
  allText,
  childAt,
  childrenOf,
  type Element,
  findAll,
  indexBy,
  parseXml,
  valueAt,
} from "../../markup/tree.ts";
import type { Run, Style } from "../../prose/marks.ts";
import type { Part } from "../open-xml/part.ts";
import { isOn } from "../open-xml/word-styles.ts";
import { type CellLook, type CellLooks, cellKey } from "./book.ts";
import { changesMeaning } from "./fonts.ts";
import { marginLine } from "./margins.ts";
import { MAX_COLUMNS, type Sheet } from "./sheet.ts";
import { sheetjs } from "./sheetjs.ts";

/** Most workbooks have none of these, and then their cells are not read a second time. */
const TELLING_FONT =
  /<(?:\w+:)?(?:strike(?! val="(?:0|false))|vertAlign val="su|rFont val="(?:Symbol|W\w+dings))/;
const HIDDEN_LINE = /<(?:\w+:)?(?:row|col)\s[^<>]*\bhidden="(?:1|true)"[^<>]*>/g;
const MARGINS = /<((?:\w+:)?headerFooter)[\s>].*?<\/\1>/s;
/** Excel spells these out with its own currency. Other programs give only the id, and mean dollars. */
const CURRENCY_FORMATS: Record<string, string> = {
  5: "$#,##0",
  6: "$#,##0",
  7: "$#,##0.00",
  8: "$#,##0.00",
  42: "$#,##0",
  44: "$#,##0.00",
};

/** Reads an XLSX sheet's hidden rows and columns, header and footer, and fonts. */
export function xlsxDetails(main: Part): (sheet: Sheet, part: Part) => CellLooks | undefined {
  const styles = main.related("styles")[0]?.xml();
  const fonts = childrenOf(childAt(styles, "fonts")).map(fontOf);
  const defined = indexBy(childrenOf(childAt(styles, "numFmts")), "numFmtId");
  const cellLooks = childrenOf(childAt(styles, "cellXfs")).map(
    ({ attributes: { fontId, numFmtId = "" } }) => {
      const [style, format] = [
        fonts[Number(fontId)],
        defined.has(numFmtId) ? undefined : CURRENCY_FORMATS[numFmtId],
      ];
      return format || changesMeaning(style) ? { style, format } : undefined;
    },
  );
  const strings = main.zip.text(main.related("sharedStrings")[0]?.name ?? "");
  const hasLooks = cellLooks.some(Boolean) || TELLING_FONT.test(strings);
  const sharedRuns = hasLooks ? findAll(parseXml(strings), "si").map(runsIn) : [];
  return (sheet, part) => {
    const xml = part.zip.text(part.name);
    for (const [tag] of xml.matchAll(HIDDEN_LINE)) {
      const { r, min, max } = childrenOf(parseXml(tag))[0]?.attributes ?? {};
      if (r) sheet.hiddenRows.add(Number(r) - 1);
      for (let column = Number(min); column > 0 && column <= Math.min(Number(max), MAX_COLUMNS); column++)
        sheet.hiddenColumns.add(column - 1);
    }
    const margins = childrenOf(childrenOf(parseXml(MARGINS.exec(xml)?.[0] ?? ""))[0]);
    sheet.after.push(
      ...new Set(
        margins.map((margin) =>
          marginLine(margin.name.endsWith("Header") ? "Header" : "Footer", unescaped(margin)),
        ),
      ),
    );
    return hasLooks || TELLING_FONT.test(xml) ? readLooks(xml, cellLooks, sharedRuns) : undefined;
  };
}

function readLooks(
  xml: string,
  cellLooks: (CellLook | undefined)[],
  sharedRuns: (Run[] | undefined)[],
): CellLooks {
  const looks: CellLooks = new Map();
  let row = -1;
  parseXml(xml, (element) => {
    if (element.name !== "row") return;
    row = element.attributes.r ? Number(element.attributes.r) - 1 : row + 1;
    let column = -1;
    for (const cell of childrenOf(element, "c")) {
      const { r, s = 0, t } = cell.attributes;
      column = r ? sheetjs.utils.decode_cell(r).c : column + 1;
      const look = cellLooks[Number(s)];
      const runs = t === "s" ? sharedRuns[Number(allText(childAt(cell, "v")))] : runsIn(childAt(cell, "is"));
      if (runs || look) looks.set(cellKey(row, column), runs ? { ...look, runs } : (look as CellLook));
    }
    element.children = [];
  });
  return looks;
}

function runsIn(text: Element | undefined): Run[] | undefined {
  const runs = childrenOf(text, "r").map((run) => {
    const font = childAt(run, "rPr");
    return { text: unescaped(childAt(run, "t")), style: font ? fontOf(font) : {} };
  });
  return runs.length > 0 ? runs : undefined;
}

function fontOf(font: Element): Style {
  const script = valueAt(font, "vertAlign");
  return {
    struck: isOn(childAt(font, "strike")),
    position: script === "superscript" ? "raised" : script === "subscript" ? "lowered" : "level",
    font: valueAt(font, "name") ?? valueAt(font, "rFont"),
  };
}

/** Excel writes a control character as `_x000D_`. */
function unescaped(element: Element | undefined): string {
  return allText(element).replace(/_x([\da-f]{4})_/gi, (_, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

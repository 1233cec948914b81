import { firstFont } from "../../markup/css.ts";
import {
  allText,
  childAt,
  childrenOf,
  type Element,
  findAll,
  indexBy,
  isTrue,
  parseXml,
} from "../../markup/tree.ts";
import type { Run, Style } from "../../prose/marks.ts";
import type { Reading } from "../../reading.ts";
import { type CellLooks, cellKey, openBook, readBook } from "./book.ts";
import { changesMeaning } from "./fonts.ts";
import { marginLine } from "./margins.ts";

const RUN_STYLES: Record<string, Style> = {
  S: { struck: true },
  Sup: { position: "raised" },
  Sub: { position: "lowered" },
};
const MAX_SPAN = 2 ** 20;

/** Excel 2003 XML. */
export function readXmlSheets(source: string): Reading {
  const root = childrenOf(parseXml(source))[0];
  const styles = indexBy(findAll(childAt(root, "Styles"), "Style"), "ID");
  const worksheets = childrenOf(root, "Worksheet");
  return readBook(
    openBook(Buffer.from(source.replace(/^\s*<\?xml[^>]*>/, '<?xml version="1.0"?>'))),
    (sheet, index) => {
      const [table, options] = ["Table", "WorksheetOptions"].map((name) => childAt(worksheets[index], name));
      sheet.isHidden = allText(childAt(options, "Visible")).includes("Hidden");
      for (const name of ["Header", "Footer"] as const)
        sheet.after.push(marginLine(name, childAt(options, "PageSetup", name)?.attributes.Data ?? ""));
      for (const [name, hidden] of [
        ["Column", sheet.hiddenColumns],
        ["Row", sheet.hiddenRows],
      ] as const) {
        for (const { element, first, last } of placed(childrenOf(table, name), "Span"))
          for (let at = first; isTrue(element.attributes.Hidden) && at <= last; at++) hidden.add(at);
      }
      const looks: CellLooks = new Map();
      for (const row of placed(childrenOf(table, "Row"), "Span")) {
        for (const { element, first } of placed(childrenOf(row.element, "Cell"), "MergeAcross")) {
          const { StrikeThrough, FontName } =
            childAt(styles.get(element.attributes.StyleID), "Font")?.attributes ?? {};
          const [style, data] = [{ struck: isTrue(StrikeThrough), font: FontName }, childAt(element, "Data")];
          const runs = data && childrenOf(data).length > 0 ? runsIn(data, {}) : undefined;
          if (runs || changesMeaning(style)) looks.set(cellKey(row.first, first), { style, runs });
        }
      }
      return looks;
    },
  );
}

/** Each row, column or cell follows the one before it, unless it gives its index. */
function placed(elements: Element[], span: string) {
  let last = -1;
  return elements.map((element) => {
    const first = Number(element.attributes.Index ?? last + 2) - 1;
    last = first + Math.min(Number(element.attributes[span] ?? 0), MAX_SPAN);
    return { element, first, last };
  });
}

function runsIn(element: Element, outer: Style): Run[] {
  const { Face } = element.attributes;
  const style = { ...outer, ...RUN_STYLES[element.name], ...(Face && { font: firstFont(Face) }) };
  return element.children.flatMap((child) =>
    typeof child === "string" ? { text: child, style } : runsIn(child, style),
  );
}

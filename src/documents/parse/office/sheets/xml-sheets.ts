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
  textOf,
} from "../../markup/tree.ts";
import type { Style } from "../../prose/marks.ts";
import { Writer } from "../../prose/writer.ts";
import type { Reading } from "../../reading.ts";
import { labelled } from "../../text.ts";
import { marginLine } from "./margins.ts";
import { Sheet } from "./sheet.ts";
import { numberText } from "./values.ts";

const RUN_STYLES: Record<string, Style> = {
  S: { struck: true },
  Sup: { position: "raised" },
  Sub: { position: "lowered" },
};
/** The formats that are stored by name. The others of that kind say nothing beyond the number. */
const NAMED_FORMATS: Record<string, string> = {
  Currency: "$#,##0.00",
  "Euro Currency": "€#,##0.00",
  Percent: "0.00%",
};
const MAX_INDEX = 2 ** 20;

/** Excel 2003 XML. */
export function readXmlSheets(source: string): Reading {
  const top = parseXml(source);
  const [root] = childrenOf(top);
  const styles = indexBy(findAll(childAt(root, "Styles"), "Style"), "ID");
  const about = childAt(root, "DocumentProperties");
  const [title, author, created, modified] = ["Title", "Author", "Created", "LastSaved"].map((name) =>
    textOf(about, name),
  );
  return {
    unit: "sheet",
    parts: childrenOf(root, "Worksheet").map((worksheet) => readSheet(worksheet, styles).text()),
    gaps: top.attributes.cutShort ? ["The file is cut short."] : [],
    metadata: { title, author, created, modified },
  };
}

function readSheet(worksheet: Element, styles: Map<string | undefined, Element>): Sheet {
  const sheet = new Sheet(worksheet.attributes.Name ?? "");
  const [table, options] = ["Table", "WorksheetOptions"].map((name) => childAt(worksheet, name));
  sheet.isHidden = allText(childAt(options, "Visible")).includes("Hidden");
  for (const name of ["Header", "Footer"] as const)
    sheet.after.push(marginLine(name, childAt(options, "PageSetup", name)?.attributes.Data ?? ""));
  for (const { element, first, last } of placed(childrenOf(table, "Column"), "Span")) {
    for (let at = first; isTrue(element.attributes.Hidden) && at <= last; at++) sheet.hiddenColumns.add(at);
  }
  for (const { element, first: row } of placed(childrenOf(table, "Row"), "Span")) {
    const texts: string[] = [];
    for (const { element: cell, first: column } of placed(childrenOf(element, "Cell"), "MergeAcross")) {
      const content = readCell(cell, styles.get(cell.attributes.StyleID));
      const { Formula, MergeDown = 0 } = cell.attributes;
      const value = content.ownLines().join(" ");
      texts[column] = !Formula ? value : value ? `${value} (${Formula})` : `${Formula} (not calculated)`;
      sheet.note(row, content.asideLines().join("\n"));
      sheet.merge(row, column, row + Number(MergeDown));
    }
    sheet.rows[row] = texts;
    if (isTrue(element.attributes.Hidden)) sheet.hiddenRows.add(row);
  }
  return sheet;
}

function readCell(cell: Element, style: Element | undefined): Writer {
  const out = new Writer();
  const [start, data] = [out.position(), childAt(cell, "Data")];
  const { StrikeThrough, FontName } = childAt(style, "Font")?.attributes ?? {};
  const value = storedValue(data, childAt(style, "NumberFormat")?.attributes.Format ?? "");
  if (data)
    writeRuns(
      value ? { ...data, children: [value] } : data,
      { struck: isTrue(StrikeThrough), font: FontName },
      out,
    );
  out.link(cell.attributes.HRef?.replace(/^#.*/, ""), start);
  out.aside(labelled("Comment", allText(childAt(cell, "Comment"))));
  return out;
}

function storedValue(data: Element | undefined, format: string): string | undefined {
  const [type, text] = [data?.attributes.Type, allText(data)];
  if (type === "Boolean") return isTrue(text) ? "TRUE" : "FALSE";
  // A time alone is stored on the day before 1900.
  if (type === "DateTime")
    return text.replace(/^1899-12-3[01]T|(?:T00:00:00)?(?:\.\d+)?Z?$/g, "").replace("T", " ");
  if (type !== "Number" || !text.trim()) return undefined;
  return numberText(
    Number(text),
    /^[A-Z][a-z]+(?:[ /][A-Z][a-z]+)?$/.test(format) ? NAMED_FORMATS[format] : format,
  );
}

/** Each row, column or cell follows the one before it, unless it gives its index. */
function placed(elements: Element[], span: string) {
  let last = -1;
  return elements.map((element) => {
    const first = Math.min(Number(element.attributes.Index ?? last + 2) - 1, MAX_INDEX);
    last = Math.min(first + Number(element.attributes[span] ?? 0), MAX_INDEX);
    return { element, first, last };
  });
}

function writeRuns(element: Element, outer: Style, out: Writer): void {
  const { Face } = element.attributes;
  const style = { ...outer, ...RUN_STYLES[element.name], ...(Face && { font: firstFont(Face) }) };
  for (const child of element.children) {
    if (typeof child === "string") out.write(child, style);
    else writeRuns(child, style, out);
  }
}

import type { Flow } from "../../markup/flow.ts";
import { childAt, childrenOf, type Element, findAll } from "../../markup/tree.ts";
import { Unreadable } from "../../reading.ts";
import { Sheet } from "../sheets/sheet.ts";
import { duration, exactNumber, numberText, withShownForm } from "../sheets/values.ts";
import type { Styles } from "./styles.ts";

/** A few bytes can repeat a cell across a whole sheet. */
const MAX_CELLS = 20_000_000;
const MAX_COLUMNS = 16_384;
const DURATION = /^(-)?P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/;

/** One table of a spreadsheet. */
export function readSheet(table: Element, flow: Flow, styles: Styles): Sheet {
  const sheet = new Sheet(table.attributes.name ?? "");
  sheet.isHidden = styles.property("table", table.attributes["style-name"], "display") === "false";
  const columnStyles: (string | undefined)[] = [];
  for (const { attributes } of findAll(table, "table-column")) {
    for (
      let left = countOf(attributes["number-columns-repeated"]);
      left > 0 && columnStyles.length < MAX_COLUMNS;
      left--
    ) {
      if (isHidden(attributes)) sheet.hiddenColumns.add(columnStyles.length);
      columnStyles.push(attributes["default-cell-style-name"]);
    }
  }
  let [row, count] = [0, 0];
  for (const element of findAll(table, "table-row")) {
    const texts: string[] = [];
    let column = 0;
    for (const cell of childrenOf(element)) {
      const { attributes } = cell;
      const styleName = attributes["style-name"] ?? columnStyles[column];
      const style = styles.text("table-cell", styleName);
      const { text, notes } = readCell(cell, flow.with(style), styles.timeFormat(styleName));
      const end = Math.min(column + countOf(attributes["number-columns-repeated"]), MAX_COLUMNS);
      if (text) for (let at = column; at < end; at++) texts[at] = text;
      sheet.note(row, notes);
      sheet.merge(row, column, row + countOf(attributes["number-rows-spanned"]) - 1);
      column = end;
    }
    const repeats = countOf(element.attributes["number-rows-repeated"]);
    count += texts.length * repeats;
    if (count > MAX_CELLS) throw Unreadable.tooLarge();
    for (let at = row; texts.length > 0 && at < row + repeats; at++) {
      sheet.rows[at] = texts;
      if (isHidden(element.attributes)) sheet.hiddenRows.add(at);
    }
    row += repeats;
  }
  sheet.after.push(flow.apart(childAt(table, "shapes")).text());
  return sheet;
}

function readCell(cell: Element, flow: Flow, timeFormat?: string): { text: string; notes: string } {
  const { formula } = cell.attributes;
  if (cell.children.length === 0 && !formula && !cell.attributes["value-type"])
    return { text: "", notes: "" };
  const content = flow.apart({ ...cell, children: childrenOf(cell, "p", "h", "list") }, flow.style);
  const shown = content.ownLines().join(" ");
  const others = childrenOf(cell).filter(({ name }) => !/^(?:p|h|list)$/.test(name));
  const notes = [
    ...content.asideLines(),
    others.length > 0 ? flow.apart({ ...cell, children: others }, {}).text() : "",
  ].join("\n");
  const stored = storedValue(cell, shown.replaceAll("~~", ""), timeFormat);
  const value = stored === undefined ? shown : flow.style.struck ? `~~${stored}~~` : stored;
  if (!formula) return { text: value, notes };
  const isCalculated = value || cell.attributes["value-type"] || childAt(cell, "p");
  return {
    text: isCalculated ? `${value} (${formulaText(formula)})` : `${formulaText(formula)} (not calculated)`,
    notes,
  };
}

function storedValue({ attributes }: Element, shown: string, timeFormat?: string): string | undefined {
  const { "value-type": type, value, currency = "" } = attributes;
  // An error is stored as the number 0.
  if (/^(?:#[A-Z]|Err:)/.test(shown)) return undefined;
  if (type === "date")
    return attributes["date-value"]
      ?.replace(/\.\d+$/, "")
      .replace(/T00:00:00Z?$/, "")
      .replace("T", " ");
  if (type === "boolean") return attributes["boolean-value"]?.toUpperCase();
  if (type === "string") return shown ? undefined : attributes["string-value"];
  if (type === "time") {
    const [whole, sign, days = 0, hours = 0, minutes = 0, seconds = 0] =
      DURATION.exec(attributes["time-value"] ?? "") ?? [];
    const span = Number(days) + Number(hours) / 24 + Number(minutes) / 1440 + Number(seconds) / 86_400;
    return whole && duration(sign ? -span : span);
  }
  if (value === undefined) return undefined;
  if (timeFormat) return numberText(Number(value), timeFormat);
  const exact = exactNumber(Number(value));
  return withShownForm(
    exact,
    shown || (type === "percentage" ? `${exactNumber(Number(value) * 100)}%` : currency),
  );
}

/** As it is typed: `of:=SUM([.A1:.B2];[$Costs.C3])` is `=SUM(A1:B2,Costs!C3)`. */
function formulaText(formula: string): string {
  const reference = (text: string) =>
    text.replace(/(^|:)\$?('(?:[^']|'')*'|[^.:']*)\./g, (_, colon, sheet) => colon + (sheet && `${sheet}!`));
  return formula
    .replace(/^\w+:/, "")
    .replace(/"[^"]*"|\[([^\]]*)\]|;/g, (token, inner?: string) =>
      token === ";" ? "," : inner === undefined ? token : reference(inner),
    );
}

function countOf(text = "1"): number {
  return Math.max(Math.trunc(Number(text)) || 1, 1);
}

function isHidden({ visibility = "visible" }: Element["attributes"]): boolean {
  return visibility !== "visible";
}

import { groupBy } from "../../../../../collections/group-by.ts";
import { canonical } from "../../canonical.ts";
import { isOn } from "../../drawing/look.ts";
import { settingAttributes, writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { type Area, areaName, cellArea, columnName, contains, type Direction } from "../address.ts";
import { markOf } from "../cell.ts";
import { areasIn, copied } from "../formula.ts";
import { factsOf, type Item, type ItemSource, type Slot, slotIn, withSlots } from "../item.ts";
import { storedText } from "./cells.ts";
import { readDrawings } from "./drawings.ts";
import { readSheetExtras } from "./extras.ts";

/** The path to each setting, by what a reader calls it. */
export const SETTINGS: Record<string, string[]> = {
  "tab color": ["sheetPr", "tabColor"],
  outline: ["sheetPr", "outlinePr"],
  "fit to page": ["sheetPr", "pageSetUpPr"],
  view: ["sheetViews", "sheetView"],
  "frozen panes": ["sheetViews", "sheetView", "pane"],
  "default sizes": ["sheetFormatPr"],
  protection: ["sheetProtection"],
  "print options": ["printOptions"],
  margins: ["pageMargins"],
  "page setup": ["pageSetup"],
  "header and footer": ["headerFooter"],
  "row breaks": ["rowBreaks"],
  "column breaks": ["colBreaks"],
};
/** Where the user last was, and what programs work out themselves. */
const NO_SETTING =
  /^(topLeftCell|activePane|tabSelected|workbookViewId|colorId|zoomScale\w+|pane|brk|selection|pivotSelection|extLst|outlineLevel(Row|Col)|(horizontal|vertical)Dpi|count|manualBreakCount|min|max|useFirstPageNumber|usePrinterDefaults|alignWithMargins|zoomToFit)$/;
const NO_RULE = /^(sqref|priority|formula\d?|extLst)$/;

export function readItems(source: ItemSource): Item[] {
  const { pkg, part, root, styles } = source;
  const plain = (kind: Item["kind"], element: XmlElement): Item => ({
    kind,
    range: rangeOf(areasIn(element.attributes.ref ?? "")),
    formulas: [],
    facts: factsOf(element, styles, /^(ref|sortState|extLst|location|display)$/),
    element,
    part,
  });
  const targets = new Map(pkg.relationships(part).map(({ id, target }) => [id, target]));
  const links = (root.child("hyperlinks")?.children ?? []).map((element) => {
    const link = plain("link", element);
    const { location, "r:id": id } = element.attributes;
    const target = targets.get(id ?? "");
    if (target && !target.startsWith("#"))
      link.facts.address = target.replace(/\/$/, "") + (location ? `#${location}` : "");
    else link.formulas = [(target ?? location ?? "").replace(/^#/, "")];
    return link;
  });
  return [
    ...readSettings(source),
    ...readSheetExtras(source),
    ...root.childrenNamed("autoFilter").map((element) => ({ ...plain("filter", element), key: "" })),
    ...(root.child("mergeCells")?.children ?? []).map((element) => plain("merged cells", element)),
    ...links,
    ...readValidations(source),
    ...readConditionalFormats(source),
    ...pkg.related(part, "comments").flatMap((name) => readComments(source, name)),
    ...pkg.related(part, "table").map((name) => readTable(source, name)),
    ...pkg.related(part, "drawing").flatMap((name) => readDrawings(source, name)),
  ];
}

export function rangeOf(areas: Area[]): string {
  const sorted = areas.toSorted((a, b) => a.columns[0] - b.columns[0] || a.rows[0] - b.rows[0]);
  return sorted.map(areaName).join(" ");
}

/** The cell that a rule's formulas are written for. */
export function cornerOf(areas: Area[]): [row: number, column: number] {
  const least = (lines: number[]) => lines.reduce((a, b) => Math.min(a, b), lines[0] ?? 0);
  return [least(areas.map(({ rows }) => rows[0])), least(areas.map(({ columns }) => columns[0]))];
}

function readSettings({ root, part, styles }: ItemSource): Item[] {
  return Object.entries(SETTINGS).map(([key, path]) => {
    const element = root.child(...path);
    const facts = factsOf(element, styles, NO_SETTING);
    if (key === "default sizes" && !facts.customHeight) facts.defaultRowHeight = undefined;
    const breaks = element?.childrenNamed("brk") ?? [];
    const slots = breaks.map((found) => breakSlot(part, found, key === "row breaks" ? "rows" : "columns"));
    const view = path[0] === "sheetViews" ? root.child("sheetViews", "sheetView") : undefined;
    return { kind: "setting", key, range: "", ...withSlots(slots), facts, element, part, view };
  });
}

/** A page break stands for the line after it. */
function breakSlot(part: string, element: XmlElement, direction: Direction): Slot {
  const line = Number(element.attributes.id ?? 0);
  const name = direction === "rows" ? line + 1 : columnName(line);
  const write = (formula: string) => [
    settingAttributes(element, { id: String(areasIn(formula)[0]?.[direction][0] ?? line) }),
  ];
  return { part, formula: `${name}:${name}`, write };
}

/** One for each area, since programs join, split and repeat the ranges of a validation. */
function readValidations({ root, part, styles }: ItemSource): Item[] {
  const extended = root.child("extLst")?.descendants("x14:dataValidation") ?? [];
  const elements = [...(root.child("dataValidations")?.children ?? []), ...extended.map(plainValidation)];
  const all = elements.flatMap((element) => {
    const { sqref = "", type = "none", operator = "between" } = element.attributes;
    const compares = !["list", "custom", "none"].includes(type);
    const count = type === "none" ? 0 : compares && /between/i.test(operator) ? 2 : 1;
    const formulaElements = element.children.filter(({ name }) => name.startsWith("formula")).slice(0, count);
    const slots = formulaElements.map((formula) => slotIn(part, formula));
    const facts = { ...factsOf(element, styles, NO_RULE), type, ...(!compares && { operator: undefined }) };
    const areas = areasIn(sqref);
    const [row, column] = cornerOf(areas);
    const formulasAt = ({ rows, columns }: Area) =>
      formulaElements.map(({ text }) => copied(text, rows[0] - row, columns[0] - column));
    const rule = JSON.stringify([Object.entries(facts).sort(), formulasAt(cellArea(0, 0))]);
    return areas.map((area) => {
      const [range, formulas] = [areaName(area), formulasAt(area)];
      const item: Item = {
        kind: "validation",
        range,
        formulas,
        facts,
        element,
        part,
        slots,
        isExtension: !element.parent,
      };
      return { area, rule, item };
    });
  });
  return [...groupBy(all, ({ rule }) => rule).values()].flatMap((alike) => {
    const kept: typeof alike = [];
    const sizeOf = ({ rows, columns }: Area) => (rows[1] - rows[0] + 1) * (columns[1] - columns[0] + 1);
    for (const next of alike.toSorted((a, b) => sizeOf(b.area) - sizeOf(a.area)))
      if (!kept.slice(0, 100).some(({ area }) => contains(area, next.area))) kept.push(next);
    return kept.map(({ item }) => item);
  });
}

/** Excel keeps a validation that refers to another sheet in an extension, and also reads it in the plain form. */
function plainValidation(element: XmlElement): XmlElement {
  const formulas = element.children
    .filter(({ name }) => name.startsWith("x14:formula"))
    .map(({ name, children }) => writeElement(name.slice("x14:".length), {}, children[0]?.content));
  const attributes = { ...element.attributes, "xr:uid": undefined, sqref: element.child("xm:sqref")?.text };
  return parseXml(writeElement("dataValidation", attributes, formulas.join("")));
}

function readConditionalFormats({ root, part, styles }: ItemSource): Item[] {
  const rules = root.childrenNamed("conditionalFormatting").flatMap((group) => group.childrenNamed("cfRule"));
  const counts = new Map<string, number>();
  return rules
    .sort((a, b) => Number(a.attributes.priority) - Number(b.attributes.priority))
    .map((element) => {
      const range = rangeOf(areasIn(element.parent?.attributes.sqref ?? ""));
      const facts = factsOf(element, styles, NO_RULE);
      if (facts.type !== "aboveAverage") facts.aboveAverage = undefined;
      if (facts.type !== "cellIs") facts.operator = undefined;
      const earlier = counts.get(range) ?? 0;
      counts.set(range, earlier + 1);
      if (earlier > 0) facts.position = String(earlier + 1);
      const slots = element.childrenNamed("formula").map((formula) => slotIn(part, formula));
      return { kind: "conditional format", range, ...withSlots(slots), facts, element, part };
    });
}

function readComments({ pkg, styles }: ItemSource, part: string): Item[] {
  return (pkg.xml(part).child("commentList")?.children ?? []).map((element) => {
    const text = element.child("text");
    const facts = { text: text && storedText(text, styles).text };
    const fingerprint = text && canonical(text);
    return {
      kind: "comment",
      range: element.attributes.ref ?? "",
      formulas: [],
      facts,
      fingerprint,
      element,
      part,
    };
  });
}

/** The names of its columns are those in its header cells, and merge with them. */
function readTable({ pkg, styles }: ItemSource, part: string): Item {
  const element = pkg.xml(part);
  const { displayName = "", ref = "" } = element.attributes;
  const facts = factsOf(
    element,
    styles,
    /^(id|ref|sortState|tableColumns|totalsRowShown|extLst|\w+DxfId|\w+CellStyle)$/,
  );
  facts.name = displayName;
  facts.displayName = undefined;
  for (const { attributes, children } of element.child("tableColumns")?.children ?? []) {
    const formula = children.find(({ name }) => name === "calculatedColumnFormula")?.text;
    const calculates = formula && markOf({ type: "formula", text: formula });
    const summary = [attributes.totalsRowFunction, calculates].filter(Boolean).join(" ");
    if (summary) facts[`column ${attributes.name}`] = summary;
  }
  return { kind: "table", key: displayName.toLowerCase(), range: ref, formulas: [], facts, element, part };
}

export function readName(element: XmlElement, part: string): Item {
  const { name = "", hidden, comment } = element.attributes;
  const facts = { hidden: isOn(hidden) ? "1" : undefined, comment: comment || undefined };
  const slots = [slotIn(part, element)];
  // exceljs drops the `$` before the rows of a print area.
  const formula =
    name === "_xlnm.Print_Area" ? element.text.replace(/(\$[A-Z]+)(\d)/g, "$1$$$2") : element.text;
  return {
    kind: "name",
    key: name.toLowerCase(),
    range: "",
    formulas: [formula],
    slots,
    facts,
    element,
    part,
  };
}

import { isDeclaration } from "../namespaces.ts";
import type { Package } from "../package.ts";
import { escapeText, replacing, type Splice, settingAttributes, withContent } from "../write-xml.ts";
import type { XmlElement } from "../xml.ts";
import { cellName, type Direction, type Position } from "./address.ts";
import { plainValue, type Styles } from "./read/formats.ts";
import type { Looks } from "./read/looks.ts";

export type ItemKind =
  | "name"
  | "setting"
  | "filter"
  | "merged cells"
  | "validation"
  | "conditional format"
  | "link"
  | "comment"
  | "table"
  | "chart"
  | "picture"
  | "shape"
  | "pivot table"
  /** Whatever else a workbook holds, such as macros and sparklines. */
  | "extra";

/** What an item says besides its range and formulas, the same whichever program saved it. */
export type Facts = Record<string, string | undefined>;

/** A corner of a drawing: the row and column under it, and how far into each it lies. */
export type Marker = Record<Direction, { line: number; offset: number }>;

/** Where a drawing is. Without `to`, it keeps its size whatever the cells under it do. */
export interface Anchor {
  from: Marker;
  to?: Marker;
  size?: Position;
}

/** Anything in a workbook that is no cell, and that merges on its own. */
export interface Item {
  kind: ItemKind;
  /** Its identity among those of its kind, where it has one. */
  key?: string;
  /** The cells that it hangs on, such as `A1:B2 D4`, or the cell under a drawing's corner. Empty without any. */
  range: string;
  formulas: string[];
  facts: Facts;
  /** All of it but its references, where `facts` is only a summary. It compares only between saves of one program. */
  fingerprint?: string;
  /** Undefined for a setting that is not written. */
  element?: XmlElement;
  /** The part that `element` is in. */
  part: string;
  /** Where each of `formulas` is written. */
  slots?: Slot[];
  anchor?: Anchor;
  looks?: Looks;
  /** For a setting that is part of the sheet's view. */
  view?: XmlElement;
  chartPart?: string;
  /** What a chart without a title shows as one. */
  impliedTitle?: string;
  /** It is stored in a way that only newer versions of Excel brought in, and that libraries drop. */
  isExtension?: boolean;
}

/** What items are read from: a sheet's XML without its rows, or the workbook's own. */
export interface ItemSource {
  pkg: Package;
  part: string;
  root: XmlElement;
  styles: Styles;
}

/** A place in a part that holds a formula or a range. */
export interface Slot {
  part: string;
  formula: string;
  write(formula: string): Splice[];
}

/** The text of an element, or one of its attributes. */
export function slotIn(part: string, element: XmlElement, attribute?: string): Slot {
  return {
    part,
    formula: attribute ? (element.attributes[attribute] ?? "") : element.text,
    write: (formula) => [
      attribute
        ? settingAttributes(element, { [attribute]: formula })
        : replacing(element, withContent(element, escapeText(formula))),
    ],
  };
}

export function withSlots(slots: Slot[]): Pick<Item, "slots" | "formulas"> {
  return { slots, formulas: slots.map(({ formula }) => formula) };
}

/** It cannot be copied into another version's package. */
export function isBound({ kind }: Item): boolean {
  return kind === "pivot table" || kind === "extra";
}

export function isDrawing({ kind }: Item): boolean {
  return kind === "chart" || kind === "picture" || kind === "shape";
}

/** Its formulas are written for the first cell of its range, and are copied to the others. */
export function isRule({ kind }: Item): boolean {
  return kind === "validation" || kind === "conditional format";
}

const ON_BY_DEFAULT = `aboveAverage showValue gte showGridLines showRowColHeaders showZeros showOutlineSymbols
  defaultGridColor summaryBelow summaryRight autoPageBreaks gridLinesSet fitToWidth fitToHeight copies headerRowCount
  formatCells formatColumns formatRows insertColumns insertRows insertHyperlinks deleteColumns deleteRows sort
  autoFilter pivotTables scaleWithDoc alignWithMargins usePrinterDefaults showButton firstPageNumber`;
/** Any other attribute is off or empty by default. */
const DEFAULTS: Record<string, string> = {
  ...Object.fromEntries(ON_BY_DEFAULT.split(/\s+/).map((name) => [name, "1"])),
  errorStyle: "stop",
  operator: "between",
  imeMode: "noControl",
  minLength: "10",
  maxLength: "90",
  scale: "100",
  pageOrder: "downThenOver",
  orientation: "portrait",
  cellComments: "none",
  errors: "displayed",
  baseColWidth: "8",
  iconSet: "3TrafficLights1",
  view: "normal",
  zoomScale: "100",
};

/** Lists all that an element and those below it say, but for defaults and the names in `ignored`. */
export function factsOf(element: XmlElement | undefined, styles: Styles, ignored: RegExp): Facts {
  const facts: Facts = {};
  const visit = (current: XmlElement, path: string) => {
    if (/color$/i.test(current.name)) {
      facts[`${path}color`] = styles.palette.resolve(current);
      return;
    }
    for (const [name, written = ""] of Object.entries(current.attributes)) {
      if (ignored.test(name) || isDeclaration(name) || name.includes(":")) continue;
      const value = /dxfId$/i.test(name) ? styles.difference(written) : plainValue(written);
      if (value !== "" && value !== (DEFAULTS[name] ?? "0"))
        facts[path + name.replace("dxfId", "format")] = value;
    }
    if (current.children.length === 0 && current.text) facts[`${path}text`] = current.text;
    const counts = new Map<string, number>();
    for (const child of current.children) {
      const count = (counts.get(child.name) ?? 0) + 1;
      counts.set(child.name, count);
      if (!ignored.test(child.name)) visit(child, `${path}${child.name}${count > 1 ? count : ""} `);
    }
  };
  if (element) visit(element, "");
  return facts;
}

/** What a reader is shown. `paths` are those of a drawing's looks that matter. */
export function describeItem({ range, formulas, facts, anchor, looks }: Item, paths: string[] = []): string {
  const stated = Object.entries(facts).filter(([, value]) => value !== undefined);
  const details = stated.map(([name, value]) => (name === "text" ? value : `${name} ${value}`));
  const end = anchor?.to && `to ${cellName(anchor.to.rows.line, anchor.to.columns.line)}`;
  const size = anchor?.size && `width ${anchor.size.columns}, height ${anchor.size.rows}`;
  const settings = paths.map(
    (path) => `${path.replace(/^(\/chart)?(\/plotArea)?\/?/, "")} ${looks?.get(path) ?? "not set"}`,
  );
  return [range, end ?? size, ...formulas.map((formula) => `=${formula}`), ...details, ...settings]
    .filter(Boolean)
    .join(", ");
}

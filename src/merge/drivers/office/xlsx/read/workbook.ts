import { isOn } from "../../drawing/look.ts";
import { damaged, MAX_ELEMENTS } from "../../limits.ts";
import type { Package } from "../../package.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { type Area, LAST_LINE } from "../address.ts";
import type { Grid, LineStyle } from "../cell.ts";
import { areasIn } from "../formula.ts";
import type { Item } from "../item.ts";
import { type CellContext, lineStyle, RowReader, readSharedStrings } from "./cells.ts";
import { readWorkbookExtras } from "./extras.ts";
import { Styles } from "./formats.ts";
import { readItems, readName } from "./items.ts";

export interface Sheet extends Grid {
  name: string;
  /** `visible`, `hidden` or `veryHidden`. */
  state: string;
  /** Its entry in the workbook's list. */
  entry: XmlElement;
  part: string;
  /** Its XML, with an empty `sheetData`. */
  root: XmlElement;
  /** With the names that hold in this sheet alone. */
  items: Item[];
  mergedCells: Area[];
}

/** By how much of a workbook they keep as they save it. */
export const PROGRAMS = ["Excel", "openpyxl", "LibreOffice", "unknown", "exceljs"] as const;
export type Program = (typeof PROGRAMS)[number];

export interface Workbook {
  pkg: Package;
  root: XmlElement;
  sheets: Sheet[];
  /** Those that belong to no sheet. */
  items: Item[];
  styles: Styles;
  /** Who saved it. */
  program: Program;
  /** Equal for two saves by one version of one program. */
  build: string;
  /** The serial number of 1 January 1970. */
  epoch: number;
}

/** Some programs repeat the range of a sheet's filter under this name. */
export const FILTER_NAME = "_xlnm._FilterDatabase";
/** XlsxWriter and exceljs call themselves Excel, each with a build and a calculation engine that never change. */
const [XLSXWRITER, EXCELJS] = ["4505 124519", "9303 171027"];

export function readWorkbook(pkg: Package): Workbook {
  const root = pkg.xml(pkg.main);
  const styles = new Styles(pkg);
  const strings = pkg
    .related(pkg.main, "sharedStrings")
    .flatMap((part) => readSharedStrings(pkg.text(part), styles));
  const epoch = isOn(root.child("workbookPr")?.attributes.date1904) ? 24_107 : 25_569;
  const context = { styles, strings, epoch, cellCount: 0, copiedCharacters: 0, elements: MAX_ELEMENTS };
  const entries = root.child("sheets")?.children ?? [];
  const parts = entries.map(({ attributes }) => pkg.relationship(pkg.main, attributes["r:id"])?.target);
  if (parts.includes(undefined) || new Set(parts).size < parts.length)
    throw damaged("it lacks one of its sheets");
  const sheets = entries.map((entry, at) => readSheet(pkg, entry, parts[at] as string, context));
  if (new Set(sheets.map(({ name }) => name.toLowerCase())).size < sheets.length)
    throw damaged("two of its sheets have one name");
  const items = readWorkbookExtras({ pkg, part: pkg.main, root, styles });
  for (const element of root.child("definedNames")?.children ?? []) {
    const { name, localSheetId } = element.attributes;
    if (name !== FILTER_NAME)
      (sheets[Number(localSheetId)]?.items ?? items).push(readName(element, pkg.main));
  }
  return { pkg, root, sheets, items, styles, epoch, ...programOf(pkg, root) };
}

function readSheet(pkg: Package, entry: XmlElement, part: string, context: CellContext): Sheet {
  const { name = "", state = "visible" } = entry.attributes;
  const xml = pkg.text(part);
  const open = /<sheetData\s*>/.exec(xml);
  const [start, end] = open ? [open.index + open[0].length, xml.lastIndexOf("</sheetData")] : [0, 0];
  if (end < start) throw damaged(`the sheet ${JSON.stringify(name)} is cut short`);
  const root = parseXml(xml.slice(0, start) + xml.slice(end), context);
  const { styles } = context;
  return {
    name,
    state,
    entry,
    part,
    root,
    rows: new RowReader(xml.slice(start, end), context).read(),
    columns: readColumns(root, styles),
    defaultFormat: styles.format(0),
    items: readItems({ pkg, part, root, styles }),
    mergedCells: (root.child("mergeCells")?.children ?? []).flatMap(({ attributes }) =>
      areasIn(attributes.ref ?? ""),
    ),
  };
}

function readColumns(root: XmlElement, styles: Styles): (LineStyle | undefined)[] {
  const columns: (LineStyle | undefined)[] = [];
  let room = 4 * LAST_LINE.columns;
  const usualWidth = Number(root.child("sheetFormatPr")?.attributes.defaultColWidth ?? 9.14);
  for (const { attributes } of root.childrenNamed("cols").flatMap(({ children }) => children)) {
    const { min, max, width, style: index = "0" } = attributes;
    const isSized = Number(width) > 0 && Math.abs(Number(width) - usualWidth) > 0.02;
    const style = lineStyle(attributes, width, isSized);
    if (index !== "0") style.format = styles.format(Number(index));
    const end = Math.min(Number(max), LAST_LINE.columns + 1);
    room -= Math.max(end - Number(min), 0);
    if (room < 0) throw damaged("a sheet's columns overlap");
    for (let column = Math.max(Number(min) - 1, 0); column < end; column++) columns[column] = style;
  }
  return columns;
}

function programOf(pkg: Package, root: XmlElement): Pick<Workbook, "program" | "build"> {
  const [properties] = pkg.related("", "extended-properties");
  const application = (properties && pkg.xml(properties).child("Application")?.text) ?? "";
  const version = root.child("fileVersion")?.attributes;
  if (version?.appName === "Calc") return { program: "LibreOffice", build: application };
  if (!version && /openpyxl|^Microsoft Excel$/i.test(application))
    return { program: "openpyxl", build: application };
  const build = `${version?.rupBuild} ${root.child("calcPr")?.attributes.calcId}`;
  if (build === EXCELJS) return { program: "exceljs", build };
  if (version?.appName === "xl" && build !== XLSXWRITER) return { program: "Excel", build: "Excel" };
  return { program: "unknown", build: `${application} ${build}` };
}

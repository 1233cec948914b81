import { groupBy } from "../../../../../collections/group-by.ts";
import { SIDES } from "../../../../sides.ts";
import { declareNamespaces } from "../../namespaces.ts";
import { dropUnusedRelationships } from "../../package-rules.ts";
import { replacing, splice, withContent, writeElement } from "../../write-xml.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { DIRECTIONS } from "../address.ts";
import type { ItemKind } from "../item.ts";
import type { MergedSheet, PlannedItem } from "../merge/workbook.ts";
import { SETTINGS } from "../read/items.ts";
import type { Sheet } from "../read/workbook.ts";
import { dimensionOf } from "./cells.ts";
import { writeComments } from "./comments.ts";
import { writeDrawings } from "./drawings.ts";
import { withChild, writePart } from "./parts.ts";
import { filterSplices, writeTables } from "./tables.ts";
import { type Target, withAttributes } from "./target.ts";

/** The schema's order of a sheet's children, and before it that of the children of the first two. */
const ORDER =
  `tabColor outlinePr pageSetUpPr pane selection pivotSelection sheetPr dimension sheetViews sheetFormatPr cols
  sheetData sheetCalcPr sheetProtection protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews
  mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter
  rowBreaks colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF
  picture oleObjects controls mc:AlternateContent webPublishItems tableParts extLst`.split(/\s+/);
const VIEWS = '<sheetViews><sheetView workbookViewId="0"/></sheetViews>';

/** Writes one sheet with all that hangs on it. A sheet that the carrier lacks starts empty. */
export class SheetWriter {
  readonly part: string;
  readonly #target: Target;
  readonly #sheet: MergedSheet;
  readonly #own: Sheet | undefined;
  #xml: string;

  constructor(target: Target, sheet: MergedSheet) {
    const { pkg, carrier, comparison } = target;
    const { versions } = sheet.match;
    this.#target = target;
    this.#sheet = sheet;
    this.#own = versions[carrier];
    if (this.#own) {
      this.part = this.#own.part;
      this.#xml = splice(this.#own.root.document, target.updateBound(sheet.items, this.part));
      return;
    }
    const side = SIDES.findLast((each) => versions[each]) ?? "base";
    const { part, root } = versions[side] as Sheet;
    this.part = pkg.freshName(part);
    this.#xml = writePart(root.name, VIEWS + (root.child("sheetData") ? "<sheetData/>" : ""));
    pkg.set(this.part, this.#xml, comparison.books[side].pkg.contentType(part));
  }

  write(isSelected: boolean): void {
    const [target, sheet, part] = [this.#target, this.#sheet, this.part];
    this.#writeSettings(isSelected);
    this.#writeLists();
    this.#set("drawing", writeDrawings(target, sheet, part));
    if (this.#hasChanged("comment"))
      this.#set("legacyDrawing", writeComments(target, sheet, part, parseXml(this.#xml)));
    if (this.#own?.items.some(({ kind }) => kind === "table") || this.#items("table").length > 0)
      this.#set("tableParts", writeTables(target, sheet, part));
    const hasMoved = DIRECTIONS.some(
      (direction) => !sheet.match[direction].toMerged[target.carrier].isIdentity,
    );
    // It only records the last sort.
    if (hasMoved) this.#set("sortState", "");
    const root = parseXml(this.#xml);
    if (root.child("sheetData")) {
      const format = root.child("sheetFormatPr");
      this.#set("dimension", writeElement("dimension", { ref: dimensionOf(sheet) }));
      this.#set("cols", target.cells.columns(sheet, format?.attributes.defaultColWidth));
      this.#writeLevels(format);
    }
    const sources = SIDES.flatMap((side) => sheet.match.versions[side]?.root.document ?? []);
    target.pkg.set(part, declareNamespaces(this.#xml, ...sources));
    const before = target.comparison.books[target.carrier].pkg;
    if (this.#own?.root.document.includes("r:id")) dropUnusedRelationships(target.pkg, part, before);
    const { document, children } = parseXml(target.pkg.text(part));
    const data = children.filter(({ name }) => name === "sheetData");
    target.pkg.set(
      part,
      splice(
        document,
        data.map((element) => replacing(element, withContent(element, target.cells.rows(sheet)))),
      ),
    );
  }

  #set(path: string | string[], child: string): void {
    this.#xml = withChild(this.#xml, [path].flat(), child, ORDER);
  }

  #items(kind: ItemKind): PlannedItem[] {
    return this.#sheet.items.filter(({ item }) => item.kind === kind);
  }

  #hasChanged(kind: ItemKind): boolean {
    return !this.#target.hasAlready(this.#sheet.items, this.#own?.items ?? [], kind);
  }

  #writeSettings(isSelected: boolean): void {
    const target = this.#target;
    for (const planned of this.#items("setting")) {
      const { key = "", element, formulas } = planned.item;
      const path = SETTINGS[key] as string[];
      if (planned.side === target.carrier && formulas.length === 0) continue;
      const xml = element ? target.xmlOf(planned, this.part) : "";
      const current = parseXml(this.#xml).child(...path);
      if (key === "view") {
        if (element)
          this.#set(
            path,
            withContent(parseXml(withAttributes(xml, { workbookViewId: "0" })), current?.content ?? ""),
          );
        continue;
      }
      this.#set(path, xml);
      if (key === "frozen panes") this.#set(["sheetViews", "sheetView", "selection"], "");
    }
    // With two sheets selected, whatever is typed goes into both.
    const view = parseXml(this.#xml).child("sheetViews", "sheetView");
    if (view)
      this.#xml = splice(this.#xml, [
        replacing(view, withAttributes(view.source, { tabSelected: isSelected ? "1" : undefined })),
      ]);
  }

  #writeLists(): void {
    const target = this.#target;
    const xmlOf = (planned: PlannedItem, attributes: Record<string, string | undefined>) =>
      target.xmlOf(planned, this.part, { "xr:uid": undefined, ...attributes });
    const writeList = (kind: ItemKind, name: string, write: (planned: PlannedItem) => string) => {
      if (!this.#hasChanged(kind)) return;
      const entries = this.#items(kind).map(write);
      const count = kind === "link" ? undefined : String(entries.length);
      this.#set(name, entries.length > 0 ? writeElement(name, { count }, entries.join("")) : "");
    };
    writeList("merged cells", "mergeCells", (planned) => xmlOf(planned, { ref: planned.range }));
    writeList("validation", "dataValidations", (planned) => xmlOf(planned, { sqref: planned.range }));
    writeList("link", "hyperlinks", (planned) => {
      const [location] = planned.formulas;
      if (location === undefined) return xmlOf(planned, { ref: planned.range });
      return xmlOf(planned, { ref: planned.range, location, "r:id": undefined });
    });
    if (this.#hasChanged("validation")) this.#dropExtension("x14:dataValidations");
    const [filter] = this.#items("filter");
    const splices = filter ? filterSplices(this.#sheet, filter, filter.item.element as XmlElement) : [];
    this.#set("autoFilter", filter ? target.xmlOf(filter, this.part, { ref: filter.range }, splices) : "");
    if (!this.#hasChanged("conditional format")) return;
    const priorityOf = ({ item }: PlannedItem) => Number(item.element?.attributes.priority);
    const rules = this.#items("conditional format").sort((a, b) => priorityOf(a) - priorityOf(b));
    const written = rules.map((rule, at) => ({
      range: rule.range,
      xml: xmlOf(rule, { priority: String(at + 1) }),
    }));
    const groups = [...groupBy(written, ({ range }) => range)].map(([sqref, group]) =>
      writeElement("conditionalFormatting", { sqref }, group.map(({ xml }) => xml).join("")),
    );
    this.#set("conditionalFormatting", groups.join(""));
  }

  #dropExtension(name: string): void {
    const extensions = parseXml(this.#xml).child("extLst")?.children ?? [];
    const kept = extensions.filter((extension) => !extension.child(name)).map(({ source }) => source);
    if (kept.length < extensions.length)
      this.#set("extLst", kept.length > 0 ? writeElement("extLst", {}, kept.join("")) : "");
  }

  /** Excel shows the buttons of an outline only as deep as the sheet says that it goes. */
  #writeLevels(format: XmlElement | undefined): void {
    const { rows, columns } = this.#sheet;
    const row = rows.reduce((deepest, found) => Math.max(deepest, found?.style?.level ?? 0), 0);
    const column = columns.reduce((deepest, style) => Math.max(deepest, style?.level ?? 0), 0);
    const levels = { outlineLevelRow: String(row), outlineLevelCol: String(column) };
    if (row + column > 0)
      this.#set(
        "sheetFormatPr",
        withAttributes(format?.source ?? '<sheetFormatPr defaultRowHeight="15"/>', levels),
      );
  }
}

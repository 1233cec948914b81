import type { Content } from "../cell.ts";
import { type Item, isDrawing } from "../item.ts";
import { isSameButForRounding } from "../read/colors.ts";
import { THEME } from "../read/extras.ts";
import type { Program, Workbook } from "../read/workbook.ts";
import { changedLooks } from "./looks.ts";

// What programs change when they merely save a workbook. None of it is an edit.

/** Each matches a fact's name, its old value and its new one, as in `scale: 90 > 100`. */
const SAVING: Partial<Record<Program, RegExp[]>> = {
  LibreOffice: [
    /^paperSize: {2}> [19]$/,
    /^(header|footer): .* > 0\.51\d$/,
    /^(left|right|top|bottom): {2}> 0\.(7|75|748|984)$/,
    /^defaultColWidth: {2}> /,
    /^(tableStyleInfo|column) .* > $/,
  ],
  exceljs: [
    /^(tableStyleInfo|column|autoFilter|headerRowCount|totalsRow|defaultRowHeight|customHeight)/,
    /^text: .* > $/,
    /^format: (.*) \w+ #\w+ > \1$/,
  ],
};
/** Sizes that programs round. */
const MEASURES = /^(defaultColWidth|defaultRowHeight|left|right|top|bottom|header|footer)$/;

/** The facts that a writer changed. `program` saved `after`. */
export function changedFacts(before: Item, after: Item, program?: Program): string[] {
  const patterns = (program && SAVING[program]) ?? [];
  return Object.keys({ ...before.facts, ...after.facts }).filter((name) => {
    const [old = "", fresh = ""] = [before.facts[name], after.facts[name]];
    if (
      isSameButForRounding(old, fresh) ||
      patterns.some((saving) => saving.test(`${name}: ${old} > ${fresh}`))
    )
      return false;
    if (name === "title" && !old) return program !== "LibreOffice" || fresh !== after.impliedTitle;
    if (!MEASURES.test(name)) return true;
    return Math.abs(Number(old) - Number(fresh)) > 0.02 * Number(old);
  });
}

/** How one version of a workbook came from another. */
export interface Save {
  from: Workbook;
  to: Workbook;
  /** Undefined for an undo, where `to` is the version that was then saved as `from`. */
  program: Program | undefined;
}

/** Whether a writer edited more of an item than its range and formulas. */
export function hasOtherBody(before: Item, after: Item, save: Save): boolean {
  const { from, program } = save;
  if (before.kind === "setting" && program === "exceljs" && before.formulas.length > 0) return false;
  if (program === "LibreOffice" && hasLostView(before, after)) return false;
  if (before.formulas.length !== after.formulas.length) return true;
  const reverse = program ? undefined : changedFacts(after, before, from.program);
  if (changedFacts(before, after, program).some((name) => reverse?.includes(name) ?? true)) return true;
  // Only Excel writes an item the same each time. Nothing tells a rewritten pivot table from an edited one.
  const isLiteral =
    (from.program === "Excel" && program === "Excel") ||
    (before.kind === "pivot table" && isInteractive(program));
  if (isLiteral && before.fingerprint !== after.fingerprint) return true;
  return editedLooks(before, after, save).length > 0;
}

/** The paths at which a writer changed a drawing's looks. */
export function editedLooks(before: Item, after: Item, { from, to, program }: Save): string[] {
  if (!before.looks || !after.looks) return [];
  return program
    ? changedLooks(before.looks, after.looks, program, from)
    : changedLooks(after.looks, before.looks, from.program, to);
}

/** Converting without a window, LibreOffice may put a blank view, known by this zoom, in place of the file's own. */
function hasLostView(before: Item, after: Item): boolean {
  const isBlank = ({ view }: Item) => view?.attributes.zoomScalePageLayoutView === "60";
  return isBlank(after) && !isBlank(before) && Object.keys(after.facts).length === 0;
}

/** openpyxl drops the formats within a text, unless it is asked to keep them. */
export function hasLostRuns(before: Content, after: Content, program: Program | undefined): boolean {
  return program === "openpyxl" && before.text === after.text && !after.stored?.runs;
}

/** A person works in these, so their version of a drawing may hold edits that its facts do not tell. */
export function isInteractive(program: Program | undefined): boolean {
  return program === "Excel" || program === "LibreOffice";
}

/** Why a writer's version lacks an item of the base: it was deleted, its program cannot keep it, or either may be so. */
export function absenceOf(item: Item, { from, to, program }: Save): "deleted" | "lost" | "unclear" {
  const { kind, isExtension } = item;
  if (item.key === THEME) return "lost";
  if (program === undefined || program === "Excel") return "deleted";
  if (program === "exceljs") return isLostByExceljs(item) ? "lost" : "deleted";
  if (program === "openpyxl" && (isExtension || kind === "shape")) return "lost";
  if (program === "LibreOffice") return kind === "extra" && to.build !== from.build ? "lost" : "deleted";
  // Without Pillow, openpyxl drops every picture.
  const isFragile =
    program === "openpyxl"
      ? kind === "picture"
      : to.build !== from.build && (isExtension || isDrawing(item) || kind === "pivot table");
  return isFragile && !to.sheets.some(({ items }) => items.some((other) => other.kind === kind))
    ? "unclear"
    : "deleted";
}

function isLostByExceljs({ kind, isExtension, formulas: [formula], facts, element }: Item): boolean {
  if (kind === "link") return formula !== undefined;
  if (kind === "name")
    return element?.attributes.localSheetId !== undefined || !/![$A-Z\d:]+$/.test(formula ?? "");
  if (kind === "conditional format")
    return /^(duplicateValues|uniqueValues|notContainsText|beginsWith|endsWith)$/.test(facts.type ?? "");
  return isExtension || kind === "chart" || kind === "shape" || kind === "pivot table";
}

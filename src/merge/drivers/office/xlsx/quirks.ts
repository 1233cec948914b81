import type { Content } from "./cell.ts";
import { hasOtherSettings } from "./chart-settings.ts";
import { type Item, isDrawing } from "./item.ts";
import { isSameButForRounding } from "./read/colors.ts";
import { THEME } from "./read/extras.ts";
import type { Program, Workbook } from "./read/workbook.ts";

// What programs change when they merely save a workbook. None of it is an edit.

/** Each matches a fact's name, its old value and its new one, as in `scale: 90 > 100`. */
const SAVING: Partial<Record<Program, RegExp[]>> = {
  LibreOffice: [
    /^paperSize: {2}> [19]$/,
    /^(header|footer): .* > 0\.51\d$/,
    /^(left|right|top|bottom): {2}> 0\.(7|75|748|984)$/,
    /^(defaultColWidth|series \d+ color): {2}> /,
    /^(tableStyleInfo|column) .* > $/,
  ],
  exceljs: [
    /^(tableStyleInfo|column|autoFilter|headerRowCount|totalsRow|defaultRowHeight|customHeight)/,
    /^text: .* > $/,
    /^format: (.*) \w+ #\w+ > \1$/,
  ],
};
/** Sizes that programs round, and that only some ways of placing a drawing state. */
const MEASURES = /^(width|height|defaultColWidth|defaultRowHeight|left|right|top|bottom|header|footer)$/;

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
    if (isDrawing(before) && !(Number(old) && Number(fresh))) return false;
    return Math.abs(Number(old) - Number(fresh)) > 0.02 * Number(old);
  });
}

/** What openpyxl adds to any chart. Otherwise it only leaves things out. */
const CHART_DEFAULTS =
  /(gapWidth 150|TickMark none|dispBlanksAs gap|prstDash solid|axPos \w|lblOffset 100|symbol none|a:t None)$/;

/** Whether a writer edited more of an item than its range and formulas. `program` is undefined where nothing was saved. */
export function hasOtherBody(
  before: Item,
  after: Item,
  program: Program | undefined,
  earlier: Program,
): boolean {
  if (before.kind === "setting" && program === "exceljs" && before.formulas.length > 0) return false;
  if (program === "LibreOffice" && hasLostView(before, after)) return false;
  if (before.formulas.length !== after.formulas.length) return true;
  // An undo goes back to the version that was then saved.
  const reverse = program ? undefined : changedFacts(after, before, earlier);
  if (changedFacts(before, after, program).some((name) => reverse?.includes(name) ?? true)) return true;
  // Only Excel writes a drawing the same each time.
  if (earlier === "Excel" && program === "Excel") return before.fingerprint !== after.fingerprint;
  if (program !== "openpyxl" && hasOtherLooks(before, after, earlier, program)) return true;
  const isNew = (detail: string) => !before.details?.has(detail) && !CHART_DEFAULTS.test(detail);
  return program === "openpyxl" && [...(after.details ?? [])].some(isNew);
}

/** Whether two versions of a chart differ in something finer than their facts. */
export function hasOtherLooks(a: Item, b: Item, ...programs: (Program | undefined)[]): boolean {
  const areBothLibreOffice = programs.every((program) => program === "LibreOffice");
  return !!a.settings && !!b.settings && hasOtherSettings(a.settings, b.settings, areBothLibreOffice);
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
export function isInteractive({ program }: Workbook): boolean {
  return program === "Excel" || program === "LibreOffice";
}

/** Why a writer's version lacks an item of the base: it was deleted, its program cannot keep it, or either may be so. */
export function absenceOf(
  item: Item,
  program: Program | undefined,
  book: Workbook,
  base: Workbook,
): "deleted" | "lost" | "unclear" {
  const { kind, isExtension } = item;
  if (item.key === THEME) return "lost";
  if (program === undefined || program === "Excel") return "deleted";
  if (program === "exceljs") return isLostByExceljs(item) ? "lost" : "deleted";
  if (program === "openpyxl" && (isExtension || kind === "shape")) return "lost";
  if (program === "LibreOffice") return kind === "extra" && book.build !== base.build ? "lost" : "deleted";
  // Without Pillow, openpyxl drops every picture.
  const isFragile =
    program === "openpyxl"
      ? kind === "picture"
      : book.build !== base.build && (isExtension || isDrawing(item) || kind === "pivot table");
  return isFragile && !book.sheets.some(({ items }) => items.some((other) => other.kind === kind))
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

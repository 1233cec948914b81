import { type CellObject, utils, type WorkBook, type WorkSheet } from "@e965/xlsx";
import { copied } from "../merge/drivers/office/xlsx/formula.ts";

/** What an XLSX file says of its formulas, beyond what SheetJS reads. */
export interface FormulaSource {
  /** The attributes of the workbook's `calcPr`. */
  settings: Record<string, string | undefined>;
  /** Only Excel writes one, so the stored values are its own. */
  hasCalculationChain: boolean;
  sheetXml(sheet: number): string;
  /** Loads the engine, which few workbooks need, and runs `calculate`. */
  calculate(book: WorkBook): Promise<Map<CellObject, CellObject>>;
}

export interface Formulas {
  /** A formula with its value. `write` gives the text of a value. */
  describe(cell: CellObject, write: (value: CellObject) => string): string;
  /** The result of a formula, or else its stored value. Undefined if it has neither. */
  resultOf(cell: CellObject): CellObject | undefined;
  gaps: string[];
}

const SHARED_FORMULA = /<(?:\w+:)?c\s[^<>]*?\br="(\w+)"[^<>]*>\s*<(?:\w+:)?f\s[^<>]*?\bsi="(\d+)"/g;
/** Programs differ in the last digits of a result. */
const TOLERANCE = 1e-9;

/** Checks a workbook's stored values, and calculates those that are missing or stale. */
export async function readFormulas(book: WorkBook, source: FormulaSource): Promise<Formulas> {
  const cells = book.SheetNames.flatMap((name, at) => {
    const sheet = book.Sheets[name];
    const formulas: CellObject[] = (sheet?.["!data"] ?? []).flatMap((row: CellObject[]) =>
      row.filter(({ f }) => f),
    );
    if (sheet && formulas.length > 1) copySharedFormulas(sheet, source.sheetXml(at));
    return formulas;
  });
  const { fullCalcOnLoad = "", calcMode, fullPrecision = "" } = source.settings;
  // A writer that cannot calculate asks for this, and may store a 0 for each formula.
  const hasPlaceholders = /1|true/.test(fullCalcOnLoad);
  const isInDoubt = hasPlaceholders || cells.some(({ t }) => t === "z");
  const needsCheck = isInDoubt || calcMode === "manual" || !source.hasCalculationChain;
  const hasUsualRules = !book.Workbook?.WBProps?.date1904 && !/0|false/.test(fullPrecision);
  let results = new Map<CellObject, CellObject>();
  const gaps: string[] = [];
  try {
    if (cells.length > 0 && needsCheck && hasUsualRules) results = await source.calculate(book);
  } catch {
    gaps.push("The formulas are too many or too long to be calculated.");
  }
  const areStoredSound = !isInDoubt && [...results].every(([stored, result]) => isSameValue(stored, result));
  const hasNoValue = (cell: CellObject) =>
    cell.t === "z" || (hasPlaceholders && (results.has(cell) || !cell.v));
  return {
    gaps,
    resultOf: (cell) => results.get(cell) ?? (hasNoValue(cell) ? undefined : cell),
    describe(cell, write) {
      const result = results.get(cell);
      const formula = cell.f ? `=${cell.f}` : `array ${cell.F}`;
      if (result ? isSameValue(cell, result) : areStoredSound)
        return cell.f ? `${write(cell)} (${formula})` : write(cell);
      const stored = hasNoValue(cell) ? "" : `; stored: ${write(cell)}`;
      return result
        ? `${write({ ...result, z: cell.z })} (${formula}${stored})`
        : `${formula} (not calculated${stored})`;
    },
  };
}

/** SheetJS copies a shared formula to its other cells too, but also shifts what only looks like a cell, as in "Q1". */
function copySharedFormulas(sheet: WorkSheet, xml: string): void {
  const firsts = new Map<string, { r: number; c: number; formula: string }>();
  for (const [, name = "", group = ""] of xml.matchAll(SHARED_FORMULA)) {
    const { r, c } = utils.decode_cell(name);
    const cell: CellObject | undefined = sheet["!data"]?.[r]?.[c];
    const first = firsts.get(group);
    if (cell && first) cell.f = copied(first.formula, r - first.r, c - first.c);
    else if (cell?.f) firsts.set(group, { r, c, formula: cell.f });
  }
}

function isSameValue({ t, v }: CellObject, result: CellObject): boolean {
  if (t !== "n" || result.t !== "n") return t === result.t && v === result.v;
  return Math.abs(Number(v) - Number(result.v)) <= TOLERANCE * Math.max(1, Math.abs(Number(v)));
}

import { type CellObject, utils } from "@e965/xlsx";
import { Model } from "@ironcalc/wasm";
import { cellName, LAST_LINE } from "../merge/drivers/office/xlsx/address.ts";

/** Sheets, rows and columns count from 0. */
export interface Position {
  sheet: number;
  row: number;
  column: number;
}

/** The engine returns only formatted text. This keeps Excel's 15 digits. */
const FULL_PRECISION = "0.00000000000000E+00";
const CHAIN_PART = 50;
const [NUMBER, TEXT, BOOLEAN] = [1, 2, 4];
/** Excel's errors, with SheetJS's codes. Any other is the engine's own, and no result. */
const ERRORS: Record<string, number> = { "#DIV/0!": 0x07, "#VALUE!": 0x0f, "#NUM!": 0x24, "#N/A": 0x2a };

/** What formulas must call a sheet. The engine's first sheet is not the workbook's. */
export function engineSheetName(sheet: number): string {
  return `Sheet${sheet + 2}`;
}

interface Workbook {
  sheetCount: number;
  constants: (Position & { cell: CellObject })[];
  /** Each comes after those that it uses. `depth` is the length of the longest chain of inputs below it. */
  formulas: (Position & { formula: string; depth: number })[];
}

/** The result of each formula. The engine must have been loaded. Throws if it crashes, and it is then unusable. */
export function evaluate(workbook: Workbook): (CellObject | undefined)[] {
  const model = new Model("", "en", "UTC", "en");
  const results = run(model, workbook);
  model.free();
  return results;
}

function run(model: Model, { sheetCount, constants, formulas }: Workbook) {
  const at = ({ sheet, row, column }: Position) => [sheet + 1, row + 1, column + 1] as const;
  model.pauseEvaluation();
  for (let sheet = 0; sheet < sheetCount; sheet++) model.newSheet();
  for (const constant of constants) model.setUserInput(...at(constant), inputOf(constant.cell));
  for (const formula of formulas) model.setUserInput(...at(formula), `=${formula.formula}`);
  // The engine recurses into a formula's inputs, and a long chain overflows its stack. It starts with the first sheet,
  // so that one asks for each chain a part at a time, from its start.
  for (const [index, { sheet, row, column }] of formulas
    .filter(({ depth }) => depth % CHAIN_PART === CHAIN_PART - 1)
    .entries())
    model.setUserInput(0, index + 1, 1, `=${engineSheetName(sheet)}!${cellName(row, column)}`);
  for (const formula of new Map(formulas.map((one) => [`${one.sheet} ${one.column}`, one])).values()) {
    const [sheet, , column] = at(formula);
    model.updateRangeStyle(
      { sheet, row: 1, column, width: 1, height: LAST_LINE.rows + 1 },
      "num_fmt",
      FULL_PRECISION,
    );
  }
  model.evaluate();
  return formulas.map((formula) =>
    resultOf(model.getCellType(...at(formula)), model.getFormattedCellValue(...at(formula))),
  );
}

function inputOf(cell: CellObject): string {
  if (cell.t === "e") return utils.format_cell(cell);
  // The apostrophe keeps a text from being read as a number or a formula.
  return cell.t === "s" ? `'${cell.v}` : String(cell.v);
}

function resultOf(type: number, text: string): CellObject | undefined {
  if (type === NUMBER) return Number.isFinite(Number(text)) ? { t: "n", v: Number(text) } : undefined;
  // The engine puts a number into a text with more digits than Excel's 15.
  if (type === TEXT) return /(\d\.?){16}/.test(text) ? undefined : { t: "s", v: text };
  if (type === BOOLEAN) return { t: "b", v: text === "TRUE" };
  return Object.hasOwn(ERRORS, text) ? { t: "e", v: ERRORS[text] } : undefined;
}

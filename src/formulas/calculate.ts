import type { CellObject, WorkBook } from "@e965/xlsx";
import { getOrInsert } from "../collections/get-or-insert.ts";
import type { Area } from "../merge/drivers/office/xlsx/address.ts";
import { mapReferences } from "../merge/drivers/office/xlsx/formula.ts";
import { engineSheetName, evaluate, type Position } from "./engine.ts";
import { isSupported, respelled } from "./supported.ts";

const MAX_CELLS = 500_000;
/** A cell counts once for each formula that uses it. */
const MAX_CELL_READS = 50_000_000;

/** A name's definition that means the same wherever it is used: a number, or a reference with a sheet and `$` signs. */
const FIXED_DEFINITION = /^(?:[\d.]+|(?:'(?:[^']|'')+'|[^'!()"]+)!(?:\$[A-Z\d]+:?)+)$/;
const WORD = /"(?:[^"]|"")*"|'(?:[^']|'')*'|!?[\p{L}\p{N}_.\\$]+[(!]?/gu;

/** A formula or a range, with the ranges or formulas that it needs. */
interface Step {
  cell?: CellObject;
  position?: Position;
  /** As the engine reads it. Absent for a range, and for a formula that is not supported. */
  formula?: string;
  inputs: Step[];
}

/** The results of all the formulas that can be calculated from constants alone. Throws if they are too many. */
export function calculate(book: WorkBook): Map<CellObject, CellObject> {
  const graph = new DependencyGraph(book);
  const steps = inputsFirst(graph.formulas());
  const runnable = whereInputsHold(steps, ({ cell, formula }) => !cell || formula !== undefined);
  const formulas = runnable.filter(({ cell }) => cell) as Required<Step>[];
  if (formulas.length === 0) return new Map();
  if (formulas.length + graph.constants.size > MAX_CELLS) throw new RangeError("Too many cells.");
  const depths = new Map<Step, number>();
  for (const step of runnable) {
    const below = step.inputs.reduce((most, input) => Math.max(most, depths.get(input) ?? 0), 0);
    depths.set(step, below + (step.cell ? 1 : 0));
  }
  const values = evaluate({
    sheetCount: book.SheetNames.length,
    constants: [...graph.constants].map(([cell, position]) => ({ ...position, cell })),
    formulas: formulas.map((step) => ({
      ...step.position,
      formula: step.formula,
      depth: depths.get(step) ?? 0,
    })),
  });
  const results = new Map(formulas.map(({ cell }, at) => [cell, values[at]]));
  // IFERROR and its like would hide that an input has no result.
  const sound = whereInputsHold(runnable, ({ cell }) => !cell || results.get(cell) !== undefined);
  return new Map(sound.flatMap(({ cell }) => (cell ? [[cell, results.get(cell) as CellObject]] : [])));
}

/** Steps in a circle, and those that need them, are left out. */
function inputsFirst(roots: Step[]): Step[] {
  const waiting = new Map(roots.map((step) => [step, step.inputs.length]));
  const users = new Map<Step, Step[]>();
  for (const step of waiting.keys())
    for (const input of step.inputs) {
      if (!waiting.has(input)) waiting.set(input, input.inputs.length);
      getOrInsert(users, input, () => []).push(step);
    }
  const ordered = [...waiting.keys()].filter(({ inputs }) => inputs.length === 0);
  for (const step of ordered)
    for (const user of users.get(step) ?? []) {
      const left = (waiting.get(user) as number) - 1;
      waiting.set(user, left);
      if (left === 0) ordered.push(user);
    }
  return ordered;
}

/** The steps that pass a test, as do all the steps that they need. */
function whereInputsHold(ordered: Step[], test: (step: Step) => boolean): Step[] {
  const passed = new Set<Step>();
  for (const step of ordered)
    if (test(step) && step.inputs.every((input) => passed.has(input))) passed.add(step);
  return [...passed];
}

class DependencyGraph {
  /** The constants that some formula uses. */
  readonly constants = new Map<CellObject, Position>();
  private readonly sheets: (CellObject[][] | undefined)[];
  private readonly sheetNumbers: Map<string, number>;
  private readonly names: Map<string, string>;
  private readonly steps = new Map<CellObject, Step>();
  private readonly ranges = new Map<string, Step>();
  private readonly lastRow: number;
  private reads = 0;

  constructor({ SheetNames, Sheets, Workbook }: WorkBook) {
    this.sheets = SheetNames.map((name) => Sheets[name]?.["!data"]);
    this.sheetNumbers = new Map(
      SheetNames.flatMap((name, at) => (Sheets[name] ? [[name.toLowerCase(), at]] : [])),
    );
    this.names = new Map(
      Workbook?.Names?.map(({ Sheet = "", Name, Ref }) => [`${Sheet} ${Name}`.toLowerCase(), Ref]),
    );
    this.lastRow = Math.max(...this.sheets.map((rows) => rows?.length ?? 0));
  }

  formulas(): Step[] {
    for (const [sheet, rows] of this.sheets.entries())
      rows?.forEach((cells, row) => {
        cells.forEach((cell, column) => {
          if (cell.f || cell.F) this.steps.set(cell, { cell, position: { sheet, row, column }, inputs: [] });
        });
      });
    const steps = [...this.steps.values()];
    for (const step of steps) this.link(step as Required<Step>);
    return steps;
  }

  private link(step: Required<Step>): void {
    const { cell, position } = step;
    const formula = this.withoutNames(cell.f ?? "", position.sheet);
    // `F` marks the cells of an array formula.
    if (cell.F || !isSupported(formula)) return;
    let hasAllSheets = true;
    const forEngine = mapReferences(formula, (reference) => {
      const { sheets, area, shape } = reference;
      const sheet = sheets[0] === undefined ? position.sheet : this.sheetNumbers.get(sheets[0].toLowerCase());
      if (sheet === undefined || !area) {
        hasAllSheets = false;
        return reference;
      }
      const renamed = { ...reference, area, sheets: [engineSheetName(sheet)] };
      // The engine would read each of a whole column's million cells.
      if (shape === "columns") {
        renamed.shape = "range";
        renamed.area = { ...area, rows: [0, this.lastRow] };
        renamed.fixed = { ...reference.fixed, rows: [true, true] };
      }
      step.inputs.push(this.range(sheet, renamed.area));
      return renamed;
    });
    if (hasAllSheets) step.formula = respelled(forEngine);
  }

  private withoutNames(formula: string, sheet: number): string {
    return formula.replace(WORD, (word) => {
      const name = word.toLowerCase();
      const definition = this.names.get(`${sheet} ${name}`) ?? this.names.get(` ${name}`) ?? "";
      return FIXED_DEFINITION.test(definition) ? definition : word;
    });
  }

  private range(sheet: number, { rows, columns }: Area): Step {
    this.reads += (rows[1] - rows[0] + 1) * (columns[1] - columns[0] + 1);
    if (this.reads > MAX_CELL_READS) throw new RangeError("Too many references.");
    const key = `${sheet} ${rows} ${columns}`;
    const known = this.ranges.get(key);
    if (known) return known;
    const range: Step = { inputs: [] };
    for (let row = rows[0]; row <= rows[1]; row++)
      for (let column = columns[0]; column <= columns[1]; column++) {
        const cell = this.sheets[sheet]?.[row]?.[column];
        const step = cell && this.steps.get(cell);
        if (step) range.inputs.push(step);
        else if (cell && cell.t !== "z" && !this.constants.has(cell))
          this.constants.set(cell, { sheet, row, column });
      }
    this.ranges.set(key, range);
    return range;
  }
}

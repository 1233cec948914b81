import {
  type Area,
  columnName,
  columnOf,
  type Direction,
  LAST_LINE,
  quotedSheet,
  type Span,
} from "./address.ts";

/** What a formula points to in its own workbook. */
export interface Reference {
  /** None for the formula's own sheet, and two for a run such as `Jan:Mar`. */
  sheets: string[];
  /** Undefined before a name, as in `Model!Rate`. */
  area?: Area;
  /** Which ends have a `$`. */
  fixed: Record<Direction, readonly [boolean, boolean]>;
  /** `A1` or `A1:B2`, or else whole rows or columns. */
  shape: "cell" | "range" | Direction;
}

export const BROKEN = "#REF!";

const WORD = String.raw`[\p{L}\p{N}_.\\]+`;
const STRING = '"(?:[^"]|"")*"';
const SHEET = String.raw`'(?:[^']|'')+'|(?:\[\d+\])?${WORD}(?::${WORD})?|#REF`;
const [COLUMN, ROW] = [String.raw`\$?[A-Za-z]{1,3}`, String.raw`\$?\d{1,7}`];
const AREA = String.raw`(?:${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW})(?![\p{L}\p{N}_.(\[!])`;
const BRACKETS = String.raw`\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*\])*\]`;
/** Strings, words and a table's columns are matched only so that nothing inside them is taken for a reference. */
const TOKEN = new RegExp(`${STRING}|(${SHEET})!(${AREA}|${BROKEN})?|(${AREA})|${BRACKETS}|${WORD}`, "gu");
const CORNER = /^(\$?)([A-Za-z]*)(\$?)(\d*)$/;
const NOT_FIXED = { rows: [false, false], columns: [false, false] } as const;

/** Replaces each reference with what `change` returns. The same reference leaves its spelling as it is. */
export function mapReferences(formula: string, change: (reference: Reference) => Reference | string): string {
  return formula.replace(TOKEN, (token, sheet?: string, qualified?: string, own?: string) => {
    if (sheet === undefined && own === undefined) return token;
    const reference = sheet === "#REF" || qualified === BROKEN ? undefined : parse(sheet, qualified ?? own);
    const changed = reference && change(reference);
    if (changed === undefined || changed === reference) return token;
    return typeof changed === "string" ? changed : writeReference(changed);
  });
}

export function referencesIn(formula: string): Reference[] {
  const references: Reference[] = [];
  mapReferences(formula, (reference) => {
    references.push(reference);
    return reference;
  });
  return references;
}

const CALL_TOKEN = new RegExp(`${STRING}|'(?:[^']|'')*'|${BRACKETS}|${WORD}|.`, "gsu");

/** Replaces the arguments of each function with what `change` returns, the innermost first. */
export function mapCalls(formula: string, change: (name: string, args: string[]) => string[]): string {
  const open: { name: string; args: string[]; before: string }[] = [];
  let [text, previous] = ["", ""];
  for (const [token] of formula.matchAll(CALL_TOKEN)) {
    const call = open.at(-1);
    if (token === "(" || token === "{") {
      open.push({ name: previous, args: [], before: text + token });
      text = "";
    } else if (call && token === ",") {
      call.args.push(text);
      text = "";
    } else if (call && (token === ")" || token === "}")) {
      open.pop();
      text = call.before + change(call.name, [...call.args, text]).join(",") + token;
    } else text += token;
    previous = token;
  }
  return open.length === 0 ? text : formula;
}

/** The areas of a list such as `A1:B2 D4`. */
export function areasIn(list: string): Area[] {
  return referencesIn(list).flatMap(({ area }) => area ?? []);
}

/** Undefined for another workbook, and for a name that only looks like a cell. */
function parse(sheet: string | undefined, area: string | undefined): Reference | undefined {
  if (sheet?.includes("[")) return undefined;
  const sheets = (sheet?.[0] === "'" ? sheet.slice(1, -1).replaceAll("''", "'") : sheet)?.split(":") ?? [];
  if (!area) return { sheets, fixed: NOT_FIXED, shape: "cell" };
  const [first = [], second] = area.split(":").map((corner) => CORNER.exec(corner) as string[]);
  const last = second ?? first;
  const shape = !first[2] ? "rows" : !first[4] ? "columns" : second ? "range" : "cell";
  const span = (a: number, b: number): Span => (a <= b ? [a, b] : [b, a]);
  const rows =
    shape === "columns" ? span(0, LAST_LINE.rows) : span(Number(first[4]) - 1, Number(last[4]) - 1);
  const columns =
    shape === "rows" ? span(0, LAST_LINE.columns) : span(columnOf(first[2] ?? ""), columnOf(last[2] ?? ""));
  if (rows[0] < 0 || rows[1] > LAST_LINE.rows || columns[1] > LAST_LINE.columns) return undefined;
  const marks = (at: number) => [first[at] === "$", last[at] === "$"] as const;
  const fixed = { rows: marks(shape === "rows" ? 1 : 3), columns: marks(1) };
  return { sheets, area: { rows, columns }, fixed, shape };
}

export function writeReference({ sheets, area, fixed, shape }: Reference): string {
  const isPlain = sheets.every((name) => quotedSheet(name) === name);
  const prefix = sheets.length === 0 ? "" : `${isPlain ? sheets.join(":") : quotedSheet(sheets.join(":"))}!`;
  if (!area) return prefix;
  const corner = (end: 0 | 1) =>
    (shape === "rows" ? "" : (fixed.columns[end] ? "$" : "") + columnName(area.columns[end])) +
    (shape === "columns" ? "" : (fixed.rows[end] ? "$" : "") + (area.rows[end] + 1));
  const [first, last] = [corner(0), corner(1)];
  return prefix + (shape === "cell" && first === last ? first : `${first}:${last}`);
}

/** The formula as it reads when it is copied so many rows down and columns to the right. */
export function copied(formula: string, rows: number, columns: number): string {
  if (rows === 0 && columns === 0) return formula;
  return mapReferences(formula, (reference) => {
    const { area, fixed, shape } = reference;
    if (!area) return reference;
    const shift = (along: Direction, across: Direction, distance: number): Span => {
      const count = LAST_LINE[along] + 1;
      const end = (at: 0 | 1) =>
        fixed[along][at] || shape === across ? area[along][at] : (area[along][at] + distance + count) % count;
      return [end(0), end(1)];
    };
    return {
      ...reference,
      area: { rows: shift("rows", "columns", rows), columns: shift("columns", "rows", columns) },
    };
  });
}

const SPELLING = new RegExp(
  String.raw`${STRING}|'(?:[^']|'')*'|(?<![\p{L}\p{N}_.$])(\d*\.?\d+(?:E[+-]?\d+)?)|([^"'\d.]+|.)`,
  "gisu",
);

/** The same text for formulas that programs merely spell differently. */
export function canonicalFormula(formula: string): string {
  const respelled = mapReferences(formula, (reference) => {
    const { area, sheets } = reference;
    const isWhole = (along: Direction) => area?.[along][0] === 0 && area[along][1] === LAST_LINE[along];
    const shape = isWhole("rows") ? "columns" : isWhole("columns") ? "rows" : "cell";
    return { ...reference, shape, sheets: sheets.map((name) => name.toUpperCase()) };
  });
  return respelled
    .replace(TOKEN, (token, sheet, area) => (sheet === "#REF" || area === BROKEN ? BROKEN : token))
    .replace(SPELLING, (token, number?: string, code?: string) => {
      if (number) return String(Number(Number(number).toPrecision(15)));
      if (!code) return token;
      return code
        .toUpperCase()
        .replace(/\s+/g, " ")
        .replace(/ ?([-+*/^&=<>,;(){}]) ?/g, "$1");
    })
    .replace(/_XL(FN|WS)\.|(?<=\b(TRUE|FALSE))\(\)|(?<=#REF!)(:?#REF!|\$?\d+)+/g, "")
    .trim();
}

export function isSameFormula(a: string, b: string): boolean {
  return a === b || canonicalFormula(a) === canonicalFormula(b);
}

/** The formula without its references, which stays the same when it or its inputs move. */
export function outlineOf(formula: string): string {
  return formula.replace(TOKEN, (token, sheet, _qualified, own) => ((sheet ?? own) ? "#" : token));
}

/** The names and tables that a formula uses, and the columns of tables in brackets, all in lower case. */
export function namesIn(formula: string): string[] {
  return [...formula.toLowerCase().matchAll(TOKEN)].flatMap(([token, sheet, , own]) => {
    if (sheet || own || token[0] === '"') return /\[\d+\]/.exec(sheet ?? "") ?? [];
    return token[0] === "[" ? (token.replaceAll("[@", "[").match(/\[[^[\]]*\]/g) ?? []) : [token];
  });
}

// Which formulas the engine is given. It knows more, but these are the ones that are tested against LibreOffice.
import { isOneCell } from "../merge/drivers/office/xlsx/address.ts";
import { mapReferences } from "../merge/drivers/office/xlsx/formula.ts";

type TakesRange = (argument: number) => boolean;

const functions = (names: string, takesRange: TakesRange) =>
  names.split(/\s+/).map((name) => [name, takesRange] as const);

/** Each function, with the arguments that may be a range, counted from 0. */
export const FUNCTIONS = new Map([
  ...functions(
    `IF IFS IFERROR IFNA NOT TRUE FALSE CHOOSE SWITCH NA ISBLANK ISNUMBER ISTEXT ISERROR ISNA ABS SIGN INT TRUNC MOD
    POWER SQRT EXP LN LOG LOG10 PI ROUND ROUNDUP ROUNDDOWN CONCATENATE LEFT RIGHT MID LEN UPPER LOWER TRIM SUBSTITUTE
    FIND REPT EXACT DATE YEAR MONTH DAY WEEKDAY EDATE EOMONTH DAYS PMT IPMT PPMT PV FV NPER RATE SLN`,
    () => false,
  ),
  ...functions(
    "SUM SUMPRODUCT PRODUCT AVERAGE MEDIAN MIN MAX COUNT COUNTA AND OR CONCAT STDEV STDEV.S STDEV.P",
    () => true,
  ),
  ...functions("INDEX LARGE SMALL IRR", (argument) => argument === 0),
  ...functions("VLOOKUP HLOOKUP MATCH", (argument) => argument === 1),
  ...functions("XLOOKUP", (argument) => argument === 1 || argument === 2),
  ...functions("NPV XNPV", (argument) => argument > 0),
  ...functions("SUMIF AVERAGEIF COUNTIF COUNTIFS", (argument) => argument % 2 === 0),
  ...functions("SUMIFS AVERAGEIFS MAXIFS MINIFS", (argument) => argument === 0 || argument % 2 === 1),
]);

const RANGE = "§";
const STRING = /"(?:[^"]|"")*"/g;
const TO_NUMBER = /(?<=[(,] ?)--(?=\()/g;
const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?|[A-Z][A-Z\d.]*\(?|\S/g;
const PLAIN_TOKEN = /^(?:\.?\d.*|TRUE|FALSE|[-+*/^&=<>%])$/;

/** False for other functions and syntax, and for a range where one value belongs, which programs read differently. */
export function isSupported(formula: string): boolean {
  const outline = mapReferences(formula, ({ area, sheets }) =>
    !area || sheets.length > 1 ? "?" : isOneCell(area) ? "0" : RANGE,
  );
  const tokens: string[] =
    outline.replace(STRING, "0").replace(TO_NUMBER, "1*").toUpperCase().match(TOKEN) ?? [];
  const calls: { name: string; argument: number }[] = [];
  return tokens.every((token, at) => {
    const call = calls.at(-1);
    if (token.endsWith("(")) {
      calls.push({ name: token.slice(0, -1), argument: 0 });
      return token === "(" || FUNCTIONS.has(token.slice(0, -1));
    }
    if (token === ")") return calls.pop() !== undefined;
    if (token === ",") return !!call?.name && ++call.argument > 0;
    // Only SUMPRODUCT does arithmetic on whole ranges without being an array formula. The engine has just + - * / ^ there.
    const isOverRanges = calls.findLast(({ name }) => name)?.name === "SUMPRODUCT";
    const isNegation = token === "-" && /[-+*/^=<>(,]$/.test(tokens[at - 1] ?? "");
    if (isOverRanges && (isNegation || token === "%" || token === "&")) return false;
    if (token !== RANGE) return PLAIN_TOKEN.test(token);
    if (isOverRanges) return true;
    const isWholeArgument = /[(,]$/.test(tokens[at - 1] ?? "") && /[),]/.test(tokens[at + 1] ?? "");
    return isWholeArgument && call !== undefined && FUNCTIONS.get(call.name)?.(call.argument);
  });
}

const ROUNDING = /^(?:ROUND|ROUNDUP|ROUNDDOWN|TRUNC)\($/;
const PUNCTUATION = new RegExp(`${STRING.source}|${TO_NUMBER.source}|[A-Z.\\d]*\\(|[,)]`, "gi");

/**
 * A supported formula, spelled so that the engine gives Excel's result. Excel rounds the decimal number that it shows,
 * so ROUND(1.005, 2) is 1.01. The engine does that only when it rounds to a whole number: ROUND(1.005 * 100, 0) / 100.
 */
export function respelled(formula: string): string {
  const calls: { opening: string; digitsAt?: number }[] = [];
  return formula.replace(PUNCTUATION, (token, at: number) => {
    if (token[0] === '"') return token;
    if (token === "--") return "1*";
    if (token.endsWith("(")) calls.push({ opening: token.toUpperCase() });
    const call = token === ")" ? calls.pop() : calls.at(-1);
    if (call?.opening === "INT(") return token === ")" ? ",12))" : "INT(ROUND(";
    if (!call || !ROUNDING.test(call.opening)) return token;
    if (token.endsWith("(")) return `(${call.opening.replace("TRUNC", "ROUNDDOWN")}(`;
    if (token === ")") return `),0)/10^(${call.digitsAt ? formula.slice(call.digitsAt, at) : 0}))`;
    call.digitsAt = at + 1;
    return ")*10^(";
  });
}

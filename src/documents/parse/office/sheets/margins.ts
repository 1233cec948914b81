import { labelled, oneLine } from "../../text.ts";

/** The font, size, colour and field codes of Excel's headers and footers. */
const CODES = /&(?:"[^"]*"|\d+|K[\da-f]{6}|K\d\d[+-]\d{3}|P[+-]\d+|.)/gis;

/** A line for a sheet's header or footer, as Excel stores it. */
export function marginLine(label: "Header" | "Footer", stored: string): string {
  const text = stored.replace(CODES, (code) => (code === "&&" ? "&" : /^&[LCR]$/.test(code) ? " " : ""));
  const line = labelled(label, oneLine(text));
  return saysSomething(line) ? line : "";
}

/** Most say only "Page 1 of 2", of which the numbers are not stored. */
export function saysSomething(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line.replace(/^\w+:|\b(?:page|of|seite|von)\b/gi, ""));
}

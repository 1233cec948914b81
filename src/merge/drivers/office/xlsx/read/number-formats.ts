const BUILT_IN: Record<string, string> = {
  0: "General",
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  5: "$#,##0_);($#,##0)",
  6: "$#,##0_);[Red]($#,##0)",
  7: "$#,##0.00_);($#,##0.00)",
  8: "$#,##0.00_);[Red]($#,##0.00)",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  14: "m/d/yyyy",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "m/d/yyyy h:mm",
  37: "#,##0_);(#,##0)",
  38: "#,##0_);[Red](#,##0)",
  39: "#,##0.00_);(#,##0.00)",
  40: "#,##0.00_);[Red](#,##0.00)",
  41: "_(* #,##0_);_(* (#,##0);_(* -_);_(@_)",
  42: "_($* #,##0_);_($* (#,##0);_($* -_);_(@_)",
  43: "_(* #,##0.00_);_(* (#,##0.00);_(* -??_);_(@_)",
  44: "_($* #,##0.00_);_($* (#,##0.00);_($* -??_);_(@_)",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
  49: "@",
};
/** What LibreOffice gives every cell that is true or false. */
const BOOLEAN = '"TRUE";"TRUE";"FALSE"';
/** These mean something else outside quotes. */
const CODES = /[0#?%@;*_ymdhse]/gi;

/** The same text for number formats that programs merely quote and escape differently. */
export function canonicalNumberFormat(id: string, code = BUILT_IN[id]): string {
  if (code === undefined) return `built-in ${id}`;
  if (code === BOOLEAN) return "general";
  return code.replace(/"([^"]*)"|\\(.)|[^"\\]+/g, (token, quoted?: string, escaped?: string) => {
    const literal = quoted ?? escaped;
    return literal === undefined ? token.toLowerCase() : literal.replace(CODES, "\\$&");
  });
}

export function isDateFormat(canonical: string): boolean {
  return canonical !== "general" && /[ymdhs]/.test(canonical.replace(/\\.|\[[^\]]*\]/g, ""));
}

import type Papa from "papaparse";

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_CHARACTERS = 64 * 1024;
const SAMPLE_ROWS = 50;

/** The separator that cuts a table's first rows most evenly. The caller loads the parser, and ends lines with LF. */
export function separatorOf(papa: typeof Papa, text: string, usual: string): string {
  const [best] = [...new Set([usual, ...SEPARATORS])]
    .map((separator) => {
      const { counts } = widthsOf(papa, text.slice(0, SAMPLE_CHARACTERS), separator, SAMPLE_ROWS);
      return { separator, fit: fitOf(counts) };
    })
    .sort((a, b) => b.fit - a.fit);
  return best?.separator ?? usual;
}

/** How many rows have each number of columns, and whether a quote is left open. */
export function widthsOf(papa: typeof Papa, rows: string, delimiter: string, preview = 0) {
  const counts = new Map<number, number>();
  let unclosed = false;
  papa.parse<string[]>(rows, {
    delimiter,
    preview,
    newline: "\n",
    step({ data, errors }) {
      unclosed ||= errors.some((error) => error.code === "MissingQuotes");
      if (data.length > 1 || data[0]?.trim()) counts.set(data.length, (counts.get(data.length) ?? 0) + 1);
    },
  });
  return { counts, unclosed };
}

/** How many rows a separator cuts into the same number of columns, if it cuts at least half of them. */
function fitOf(counts: Map<number, number>): number {
  const cut = [...counts].filter(([width]) => width > 1).map(([, rows]) => rows);
  const total = cut.reduce((sum, rows) => sum + rows, 0);
  return total >= (counts.get(1) ?? 0) ? Math.max(0, ...cut) : 0;
}

const HEADER_ROWS = 3;
const CAPTION_LINES = 2;
const CAPTION_CHARS = 80;
/** Subheadings such as "Current assets:" stand between a table's rows. */
const MAX_LINES_BETWEEN_ROWS = 3;
const RULE = /^[\s|:-]+$/;

/** A row of parsed text or of Markdown. */
export function isRow(line: string): boolean {
  return (line.includes("\t") || line.includes("|")) && /\S\t|^\t.*\d| \| |^\|.*\|/.test(line);
}

/** The lines that name the columns of the table that line `at` is in, with its caption. Nothing if it is in none. */
export function headerLines(lines: string[], at: number): number[] {
  if (!isRow(lines[at] ?? "")) return [];
  let first = at;
  for (let above = at - 1; above >= 0 && first - above <= MAX_LINES_BETWEEN_ROWS + 1; above--) {
    const line = lines[above] as string;
    if (isRow(line)) first = above;
    else if (line.trim() === "" || line.length > CAPTION_CHARS || /[.!?]$/.test(line)) break;
    // Rows without a label, above rows with figures, are where a table begins.
    if (first === above && namesColumns(line) && !namesColumns(lines[above - 1] ?? "") && /^\t/.test(line))
      break;
  }
  const header = [first];
  for (
    let next = first + 1;
    next < at && header.length < HEADER_ROWS && namesColumns(lines[next] as string);
    next++
  )
    header.push(next);
  for (let above = first - 1; above >= Math.max(0, first - CAPTION_LINES); above--) {
    const line = lines[above] as string;
    if (isRow(line) || line.length > CAPTION_CHARS || /^\[\w+ \d+\]$|\.$/.test(line)) break;
    header.unshift(above);
  }
  return header.filter((index) => !RULE.test(lines[index] as string));
}

/** A row whose first cell is empty, or that has years, and no figure besides dates. */
function namesColumns(line: string): boolean {
  if (!isRow(line) || !/^\t|^ ?\| {1,2}\||(?:19|20)\d\d/.test(line)) return false;
  return !/\d/.test(line.replace(/\b(?:19|20)\d\d\b|(?<=\p{L} )\d\d?\b|\(\d\)|\bQ\d/gu, ""));
}

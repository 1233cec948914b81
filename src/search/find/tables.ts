const HEADER_ROWS = 4;
const CAPTION_LINES = 2;
const CAPTION_CHARS = 80;
/** Subheadings such as "Current assets:" stand between the rows of a PDF's table, whose cells are parted by tabs. */
const MAX_LINES_BETWEEN_ROWS = 6;
const SUBHEADING_CHARS = 160;
const RULE = /^[\s|:-]+$/;

/** A row of parsed text or of Markdown. */
export function isRow(line: string): boolean {
  return (line.includes("\t") || line.includes("|")) && /\S\t|^\t.*\d| \| |^\|.*\|/.test(line);
}

/** The lines that name the columns of the table that line `at` is in, with its caption. Nothing if it is in none. */
export function headerLines(lines: string[], at: number): number[] {
  if (!isRow(lines[at] ?? "")) return [];
  const first = firstRowOf(lines, at);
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

function firstRowOf(lines: string[], at: number): number {
  const between = lines[at]?.includes("\t") ? MAX_LINES_BETWEEN_ROWS : 0;
  let first = at;
  for (let above = at; above >= 0 && first - above <= between + 1; above--) {
    const line = lines[above] as string;
    if (isRow(line)) first = above;
    else if (line.trim() === "" || line.length > SUBHEADING_CHARS || /[.!?]$/.test(line)) break;
    if (first === above && between > 0 && startsTable(line, lines[above - 1] ?? "")) break;
  }
  return first;
}

/** Tells a table from one just above it: years, or words alone after a line of text, are over its columns. */
function startsTable(row: string, above: string): boolean {
  if (namesColumns(row)) return !namesColumns(above) && /^\t|\t.*\d{4}/.test(row);
  return !isRow(above) && !/\d/.test(row) && /\p{L}/u.test(row.slice(row.indexOf("\t")));
}

/** A row whose first cell is empty, or that has years, and no figure besides dates. */
function namesColumns(line: string): boolean {
  if (!isRow(line) || !/^\t|^ ?\| {1,2}\||(?:19|20)\d\d/.test(line)) return false;
  return !/\d/.test(line.replace(/\b(?:19|20)\d\d\b|(?<=\p{L} )\d\d?\b|\(\d\)|\bQ\d/gu, ""));
}

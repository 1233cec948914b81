const MAX_LINES_LISTED = 50;

/** Others' text must not be able to drive the terminal. */
export function printable(line: string): string {
  return line.replace(
    /(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function byteSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0
    ? `${bytes} B`
    : `${(bytes / 1000 ** power).toFixed(1)} ${["kB", "MB", "GB"][power - 1]}`;
}

/** A heading and its items, or nothing when there are none. An item may have several lines. */
export function listed(heading: string, items: (string | string[])[]): string[] {
  if (items.length === 0) return [];
  const rest = items.length - MAX_LINES_LISTED;
  const shown = items
    .slice(0, MAX_LINES_LISTED)
    .concat(rest > 0 ? [`… and ${rest} more; --json lists them all`] : []);
  return [heading, ...shown.flat().map((item) => `  ${item}`)];
}

export function columns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function withReasons(items: { path: string; reason: string }[]): string[] {
  return items.map(({ path, reason }) => `${path}: ${reason}`);
}

/** The last line of a list that goes on. `options` lead to its next page. */
export function nextPageHint(options: string | 0 | undefined): string[] {
  return options ? [`There is more: run the same command with ${options}`] : [];
}

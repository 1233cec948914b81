/** What turns one list of sorted lines into another. The lines have no line ends. */
interface LinePatch {
  /** Lines that are not there are ignored. */
  removed: string[];
  added: string[];
}

/** Patches the sorted lines that `text` has from `start` on, finding each position by binary search. */
export function patchLines(text: string, start: number, { removed, added }: LinePatch): string {
  const edits = [
    ...removed.map((line) => ({ line, isAdded: false })),
    ...added.map((line) => ({ line, isAdded: true })),
  ].sort((a, b) => Number(a.line > b.line) - Number(a.line < b.line));
  let patched = text.slice(0, start);
  let done = start;
  for (const { line, isAdded } of edits) {
    const at = insertionPoint(line, text, done);
    patched += text.slice(done, at) + (isAdded ? `${line}\n` : "");
    done = !isAdded && text.startsWith(`${line}\n`, at) ? at + line.length + 1 : at;
  }
  return patched + text.slice(done);
}

/** Where the first line from `start` on begins that does not sort before `line`. */
function insertionPoint(line: string, text: string, start: number): number {
  let [low, high] = [start, text.length];
  while (low < high) {
    const begin = text.lastIndexOf("\n", ((low + high) >> 1) - 1) + 1;
    const end = text.indexOf("\n", begin);
    if (end !== -1 && text.slice(begin, end) < line) low = end + 1;
    else high = begin;
  }
  return low;
}

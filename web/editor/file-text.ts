import { ifOverBudget } from "../../src/merge/budget.ts";
import { diffLines } from "../../src/merge/diff-lines.ts";
import { isUtf8 } from "../../src/model/encoding.ts";

export const BOM = "\ufeff";
const ENDING = /\r\n?|\n/g;

/** With its byte order mark. Undefined unless it is text in UTF-8. */
export function utf8Text(bytes: Uint8Array): string | undefined {
  if (!isUtf8(bytes) || bytes.includes(0)) return undefined;
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** As the editor holds it: no byte order mark, and one kind of line ending. */
export function toEditor(exact = ""): string {
  return exact.slice(exact.startsWith(BOM) ? 1 : 0).replace(ENDING, "\n");
}

/** Gives edited text the mark and endings of `original`. Where those are mixed, each line keeps its own. */
export function toFile(edited: string, original = ""): string {
  const mark = original.startsWith(BOM) ? BOM : "";
  const endings = original.match(ENDING) ?? [];
  const [usual = "\n"] = endings;
  if (endings.every((ending) => ending === usual)) return mark + edited.replaceAll("\n", usual);
  const lines = edited.split("\n");
  const origins = originsOf(toEditor(original).split("\n"), lines);
  const ended = lines.map((line, index) =>
    index === lines.length - 1 ? line : line + (endings[origins[index] as number] ?? usual),
  );
  // A lone CR before an empty line's LF would read as one ending.
  return (
    mark +
    ended.map((line, index) => (line === "\n" && ended[index - 1]?.endsWith("\r") ? "\r\n" : line)).join("")
  );
}

/** For each new line, the old line that it is or replaces. */
function originsOf(before: string[], after: string[]): number[] {
  const origins: number[] = [];
  let shift = 0;
  const fillTo = (end: number) => {
    while (origins.length < end) origins.push(origins.length + shift);
  };
  try {
    for (const { oldEnd, newEnd } of diffLines(before, after)) {
      fillTo(newEnd);
      shift = oldEnd - newEnd;
    }
  } catch (error) {
    ifOverBudget(error, undefined);
  }
  fillTo(after.length);
  return origins;
}

import { extensionOf } from "../../model/content.ts";
import { separatorOf, widthsOf } from "../../model/separator.ts";
import type { Budget } from "../budget.ts";
import type { Sides } from "../sides.ts";
import { type Flaw, unreadable } from "./flaw.ts";
import { bomOf, splitLines } from "./text.ts";

const USUAL_SEPARATOR = new Map([
  ["csv", ","],
  ["tsv", "\t"],
]);

const MAX_HEADER_ROW = 20;

export function isTable(path: string): boolean {
  return USUAL_SEPARATOR.has(extensionOf(path));
}

/** Both sides filled an empty table, each with a header and rows. Keeping both would make a header a row. */
export function repeatsHeader(path: string, { base, theirs, mine }: Sides, budget: Budget): boolean {
  if (!isTable(path) || base.length > bomOf(base).length) return false;
  const [first, second] = [splitLines(theirs, budget).lines, splitLines(mine, budget).lines];
  return first.length > 1 && second.length > 1 && first[0] === second[0];
}

/** The more different column counts a table has, the worse. A title above the header adds one. */
export async function checkTable(path: string, bytes: Buffer, budget: Budget): Promise<Flaw | undefined> {
  budget.spend(bytes.length * 2);
  const { papa, text, separator } = await openTable(path, bytes);
  // Most writers of tab-separated files give quotes no meaning.
  if (separator === "\t" && widthsOf(papa, text.replaceAll('"', ""), separator).counts.size < 2)
    return undefined;
  const { counts, unclosed } = widthsOf(papa, text, separator);
  if (unclosed) return unreadable(extensionOf(path).toUpperCase());
  if (counts.size < 2) return undefined;
  return { would: "have rows with different numbers of columns", severity: counts.size - 1 };
}

/** A table up to the end of its header: the first row with more than a title in it, or else the first row. */
export async function headerOf(path: string, bytes: Buffer): Promise<Buffer> {
  const { papa, text, separator } = await openTable(path, bytes);
  const { data } = papa.parse<string[]>(text, {
    delimiter: separator,
    newline: "\n",
    preview: MAX_HEADER_ROW,
  });
  const header = data.findIndex((cells) => cells.slice(1).some((cell) => cell.trim()));
  // A quoted cell may span lines.
  const count = data
    .slice(0, Math.max(header, 0) + 1)
    .join("\n")
    .split("\n").length;
  const lines = bytes.toString("latin1").split(/(?<=\n|\r(?!\n))/, count);
  return bytes.subarray(0, lines.join("").length);
}

async function openTable(path: string, bytes: Buffer) {
  const { default: papa } = await import("papaparse");
  const text = bytes.toString("latin1", bomOf(bytes).length).replace(/\r\n?/g, "\n");
  return { papa, text, separator: separatorOf(papa, text, USUAL_SEPARATOR.get(extensionOf(path)) as string) };
}

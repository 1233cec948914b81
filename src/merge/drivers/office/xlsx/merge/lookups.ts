import { ABSENT } from "../../../../engine/node.ts";
import type { Writer } from "../../../../sides.ts";
import type { Direction } from "../address.ts";
import type { Comparison } from "../comparison.ts";
import { mapCalls, referencesIn, writeReference } from "../formula.ts";
import type { SheetMatch } from "../match/sheets.ts";

interface Lookup {
  /** Which argument is the range. */
  range: number;
  /** Which arguments count lines from its start. */
  counts: [at: number, along: Direction][];
  /** The count of its first line. */
  first: number;
}

// biome-ignore format: one function to a line
const LOOKUPS = new Map<string, Lookup>([
  ["VLOOKUP", { range: 1, counts: [[2, "columns"]], first: 1 }],
  ["HLOOKUP", { range: 1, counts: [[2, "rows"]], first: 1 }],
  // Its row is often a rank, such as the first or the latest.
  ["INDEX", { range: 0, counts: [[2, "columns"]], first: 1 }],
  ["OFFSET", { range: 0, counts: [[1, "rows"], [2, "columns"]], first: 0 }],
]);
const MAY_LOOK_UP = new RegExp(`(${[...LOOKUPS.keys(), "INDIRECT"].join("|")})\\(`, "i");
const WHOLE_NUMBER = /^\s*-?\d+\s*$/;
const QUOTED_ADDRESS = /^\s*"([^"]*\d)"\s*$/;

/**
 * Corrects the parts of a writer's formula that point to cells without being references, such as the 3 of
 * `VLOOKUP(x,A:C,3)`. It is intact if the merge has left all of those right.
 */
export function correctedLookups(
  comparison: Comparison,
  side: Writer,
  formula: string,
  home: SheetMatch | undefined,
): { text: string; isIntact: boolean } {
  let isIntact = true;
  if (!MAY_LOOK_UP.test(formula)) return { text: formula, isIntact };
  const toMerged = comparison.toMerged[side];

  const recounted = (range: string, along: Direction, count: number, first: number) => {
    const [reference] = referencesIn(addressOf(comparison, side, range.trim()));
    const lines = reference && toMerged.sheetOf(reference, home)?.[along].toMerged[side];
    const span = reference?.area?.[along];
    const merged = span && lines?.span(span);
    if (!lines || !span || typeof merged !== "object") return count;
    const line = lines.at(span[0] + count - first);
    isIntact &&= line !== ABSENT || span[0] + count < first;
    return line === ABSENT ? count : line - merged[0] + first;
  };

  const text = mapCalls(formula, (name, args) => {
    const address =
      name.toUpperCase() === "INDIRECT" && args.length === 1 && QUOTED_ADDRESS.exec(args[0] ?? "")?.[1];
    if (address) return [(args[0] as string).replace(address, () => toMerged.formula(address, home))];
    const lookup = LOOKUPS.get(name.toUpperCase());
    return args.map((argument, at) => {
      const along = lookup?.counts.find(([index]) => index === at)?.[1];
      const count = Number(argument);
      // Zero stands for all lines, or for no offset.
      if (!lookup || !along || !WHOLE_NUMBER.test(argument) || count === 0) return argument;
      const fresh = recounted(args[lookup.range] as string, along, count, lookup.first);
      return fresh === count ? argument : String(fresh);
    });
  });
  return { text, isIntact: isIntact && text === formula };
}

/** The cells that a name or a table stands for. Anything else is returned as it is. */
function addressOf({ books }: Comparison, side: Writer, range: string): string {
  const name = range.replace(/\[(#\w+)?\]$/, "").toLowerCase();
  const defined = books[side].items.find(({ kind, key }) => kind === "name" && key?.toLowerCase() === name);
  if (defined) return defined.formulas[0] ?? "";
  for (const sheet of books[side].sheets) {
    const table = sheet.items.find(
      ({ kind, facts }) => kind === "table" && facts.name?.toLowerCase() === name,
    );
    const [reference] = referencesIn(table?.range ?? "");
    if (reference) return writeReference({ ...reference, sheets: [sheet.name] });
  }
  return range;
}

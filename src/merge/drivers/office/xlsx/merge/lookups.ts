import { ABSENT } from "../../../../engine/node.ts";
import type { Writer } from "../../../../sides.ts";
import type { Direction } from "../address.ts";
import type { Comparison } from "../comparison.ts";
import { mapCalls, referencesIn, writeReference } from "../formula.ts";
import type { SheetMatch } from "../match/sheets.ts";

/** The third argument of these counts lines from the start of a range. Each has the index of that range. */
const LOOKUPS = new Map<string, [range: number, along: Direction]>([
  ["VLOOKUP", [1, "columns"]],
  ["HLOOKUP", [1, "rows"]],
  ["INDEX", [0, "columns"]],
]);
const COUNT = 2;
const MAY_LOOK_UP = /(LOOKUP|INDEX)\(/i;

/** A writer's formula in which each lookup counts to where its line is in the merge, as the 3 of `VLOOKUP(x,A:C,3)`. */
export function recounted(
  comparison: Comparison,
  side: Writer,
  formula: string,
  home: SheetMatch | undefined,
): { text: string; isIntact: boolean } {
  let isIntact = true;
  if (!MAY_LOOK_UP.test(formula)) return { text: formula, isIntact };
  const text = mapCalls(formula, (name, args) => {
    const lookup = LOOKUPS.get(name.toUpperCase());
    const count = Number(args[COUNT]);
    if (!lookup || !Number.isInteger(count) || count < 1) return args;
    const [range, along] = lookup;
    const [reference] = referencesIn(addressOf(comparison, side, (args[range] as string).trim()));
    const sheet = reference && comparison.toMerged[side].sheetOf(reference, home);
    if (!reference?.area || !sheet) return args;
    const lines = sheet[along].toMerged[side];
    const span = lines.span(reference.area[along]);
    if (typeof span === "string") return args;
    const line = lines.at(reference.area[along][0] + count - 1);
    const fresh = line - span[0] + 1;
    isIntact &&= fresh === count;
    return line === ABSENT || fresh === count ? args : args.with(COUNT, String(fresh));
  });
  return { text, isIntact };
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

import { groupBy } from "../../../../../collections/group-by.ts";
import type { Budget } from "../../../../budget.ts";
import type { Node } from "../../../../engine/node.ts";
import type { LineNode } from "./lines.ts";

// Pairs of rows that their cells alone do not tell. The value of a row is the marks of its cells, between tabs.

const LABEL = /^\t*([^\t=][^\t]*)/;
/** A label with only formulas. A grand total belongs to no heading, whichever is the last. */
const TOTAL = /^\t*[^\t]+(\t+=[^\t]*)+$/;
const LETTER = /\p{L}/u;

interface LabelledRow {
  node: LineNode;
  label: string;
  /** The label of the nearest row above that holds nothing else. */
  heading: string;
}

/**
 * Pairs the rows whose label recurs under several headings, as `Travel` does in each department of a budget.
 * Their cells are often alike too, so only the heading tells them apart.
 */
export function rowsBySection(before: LineNode[], after: LineNode[], budget: Budget): Map<number, number> {
  const old = labelledRows(before);
  const byLabel = groupBy(old, ({ label }) => label);
  const recurring = [...byLabel.values()].filter((rows) => rows.length > 1).flat();
  if (new Set(recurring.map(({ heading }) => heading)).size < 2) return new Map();
  const fresh = labelledRows(after);
  // A heading that has gained or lost a row of another may stand over other rows altogether.
  const regrouped = new Set(
    uniquePairs(
      old.filter(({ node }) => !TOTAL.test(node.value)),
      fresh,
      ({ node }) => node.value,
    ).flatMap(([a, b]) => (a.heading === b.heading ? [] : [a.heading, b.heading])),
  );
  const pairs = uniquePairs(recurring, fresh, ({ heading, label }) => `${heading}\t${label}`);
  // So may one whose row now fits that of another heading better than either fits its own.
  const fits = new Map(pairs.map(([base, edited]) => [base, countSame(base.node, edited.node)]));
  const fitOf = (row: LabelledRow) => fits.get(row) ?? 0;
  for (const [base, edited] of pairs) {
    if (base.node.value === edited.node.value) continue;
    const rivals = byLabel.get(base.label) ?? [];
    budget.spend(rivals.length * edited.node.value.length);
    const closer = rivals.find(
      (rival) => countSame(rival.node, edited.node) > Math.max(fitOf(base), fitOf(rival)),
    );
    if (closer) regrouped.add(base.heading).add(closer.heading);
  }
  return new Map(pairs.flatMap(([a, b]) => (regrouped.has(a.heading) ? [] : [[a.node.line, b.node.line]])));
}

/**
 * Pairs the rows that read as before, if all that the writer did was to empty cells. A row that is left with only its
 * formulas looks like every unused row of its form, and would else be taken for one of those.
 */
export function rowsAroundEmptied(before: LineNode[], after: LineNode[]): Map<number, number> {
  const isEmptiedAtMost = ({ line, value }: LineNode, at: number) => {
    const old = before[at] as LineNode;
    if (old.line !== line || old.value === value) return old.line === line;
    const marks = old.value.split("\t");
    return value.split("\t").every((mark, column) => mark === "" || mark === marks[column]);
  };
  if (before.length !== after.length || !after.every(isEmptiedAtMost)) return new Map();
  const kept = after.filter(({ value }, at) => value === before[at]?.value);
  return new Map(kept.length < after.length ? kept.map(({ line }) => [line, line]) : []);
}

/** How many cells two rows have the same. */
export function countSame(base: Node, edited: Node): number {
  const after = edited.value.split("\t");
  return base.value.split("\t").filter((mark, at) => mark !== "" && mark === after[at]).length;
}

/** The rows under a heading, the heading's own among them. */
function labelledRows(nodes: LineNode[]): LabelledRow[] {
  const rows: LabelledRow[] = [];
  let heading: string | undefined;
  for (const node of nodes) {
    const [start, label = ""] = LABEL.exec(node.value) ?? [];
    if (!LETTER.test(label)) continue;
    if (start === node.value) heading = label;
    if (heading !== undefined) rows.push({ node, label, heading });
  }
  return rows;
}

function uniquePairs<T>(before: T[], after: T[], keyOf: (each: T) => string): [T, T][] {
  const partners = groupBy(after, keyOf);
  return [...groupBy(before, keyOf)].flatMap(([key, own]) => {
    const found = partners.get(key);
    return own.length === 1 && found?.length === 1 ? [[own[0], found[0]] as [T, T]] : [];
  });
}

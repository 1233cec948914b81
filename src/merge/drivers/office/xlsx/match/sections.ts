import { groupBy } from "../../../../../collections/group-by.ts";
import type { LineNode } from "./lines.ts";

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
export function rowsBySection(before: LineNode[], after: LineNode[]): Map<number, number> {
  const old = labelledRows(before);
  const recurring = [...groupBy(old, ({ label }) => label).values()].filter((rows) => rows.length > 1).flat();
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
  return new Map(
    uniquePairs(recurring, fresh, ({ heading, label }) => `${heading}\t${label}`)
      .filter(([{ heading }]) => !regrouped.has(heading))
      .map(([a, b]) => [a.node.line, b.node.line]),
  );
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

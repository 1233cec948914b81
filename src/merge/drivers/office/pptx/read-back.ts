import { looksAlike } from "../drawing/look.ts";
import type { Package } from "../package.ts";
import { type Deck, type Item, type Property, propertyOf } from "./model.ts";
import { CannotCombine, itemOf, type Plan } from "./plan.ts";
import { newDeck, readDeck } from "./read/deck.ts";

/** Reads the merged deck, and throws unless each item has just the properties and children that the merge chose for it. */
export function readBack(plan: Plan, pkg: Package, carrier: Deck): void {
  const pairs: [Plan, Item, string[]][] = [];
  const visit = (expected: Plan, item: Item, outer: string[]) => {
    const { key, label, type } = itemOf(expected);
    const labels = [...outer, label];
    item.key = key;

    // The carrier's own slide is not written to, so its shapes need no second look.
    if (
      type === "slide" &&
      expected.isWhole &&
      itemOf(expected).deck === carrier &&
      item.text === itemOf(expected).text
    )
      return;
    pairs.push([expected, item, labels]);
    // A body whose paragraphs are all deleted keeps an empty one.
    const isEmptied = expected.children.length === 0 && !item.text;
    if (type !== item.type || (!isEmptied && expected.children.length !== item.children.length))
      throw lost(labels);
    for (const [at, child] of expected.children.entries()) visit(child, item.children[at] as Item, labels);
  };
  visit(plan, readDeck(newDeck(pkg, carrier.spellsOut)), []);
  for (const [{ properties }, item, labels] of pairs) {
    const missed = properties.find((property) => !holds(property, propertyOf(item, property.name)));

    if (missed) throw lost([...labels, missed.name]);
  }
}

function holds(expected: Property, found: Property | undefined): boolean {
  if (!found) return false;
  const { exact, look, item, isDerived, isMadeOnDemand, spelledOut, getsLost } = expected;
  if (isDerived || isMadeOnDemand) return true;
  if (!item.deck.spellsOut || !look || getsLost) return exact === found.exact;
  return looksAlike(look, found.look ?? {}) || (spelledOut === undefined && exact === found.exact);
}

function lost(labels: string[]): CannotCombine {
  return new CannotCombine(labels, "one side's edit cannot be carried into the other's file");
}

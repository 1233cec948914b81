import { WholeFileClash } from "../../../driver.ts";
import { type Combined, isCombined, type Merged } from "../../../engine/node.ts";
import { mapSides, type Writer } from "../../../sides.ts";
import { type Item, type Property, propertyOf, REST } from "./model.ts";
import type { ItemNode, PropertyNode } from "./nodes.ts";

/** What an item of the merged deck is made of. */
export interface Plan {
  /** The item in each version that it was merged from. */
  readonly versions: Item[];
  /** Those that its XML can be taken from. */
  readonly sources: Item[];
  readonly properties: Property[];
  readonly children: Plan[];
  /** It is one version's item, with nothing of another's. */
  readonly isWhole: boolean;
}

/** Thrown for two edits that do not clash in the engine, but that no deck can hold together. */
export class CannotCombine extends WholeFileClash {
  readonly where: string;

  constructor(labels: string[], why: string) {
    const where = labels.filter(Boolean).join(", ");
    super(`The edits to ${where} cannot be combined: ${why}.`);
    this.where = where;
  }
}

export function itemOf({ sources }: Plan): Item {
  return sources[0] as Item;
}

export function chosen({ properties }: Plan, name: string): Property {
  return properties.find((property) => property.name === name) as Property;
}

export function propertiesOf({ children }: Combined): Property[] {
  return children.flatMap(({ merged }) => ("property" in merged ? (merged as PropertyNode).property : []));
}

/** What neither side touched is taken from the carrier. */
export function planOf(merged: Merged, carrier: Writer): Plan {
  if (!isCombined(merged)) return whole((merged as ItemNode).item);
  const { base, theirs, mine } = mapSides(merged.sides, (node) => node as ItemNode);
  const children = merged.children.flatMap((child) => {
    if ("property" in child.merged) return [];
    const own =
      child.merged === base.children?.[child.base] && merged.sides[carrier].children?.[child[carrier]];
    return planOf(own || child.merged, carrier);
  });
  const properties = propertiesOf(merged);
  const versions = [theirs.item, mine.item, base.item];
  const rest = properties.find(({ name }) => name === REST);
  const sources = versions.filter((item) => propertyOf(item, REST)?.exact === rest?.exact);
  return { versions, sources, properties, children, isWhole: false };
}

export function whole(item: Item): Plan {
  return {
    versions: [item],
    sources: [item],
    children: item.children.map(whole),
    isWhole: true,
    get properties() {
      return item.properties();
    },
  };
}

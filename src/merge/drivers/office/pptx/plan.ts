import { WholeFileClash } from "../../../driver.ts";
import { type Combined, isCombined, type Merged } from "../../../engine/node.ts";
import { mapSides, WRITERS, type Writer } from "../../../sides.ts";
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
  const items = merged.children.filter((child) => !("property" in child.merged));
  const plans = items.map((child) => {
    const own =
      child.merged === base.children?.[child.base] && merged.sides[carrier].children?.[child[carrier]];
    return planOf(own || child.merged, carrier);
  });
  const groups = items.map((child) => {
    const [first, second] = WRITERS.flatMap(
      (side) => (merged.sides[side].children?.[child[side]] as ItemNode | undefined)?.item.newGroup ?? [],
    );
    if (first && second && !isSameGroup(first, second))
      throw new CannotCombine([base.item.label, first.label], "both sides grouped one of its shapes");
    return first;
  });
  const children = inGroups(plans, groups);
  const properties = propertiesOf(merged);
  const versions = [theirs.item, mine.item, base.item];
  const rest = properties.find(({ name }) => name === REST);
  const sources = versions.filter((item) => propertyOf(item, REST)?.exact === rest?.exact);
  return { versions, sources, properties, children, isWhole: false };
}

function isSameGroup(...groups: Item[]): boolean {
  return new Set(groups.map(({ children }) => children.map(({ base }) => base?.key).join())).size === 1;
}

/** Puts shapes back into the groups that a writer made of them. A group stands where its front shape does. */
function inGroups(shapes: Plan[], groups: (Item | undefined)[]): Plan[] {
  return shapes.flatMap((shape, at) => {
    const group = groups[at];
    if (!group) return shape;
    if (groups.includes(group, at + 1)) return [];
    return { ...whole(group), children: shapes.filter((_, each) => groups[each] === group), isWhole: false };
  });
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

import { hash } from "node:crypto";
import {
  ABSENT,
  type Child,
  type Combined,
  type Kind,
  type Node,
  nodeOf,
  type Report,
} from "../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS } from "../../../sides.ts";
import { describeLook, looksAlike } from "../drawing/look.ts";
import { type Item, type ItemType, type Property, propertyOf, REST } from "./model.ts";
import { withoutNewKeys } from "./pairing.ts";

/**
 * How a version's property compares with the base's. `respelled` is other XML with the same look. That is most likely
 * the program's doing, but it may be an edit that no look shows, so it is kept unless the other side has an edit there.
 */
type State = "same" | "respelled" | "edited";

export interface PropertyNode extends Node {
  readonly property: Property;
  readonly state: State;
  /** How much speaks for keeping it if it is respelled: first a program that respells little, then an edit that explains it. */
  readonly weight: number;
}

export interface ItemNode extends Node {
  readonly item: Item;
}

export interface Circumstances {
  isRewritten: boolean;
  agree: boolean;
  /** The item is in a table whose rows or columns have changed, and with them what its style gives each cell. */
  isShifted?: boolean;
}

const PROPERTY: Kind = {
  name: "property",
  order: "free",
  rank: -2,
  label: (node) => labelOf((node as PropertyNode).property),
  // Two writers who make the same words bold agree. Two who write the same number may both have counted.
  settle: (nodes) => {
    const { theirs, mine } = mapSides(nodes, (node) => (node as PropertyNode).property);
    return !isContent(theirs) && theirs.exact === mine.exact ? "theirs" : undefined;
  },
};

function labelOf({ name, item }: Property): string {
  if (name === REST) return item.type === "chart" ? "data" : item.type === "deck" ? "the settings" : name;
  return name === "text" ? "" : name;
}

function isContent({ name, item }: Property): boolean {
  return name === "text" || (name === REST && item.type === "chart");
}

const RANKS: Partial<Record<ItemType, number>> = { metadata: -1, column: -1, notes: 1 };
const UNORDERED: ItemType[] = ["metadata", "notes", "chart", "cell"];

/** The engine must not pair what pairing has left apart, so added items are of other kinds. */
function kindOf({ type, base }: Item, isBase: boolean): Kind {
  return {
    name: base || isBase ? type : `new ${type}`,
    order: UNORDERED.includes(type) ? "free" : "listed",
    rank: RANKS[type],
    label: (node) => (node as ItemNode).item.label,
    setting: (node) => identityOf((node as ItemNode).item),
    settle: ({ theirs, mine }) => (theirs.value === mine.value ? "theirs" : undefined),
    align,
    amend: stackNewShapes,
  };
}

/** The shapes that were added in front come in the order of acceptance, whichever shapes their writers deleted. */
function stackNewShapes({ sides, children }: Combined): Combined {
  const isShape = ({ merged }: Child) => (nodeOf(merged) as Partial<ItemNode>).item?.type === "shape";
  const end = children.findLastIndex(isShape) + 1;
  const start = children.slice(0, end).findLastIndex(({ base }) => base !== ABSENT) + 1;
  const added = children.slice(start, end);
  const stacked = added.toSorted((a, b) => Number(a.theirs === ABSENT) - Number(b.theirs === ABSENT));
  return { sides, children: children.toSpliced(start, added.length, ...stacked) };
}

/** What two added items must not share, unless they have keys for that. */
function identityOf({ type, text, children, clues }: Item): string | undefined {
  if (type === "shape") return clues?.role === "title" ? "title" : undefined;
  if (type === "row") return children[0]?.text ? `row ${children[0].text}` : undefined;
  return (type === "slide" || type === "paragraph") && text.trim() ? `${type} ${text}` : undefined;
}

export function baseNode(item: Item): ItemNode {
  return itemNode(item, kindOf(item, true), () => [
    ...item.properties().map((property) => propertyNode(property, "same")),
    ...item.children.map(baseNode),
  ]);
}

/** A node's source differs from the base's if anything in it is respelled, and its value if anything is edited. */
export function versionNode(item: Item, circumstances: Circumstances): ItemNode {
  const { base } = item;
  const kind = kindOf(item, false);
  if (!base || base.clues?.form !== item.clues?.form) {
    const isBlank = item.type !== "shape" && !item.text.trim() && !circumstances.agree;
    const value = isBlank ? String(item.key) : contentOf(item);
    const key = base || UNORDERED.includes(item.type) || item.type === "column" ? item.key : undefined;
    return { kind, key, source: value, value, shown: shownOf(item), item };
  }
  if (isUntouchedSlide(base, item)) return baseNode(item);
  const isReordered =
    item.children.length !== base.children.length ||
    item.children.some((child, at) => child.base !== base.children[at]);
  const isShifted = circumstances.isShifted || (isReordered && item.clues?.form === "table");
  const properties = propertyNodes(base, item, circumstances);
  const items = item.children
    .flatMap((child) => (child.children[0]?.newGroup ? child.children : child))
    .map((child) => versionNode(child, { ...circumstances, isShifted }));
  const children = [...properties, ...items];
  // A row is not edited by the columns that come and go.
  const counted = item.type === "row" ? items.filter((node) => node.item.base) : items;
  const isEdited =
    item.newGroup ||
    (isReordered && item.type !== "row") ||
    properties.some(({ state }) => state === "edited") ||
    counted.some(({ value, key }) => value !== key);
  const isTouched =
    isEdited || isReordered || item.isUnsure || children.some(({ source, key }) => source !== key);
  const digest = (field: "source" | "value") =>
    hash("sha1", children.map((child) => child[field]).join("\n"));
  const node = itemNode(
    item,
    kind,
    () => children,
    isTouched ? ` ${digest("source")}` : "",
    isEdited ? ` ${digest("value")}` : "",
  );
  return isEdited && node.shown === shownOf(base)
    ? { ...node, shown: withChanges(item, properties, counted) }
    : node;
}

/** An item whose words are as before, with what was edited in it. Otherwise a clash would show the same text twice. */
function withChanges(item: Item, properties: PropertyNode[], children: ItemNode[]): string {
  const changes = [
    ...properties.filter(({ state }) => state === "edited").map(({ property }) => labelOf(property)),
    ...children.filter(({ value, key }) => value !== key).map((child) => child.item.label),
  ];
  return `${shownOf(item)} [changed: ${changes.filter(Boolean).join(", ") || "what it holds, or its group"}]`;
}

/** Its children are read only if the engine asks for them. */
function itemNode(item: Item, kind: Kind, read: () => Node[], sourceMark = "", valueMark = ""): ItemNode {
  const { key } = item;
  let children: Node[] | undefined;
  return {
    kind,
    key,
    item,
    source: key + sourceMark,
    value: key + valueMark,
    shown: shownOf(item),
    get children() {
      children ??= read();
      return children;
    },
  };
}

/** Spares comparing the shapes of a slide that is stored just as before, with its notes, charts and pictures. */
function isUntouchedSlide(base: Item, item: Item): boolean {
  if (item.type !== "slide") return false;
  const [before, now] = [base.deck, item.deck];
  const seen = new Set<string>();
  const isSame = (old: string, part: string): boolean =>
    seen.has(part) ||
    (seen.add(part) &&
      now.pkg.hasSameBytes(part, before.pkg, old) &&
      now.pkg.relationships(part).length === before.pkg.relationships(old).length &&
      now.pkg.relationships(part).every(({ id, type, target, isExternal }) => {
        const was = before.pkg.relationship(old, id)?.target ?? "";
        if (type === "slide") return now.slides.get(target)?.key === before.slides.get(was)?.key;
        return (
          type === "slideLayout" ||
          type === "notesMaster" ||
          (isExternal ? target === was : isSame(was, target))
        );
      }));
  const isKept = (fresh: Item, old?: Item): boolean =>
    fresh.base === old && fresh.children.every((child, at) => isKept(child, old?.children[at]));
  return (
    isSame(base.part, item.part) &&
    isKept(item, base) &&
    item.properties().every(({ name, exact }) => propertyOf(base, name)?.exact === exact)
  );
}

function shownOf({ text, label }: Item): string {
  return text.trim() ? text.replaceAll("\v", "\n") : label;
}

/** The same for two added items that are the same. */
function contentOf(item: Item): string {
  const own = item
    .properties()
    .map(({ exact, look, isDerived }) => (isDerived ? "" : item.deck.spellsOut ? (look ?? "") : exact));
  return hash("sha1", withoutNewKeys(JSON.stringify([item.type, own, item.children.map(contentOf)])));
}

function propertyNode(property: Property, state: State, weight = 0): PropertyNode {
  const { name: key, exact, look, shown = describeLook(look ?? {}) } = property;
  const source = state === "same" ? key : `${key} ${exact}`;
  return {
    kind: PROPERTY,
    key,
    source,
    value: state === "edited" ? source : key,
    shown: shown.replaceAll("\v", "\n"),
    property,
    state,
    weight,
  };
}

function propertyNodes(base: Item, item: Item, { isRewritten, isShifted }: Circumstances): PropertyNode[] {
  const pairs = item.properties().map((fresh) => {
    const old = propertyOf(base, fresh.name) ?? fresh;
    return { old, fresh, state: stateOf(old, fresh, isRewritten, isShifted) };
  });
  // LibreOffice works out the space around a paragraph from the size of its font.
  const isExplained =
    isShifted || pairs.some(({ fresh, state }) => fresh.name === "font" && state === "edited");
  return pairs.map(({ old, fresh, state }) => {
    if (state === "same") return propertyNode(old, state);
    const hasCause = isExplained || (fresh.anchors && base.text !== item.text);
    const looksNew = !looksAlike(old.look ?? {}, fresh.look ?? {});
    return propertyNode(fresh, state, (isRewritten ? 0 : 4) + (hasCause ? 2 : 0) + (looksNew ? 1 : 0));
  });
}

function stateOf(old: Property, fresh: Property, isRewritten: boolean, isShifted = false): State {
  if (old.exact === fresh.exact || (isRewritten && fresh.getsLost && !fresh.exact)) return "same";
  if (fresh.isDerived || (fresh.isMadeOnDemand && !old.exact)) return "respelled";
  const isFitted = fresh.anchors?.some((anchor, at) =>
    looksAlike(anchor, old.anchors?.[at] ?? old.look ?? {}),
  );
  if (isFitted && mayBeFitted(old, fresh) && (isRewritten || old.item.text !== fresh.item.text))
    return "respelled";
  const isStyled = (styled: Property, other: Property) =>
    styled.styled?.some((look) => looksAlike(look, other.look ?? {}));
  if (isRewritten && isShifted && (isStyled(old, fresh) || isStyled(fresh, old))) return "respelled";
  return isRewritten && looksAlike(old.look ?? {}, fresh.look ?? {}) ? "respelled" : "edited";
}

/** A row grows to what its text needs, and shrinks only if it was no higher than its text needed before. */
function mayBeFitted(old: Property, fresh: Property): boolean {
  if (fresh.fitsUpTo === undefined) return true;
  const [before, now] = [Number(old.look?.height), Number(fresh.look?.height)];
  return now <= fresh.fitsUpTo && (before <= now || before <= (old.fitsUpTo ?? 0));
}

/** Finds the clashes that the engine cannot see, since they lie in what might be an edit. */
function align(nodes: Sides<Node>, report: Report): Sides<Node> {
  const sides = nodes as Sides<ItemNode>;
  const texts = mapSides(sides, ({ shown }) => shown ?? "");
  const isUnclear = WRITERS.some(
    (side) => sides[side].item.isUnsure && sides[otherWriter(side)].value !== sides.base.value,
  );
  if (isUnclear && !(report.agree && sides.theirs.value === sides.mine.value)) {
    const winner = sides[report.clash("", texts)];
    return { base: winner, theirs: winner, mine: winner };
  }
  const children = mapSides(sides, (node) => [...(node.children ?? [])]);
  sides.base.item.properties().forEach((_, at) => {
    const three = mapSides(children, (all) => all[at] as PropertyNode);
    const kept = choose(three, report);
    if (kept) [children.theirs[at], children.mine[at]] = [kept, three.base];
  });
  return mapSides(sides, (node, side) => ({ ...node, children: children[side] }));
}

/** Decides on a property that both sides touched, where at least one may have only respelled it. */
function choose(nodes: Sides<PropertyNode>, report: Report): PropertyNode | undefined {
  const { theirs, mine } = nodes;
  if (theirs.state === "same" || mine.state === "same" || theirs.source === mine.source) return undefined;
  const { look, anchors, isDerived, isMadeOnDemand } = theirs.property;
  if (theirs.state === "edited" && mine.state === "edited") {
    const isSame =
      report.agree &&
      theirs.property.item.deck.spellsOut &&
      look &&
      looksAlike(look, mine.property.look ?? {});
    return isSame ? theirs : undefined;
  }
  const edited = [theirs, mine].find(({ state }) => state === "edited");
  if (edited && look) return edited;
  // One program respells one thing in one way, so a difference that no other edit explains is an edit.
  const isExplained =
    anchors || isDerived || isMadeOnDemand || (look && Math.max(theirs.weight, mine.weight) > 0);
  if (!edited && (isExplained || report.agree)) return mine.weight > theirs.weight ? mine : theirs;
  return nodes[
    report.clash(
      labelOf(theirs.property),
      mapSides(nodes, ({ shown }) => shown ?? ""),
    )
  ];
}

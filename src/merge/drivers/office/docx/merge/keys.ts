import { groupBy } from "../../../../../collections/group-by.ts";
import type { Node } from "../../../../engine/node.ts";
import { allSides, mapSides, SIDES, type Sides } from "../../../../sides.ts";
import { plainText } from "../model.ts";
import type { DocumentNode } from "./document-node.ts";

const MAX_KEY_LENGTH = 200;

/** Gives keys to the children that have too few words of their own to be known by: tables, empty paragraphs and pictures. */
export function withKeys(all: Sides<Node>): Sides<Node> {
  const children = mapSides(all, (node) => (node.children ?? []) as DocumentNode[]);
  const keys = new Map([
    ...tableKeys(children),
    ...emptyParagraphKeys(children),
    ...allSides(children).flatMap(pictureKeys),
  ]);
  if (keys.size === 0) return all;
  return mapSides(all, (node, side) => ({
    ...node,
    children: children[side].map((child) => (keys.has(child) ? { ...child, key: keys.get(child) } : child)),
  }));
}

/** An empty paragraph is known by the text above it. Where a writer changed that, it is known by the text below. */
function emptyParagraphKeys(children: Sides<DocumentNode[]>): [Node, string][] {
  const above = mapSides(children, emptyParagraphPlaces);
  const below = mapSides(children, (nodes) => emptyParagraphPlaces(nodes.toReversed()));
  const oldKeys = new Set(above.base.values());
  const oldByBelow = groupBy([...below.base.keys()], (node) => below.base.get(node));
  return SIDES.flatMap((side) => {
    const taken = new Set(above[side].values());
    return [...above[side]].map(([node, key]): [Node, string] => {
      const [only, second] = oldByBelow.get(below[side].get(node)) ?? [];
      const oldKey = only && !second ? above.base.get(only) : undefined;
      return [node, oldKey && !oldKeys.has(key) && !taken.has(oldKey) ? oldKey : key];
    });
  });
}

/** For each empty paragraph, the last text before it and how far away that is. */
function emptyParagraphPlaces(nodes: DocumentNode[]): Map<Node, string> {
  const places = new Map<Node, string>();
  let [text, distance] = ["", 0];
  for (const node of nodes) {
    const { kind, children, value } = node;
    const isEmpty = kind.name === "paragraph" && kind.order === "prose" && children?.length === 0;
    if (isEmpty) places.set(node, `${++distance} ${text}`);
    else [text, distance] = [value.slice(0, MAX_KEY_LENGTH), 0];
  }
  return places;
}

/** A picture on a line of its own is known by what it shows. */
function pictureKeys(nodes: DocumentNode[]): [Node, string][] {
  const isPicture = ({ kind, block }: DocumentNode) =>
    kind.name === "paragraph" &&
    kind.order === "prose" &&
    block?.runs.some(({ object }) => object?.element.name === "w:drawing") &&
    !plainText(block).trim();
  return nodes.filter(isPicture).map((node) => [node, node.value]);
}

/** A table is known by its first row and the text above it, where all three versions have one such table. */
function tableKeys(children: Sides<DocumentNode[]>): [Node, string][] {
  const tables = mapSides(children, tablesIn);
  const oldValues = new Set([...tables.base.values()].flat().map(({ value }) => value));
  return [...tables.base].flatMap(([key, [old]]) => {
    const versions = allSides(tables).map((byKey) => byKey.get(key) ?? []);
    // A table that reads as another one did has been moved here.
    const isSame = ([only, second]: Node[]) =>
      only && !second && (only.value === old?.value || !oldValues.has(only.value));
    return versions.every(isSame) ? versions.flat().map((table): [Node, string] => [table, key]) : [];
  });
}

function tablesIn(nodes: DocumentNode[]): Map<string, Node[]> {
  let above = "";
  const keys = new Map<Node, string>();
  for (const node of nodes) {
    if (node.block?.type === "table") keys.set(node, `${above}\n${node.children?.[0]?.value}`);
    else if (node.children?.length) above = node.value;
  }
  return groupBy([...keys.keys()], (table) => keys.get(table) as string);
}

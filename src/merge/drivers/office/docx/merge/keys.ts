import { groupBy } from "../../../../../collections/group-by.ts";
import type { Node } from "../../../../engine/node.ts";
import { allSides, mapSides, type Sides } from "../../../../sides.ts";
import type { DocumentNode } from "./document-node.ts";

const MAX_KEY_LENGTH = 200;

/** Gives keys to the children that have too few words of their own to be known by: tables and empty paragraphs. */
export function withKeys(all: Sides<Node>): Sides<Node> {
  const children = mapSides(all, (node) => (node.children ?? []) as DocumentNode[]);
  const keys = new Map([...tableKeys(children), ...allSides(children).flatMap(emptyParagraphKeys)]);
  if (keys.size === 0) return all;
  return mapSides(all, (node, side) => ({
    ...node,
    children: children[side].map((child) => (keys.has(child) ? { ...child, key: keys.get(child) } : child)),
  }));
}

/** An empty paragraph is known by the text above it. */
function emptyParagraphKeys(nodes: DocumentNode[]): [Node, string][] {
  let [above, count] = ["", 0];
  const isEmpty = ({ kind, children }: Node) =>
    kind.name === "paragraph" && kind.order === "prose" && children?.length === 0;
  return nodes.flatMap((node): [Node, string][] => {
    if (isEmpty(node)) return [[node, `${++count} ${above}`]];
    [above, count] = [node.value.slice(0, MAX_KEY_LENGTH), 0];
    return [];
  });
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

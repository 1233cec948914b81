import { groupBy } from "../../../../../collections/group-by.ts";
import type { Node } from "../../../../engine/node.ts";
import { allSides, mapSides, type Sides } from "../../../../sides.ts";
import type { DocumentNode } from "./document-node.ts";

/**
 * Tables that are made to one pattern have few words of their own. So a table is also known by its first row and the
 * text above it, where all three versions have one such table.
 */
export function withTableKeys(all: Sides<Node>): Sides<Node> {
  const tables = mapSides(all, ({ children = [] }) => tablesIn(children as DocumentNode[]));
  const oldValues = new Set([...tables.base.values()].flat().map(({ value }) => value));
  const keys = new Map<Node, string>();
  for (const [key, [old]] of tables.base) {
    const versions = allSides(tables).map((byKey) => byKey.get(key) ?? []);
    // A table that reads as another one did has been moved here.
    const isSame = ([only, second]: Node[]) =>
      only && !second && (only.value === old?.value || !oldValues.has(only.value));
    if (versions.every(isSame)) for (const table of versions.flat()) keys.set(table, key);
  }
  if (keys.size === 0) return all;
  return mapSides(all, (node) => ({
    ...node,
    children: node.children?.map((child) => (keys.has(child) ? { ...child, key: keys.get(child) } : child)),
  }));
}

function tablesIn(nodes: DocumentNode[]): Map<string, Node[]> {
  let above = "";
  const tables = nodes.filter(({ block }) => block?.type === "table");
  const keys = new Map<Node, string>();
  for (const node of tables.length > 0 ? nodes : []) {
    if (node.block?.type === "table") keys.set(node, `${above}\n${node.children?.[0]?.value}`);
    else if (node.children?.length) above = node.value;
  }
  return groupBy(tables, (table) => keys.get(table) as string);
}

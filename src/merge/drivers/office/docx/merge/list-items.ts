import { ABSENT, type Child, type Combined, type Node, nodeOf } from "../../../../engine/node.ts";
import { WRITERS } from "../../../../sides.ts";
import type { DocumentNode } from "./document-node.ts";

const depthOf = (node: Node) => (node as DocumentNode).block?.listDepth ?? 0;

/** Of what both writers added after an item, the deeper comes first, or it would hang under the other's addition. */
export function keepListsTogether({ sides, children }: Combined): Combined {
  const depth = (child: Child | undefined) => (child ? depthOf(nodeOf(child.merged)) : 0);
  const ordered: Child[] = [];
  for (let at = 0; at < children.length; ) {
    const [theirs, mine] = WRITERS.map((side) => {
      const start = at;
      while (children[at]?.base === ABSENT && children[at]?.[side === "mine" ? "theirs" : "mine"] === ABSENT)
        at++;
      return children.slice(start, at).reverse();
    }) as [Child[], Child[]];
    if (theirs.length + mine.length === 0) ordered.push(children[at++] as Child);
    while (theirs.length + mine.length > 0) {
      const continuesList = depth(ordered.at(-1)) > 0 && depth(mine.at(-1)) > depth(theirs.at(-1));
      ordered.push((continuesList || theirs.length === 0 ? mine : theirs).pop() as Child);
    }
  }
  return { sides, children: ordered };
}

/** An added item that would hang under another item than the one that it was added to. */
export function misplacedItem({ sides, children }: Combined): Child | undefined {
  const merged = parentsOf(children.map((child) => nodeOf(child.merged)));
  for (const side of WRITERS) {
    const own = parentsOf(sides[side].children ?? []);
    const misplaced = children.find((child, at) => {
      const parent = own[child[side]] ?? ABSENT;
      return child.base === ABSENT && parent !== ABSENT && children[merged[at] as number]?.[side] !== parent;
    });
    if (misplaced) return misplaced;
  }
  return undefined;
}

/** For each item, the index of the one that it hangs under. */
function parentsOf(nodes: readonly Node[]): number[] {
  const open: number[] = [];
  return nodes.map((node, at) => {
    while (open.length > 0 && depthOf(nodes[open.at(-1) as number] as Node) >= depthOf(node)) open.pop();
    const parent = open.at(-1) ?? ABSENT;
    if (depthOf(node) > 0) open.push(at);
    return parent;
  });
}

import { ABSENT, type Child, type Combined, type Node, nodeOf } from "../../../../engine/node.ts";
import { otherWriter, WRITERS, type Writer } from "../../../../sides.ts";
import { plainText } from "../model.ts";
import { isSectionBreak } from "../section-breaks.ts";
import type { DocumentNode } from "./document-node.ts";

const depthOf = (node: Node) => (node as DocumentNode).block?.listDepth ?? 0;

function beginsPart(node: Node): boolean {
  const { block } = node as DocumentNode;
  if (!block) return true;
  const isPageBreak = block.runs.some(({ object }) => object?.shown === "page break") && !plainText(block);
  return Boolean(block.headingLevel) || isSectionBreak(block) || isPageBreak;
}

/**
 * Orders what both writers added at one place so that neither's addition comes under the other's: a deeper item
 * comes before a shallower one, and text before a heading or a break.
 */
export function orderAdditions({ sides, children }: Combined): Combined {
  const depth = (child: Child | undefined) => (child ? depthOf(nodeOf(child.merged)) : 0);
  const isText = (child: Child | undefined) => child && !beginsPart(nodeOf(child.merged));
  const ordered: Child[] = [];
  for (let at = 0; at < children.length; ) {
    const [theirs, mine] = WRITERS.map((side) => {
      const start = at;
      while (children[at]?.base === ABSENT && children[at]?.[otherWriter(side)] === ABSENT) at++;
      return children.slice(start, at).reverse();
    }) as [Child[], Child[]];
    if (theirs.length + mine.length === 0) ordered.push(children[at++] as Child);
    while (theirs.length + mine.length > 0) {
      const [first, second] = [theirs.at(-1), mine.at(-1)];
      const continuesList = depth(ordered.at(-1)) > 0 && depth(second) > depth(first);
      const takesMine = !first || continuesList || (!isText(first) && isText(second));
      ordered.push((takesMine ? mine : theirs).pop() as Child);
    }
  }
  return { sides, children: ordered };
}

/** The items that a writer added, and that would hang under another item, or stand apart from all of their list. */
export function misplacedItems({ sides, children }: Combined, side: Writer): Child[] {
  const [own, merged] = [sides[side].children ?? [], children.map((child) => nodeOf(child.merged))];
  const [ownParents, parents] = [parentsOf(own), parentsOf(merged)];
  const [ownLists, lists] = [listsOf(own), listsOf(merged)];
  const added = new Set(children.flatMap((child) => (child.base === ABSENT ? child[side] : [])));
  const oldLists = new Set(ownLists.filter((_, at) => !added.has(at)));
  const listsAt = (at: number) => `${ownLists[children[at]?.[side] as number]} ${lists[at]}`;
  const withOldItems = new Set(children.flatMap(({ base }, at) => (base === ABSENT ? [] : listsAt(at))));
  return children.filter((child, at) => {
    const index = child[side];
    if (child.base !== ABSENT || index === ABSENT || ownLists[index] === ABSENT) return false;
    const hasOtherParent =
      ownParents[index] !== ABSENT && children[parents[at] as number]?.[side] !== ownParents[index];
    return hasOtherParent || (oldLists.has(ownLists[index] as number) && !withOldItems.has(listsAt(at)));
  });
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

/** For each item, the index of the first one in its unbroken list. */
function listsOf(nodes: readonly Node[]): number[] {
  let first = ABSENT;
  return nodes.map((node, at) => {
    first = depthOf(node) === 0 ? ABSENT : first === ABSENT ? at : first;
    return first;
  });
}

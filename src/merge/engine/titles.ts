import { type Sides, WRITERS, type Writer } from "../sides.ts";
import type { Node } from "./node.ts";
import { countShared, wordsIn } from "./words.ts";

/**
 * Whether both writers reworded a node's title, and kept what is under it. Under a new title a short section may be
 * another one, so it would clash as a whole. Here the titles clash anyway, and settling that must keep the other edits.
 */
export function clashesInTitleOnly(nodes: Sides<Node>, isSure: (side: Writer) => boolean): boolean {
  if (WRITERS.some((side) => nodes[side].key === nodes.base.key)) return false;
  const kept = new Set(WRITERS.flatMap((side) => titleParts(nodes[side])));
  return (
    titleParts(nodes.base).some((part) => !kept.has(part)) &&
    WRITERS.some((side) => bodyOf(nodes[side]) !== bodyOf(nodes.base)) &&
    WRITERS.every((side) => isSure(side) || keepsBody(nodes.base, nodes[side]))
  );
}

/** What the smallest units of its title say. */
function titleParts({ children }: Node): string[] {
  const title = children?.find(({ kind }) => kind.isTitle);
  return title ? (title.children ?? [title]).map(({ value }) => value) : [];
}

function bodyOf({ children = [] }: Node): string {
  return children.flatMap(({ kind, value }) => (kind.isTitle ? [] : value)).join("\n");
}

function keepsBody(base: Node, edited: Node): boolean {
  const [before, after] = [bodyOf(base), bodyOf(edited)];
  if (before === "") return after === "";
  const words = wordsIn(before);
  return after.includes(before) || countShared(words, wordsIn(after)) * 2 > words.size;
}

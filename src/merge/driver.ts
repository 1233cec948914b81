import type { Clash } from "../model/errors.ts";
import { type MergedTree, mergeTree, type TreeOptions } from "./engine/merge-tree.ts";
import { isCombined, type Merged, type Node, nodeOf, saysTheSame } from "./engine/node.ts";
import { BOTH_ADDED, type Refusal, type Sides } from "./sides.ts";

/** Reads one format into nodes, and writes merged nodes back. */
export interface Driver<Content> {
  /** For a reader, as in "would not be valid JSON". */
  name: string;
  /** Throws `Unreadable`, at once or when a node's children are read. */
  read(content: Content, path: string): Node;
  /** Throws `Unreadable` for any fault that `read` would only meet on the way. */
  check?(content: Content): void;
  write(merged: Merged): Content;
}

/** Thrown by a driver for content that is not of its format. */
export class Unreadable extends Error {}

/** Thrown when a file can only clash as a whole. Its message is the reason. */
export class WholeFileClash extends Error {}

/** Without a base, both sides created the file. */
export type Versions<T> = Omit<Sides<T>, "base"> & { base?: T };

export type Merge<T> = { merged: T } | (Refusal & { clashes: Clash[] });

/** Merges what a driver has read, and accepts the result only if it reads back as the merged nodes. */
export function mergeWith<Content>(
  driver: Driver<Content>,
  path: string,
  roots: Versions<Node>,
  options: TreeOptions,
): Merge<Content> {
  try {
    const tree = mergeTree(roots, options);
    if (tree.clashCount > 0 && !options.winner) return refusalOf(tree, roots.base === undefined);
    const merged = driver.write(tree.merged);
    driver.check?.(merged);
    if (readsBack(tree.merged, driver.read(merged, path))) return { merged };
  } catch (cause) {
    if (!(cause instanceof Unreadable)) throw cause;
    throw new WholeFileClash(`Merged, the file would no longer be valid ${driver.name}: ${cause.message}`, {
      cause,
    });
  }
  throw new WholeFileClash("Merged, the two edits would run into each other and read as something else.");
}

/** Whether the written file parses into the merged nodes. It does not if two nodes have run together, or now share a key. */
function readsBack(merged: Merged, reread: Node): boolean {
  if (nodeOf(merged).kind.name !== reread.kind.name) return false;
  if (!isCombined(merged)) return saysTheSame(merged, reread);
  if (reread.kind.mayDivideAnew) return true;
  const { children } = reread;
  if (children?.length !== merged.children.length) return false;
  const repeats = repeatedKeys(reread);
  if (repeats > 0 && repeats > Math.max(repeatedKeys(merged.sides.theirs), repeatedKeys(merged.sides.mine)))
    return false;
  return merged.children.every((child, at) => readsBack(child.merged, children[at] as Node));
}

function repeatedKeys({ children = [] }: Node): number {
  const keyed = children.filter(({ kind, key }) => kind.order === "free" && key !== undefined);
  return keyed.length - new Set(keyed.map(({ kind, key }) => `${kind.name} ${key}`)).size;
}

export function refusalOf(
  { clashes, clashCount }: Omit<MergedTree, "merged">,
  isNew = false,
): Refusal & { clashes: Clash[] } {
  const more = clashCount > clashes.length && { moreClashes: clashCount - clashes.length };
  const others = clashCount === 2 ? " One more place clashes." : ` ${clashCount - 1} more places clash.`;
  const reason = isNew ? BOTH_ADDED : describe(clashes[0] as Clash) + (clashCount > 1 ? others : "");
  return { reason, clashes, ...more };
}

function describe({ where, base, theirs, mine }: Clash): string {
  if (base === null) return `Both added something at ${where}.`;
  if (theirs === null && mine === null) return `Both deleted ${where}.`;
  if (theirs === null) return `They deleted or replaced ${where}, and you changed it.`;
  if (mine === null) return `You deleted or replaced ${where}, and they changed it.`;
  return `Both changed ${where}.`;
}

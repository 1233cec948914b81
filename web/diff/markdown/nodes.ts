import { makeNode, type Node } from "../../files/markdown/parse.ts";

export type Mark = "ins" | "del";

const signatures = new WeakMap<Node, string>();

/** What a node is, apart from its content. */
export function kindOf({ token: { type, tag, attrs, info, meta } }: Node): string {
  // An item's or a footnote's number changes whenever one is put before it.
  if (/^(list_item|footnote)/.test(type)) return type;
  const { target, heading, label, path, seq } = (meta?.mark ?? {}) as Record<string, unknown>;
  return JSON.stringify([type, tag, attrs, info, target, heading, label, path, seq]);
}

/** The same for two nodes that look the same. */
export function signatureOf(node: Node): string {
  const { token, children } = node;
  const signature =
    signatures.get(node) ??
    `${kindOf(node)}(${children.length > 0 ? children.map(signatureOf).join("") : JSON.stringify(token.content)})`;
  signatures.set(node, signature);
  return signature;
}

/** A block that came or went whole. In a list or a row, the mark must go inside the item or the cells. */
export function markWhole(node: Node, mark: Mark): Node {
  const whole = (children: Node[]) => makeNode(mark, children, { class: "whole" });
  if (node.token.tag === "tr")
    return { ...node, children: node.children.map((cell) => markWhole(cell, mark)) };
  const isItem = /^(li|td|th)$/.test(node.token.tag) || node.token.type === "footnote_open";
  return isItem ? { ...node, children: [whole(node.children)] } : whole([node]);
}

export function hasMarks({ token, children }: Node): boolean {
  return token.tag === "ins" || token.tag === "del" || children.some(hasMarks);
}

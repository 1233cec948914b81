import { makeNode, makeText, type Node } from "../../files/markdown/parse.ts";
import { hasMarks } from "./nodes.ts";

/** The parents whose children may be left out, and the tag of what then stands for those. */
const GAP_TAGS: Record<string, string> = { "": "p", ul: "li", ol: "li", tbody: "tr" };

/** Only what has changed, under its heading. An item or a row keeps its neighbours. */
export function fold(nodes: Node[], parent = ""): Node[] {
  const changed = nodes.map(hasMarks);
  const isKept = changed.map(
    (is, index) => is || (parent !== "" && (changed[index - 1] || changed[index + 1])),
  );
  let heading = -1;
  for (const [index, { token }] of nodes.entries()) {
    if (token.type === "heading_open") heading = index;
    if (changed[index] && heading >= 0) isKept[heading] = true;
  }
  const last = isKept.lastIndexOf(true);
  const gapTag = GAP_TAGS[parent];
  return nodes.flatMap((node, index) => {
    if (changed[index]) return { ...node, children: fold(node.children, node.token.tag || node.token.type) };
    if (isKept[index] || !gapTag) return node;
    // A page need not say that it goes on above and below.
    const isAtEdge = parent === "" && (index === 0 || index > last);
    return !isAtEdge && (index === 0 || isKept[index - 1]) ? gapFor(gapTag, node) : [];
  });
}

function gapFor(tag: string, { children }: Node): Node {
  const dots = [makeText("⋯")];
  const content = tag === "tr" ? children.map((_, index) => makeNode("td", index === 0 ? dots : [])) : dots;
  return makeNode(tag, content, { class: "gap" });
}

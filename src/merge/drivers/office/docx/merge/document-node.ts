import { clipped } from "../../../../../model/describe.ts";
import type { Kind, Node, Report } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS } from "../../../../sides.ts";
import { mergeFormats } from "../format.ts";
import type { Block, Run } from "../model.ts";
import type { Sentence } from "../read/sentences.ts";
import type { Version } from "../read/version.ts";

/** A node of a document. Its `value` is its words with tokens for all else, and its `source` adds the unstable settings. */
export interface DocumentNode extends Node {
  readonly origin: Version;
  readonly children?: readonly DocumentNode[];
  readonly label?: string;
  /** A sentence has no block, and neither has a heading with the text under it. */
  readonly block?: Block;
  readonly sentence?: Sentence;
  /** The spaces at the end of a paragraph. */
  readonly trailingSpace?: Run[];
  /** The paragraphs that a writer split this one into. */
  readonly parts?: DocumentNode[];
}

const MAX_LABEL_LENGTH = 40;
/** These hide or strike out what they apply to, so they clash with an edit of it. */
const HIDING = ["pPr/rPr/del", "pPr/rPr/moveFrom", "trPr/del", "tcPr/cellDel", "tcPr/vMerge", "tcPr/hMerge"];

export function labelOf(node: Node): string | undefined {
  return (node as DocumentNode).label;
}

export function quoted(text: string): string {
  return JSON.stringify(clipped(text.replace(/\s+/g, " "), MAX_LABEL_LENGTH));
}

export function parentNode(
  kind: Kind,
  block: Block,
  children: DocumentNode[],
  separator: string,
  end = "",
): DocumentNode {
  const { origin, format } = block;
  const [source, value] = (["detail", "meaning"] as const).map(
    (level) =>
      children.map((child) => (level === "detail" ? child.source : child.value)).join(separator) +
      end +
      origin.tokens.formatting(format[level], () => format.describe()),
  ) as [string, string];
  return { kind, origin, block, children, source, value: value === source ? source : value };
}

/** Gives all three versions the merged format. */
export function alignFormats(all: Sides<Node>, report: Report): Sides<DocumentNode> {
  const nodes = all as Sides<DocumentNode>;
  const blocks = mapSides(nodes, ({ block }) => block as Block);
  const content = ({ children = [] }: Node) => children.map(({ value }) => value).join("\n");
  for (const side of WRITERS) {
    const hides = HIDING.some(
      (key) =>
        blocks[side].format.get(key) !== blocks.base.format.get(key) &&
        ![undefined, "restart"].includes(blocks[side].format.get(key)),
    );
    const other = content(nodes[otherWriter(side)]);
    if (hides && other !== content(nodes.base) && !(report.agree && other === content(nodes[side])))
      return clashWhole(nodes, report, "");
  }
  const format = mergeFormats(
    mapSides(blocks, (block) => block.format),
    mapSides(nodes, ({ origin }) => origin),
    report,
  );
  return mapSides(nodes, (node, side) => ({ ...node, block: { ...blocks[side], format } }));
}

/** Records a clash over all of a node, and gives the winner's as every version. */
export function clashWhole(nodes: Sides<DocumentNode>, report: Report, where: string): Sides<DocumentNode> {
  const winner =
    nodes[
      report.clash(
        where,
        mapSides(nodes, ({ value }) => value),
      )
    ];
  return mapSides(nodes, () => winner);
}

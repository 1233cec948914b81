import type { Budget } from "../../../../budget.ts";
import type { Node } from "../../../../engine/node.ts";
import { match } from "../../../../engine/pairing.ts";
import { Siblings } from "../../../../engine/siblings.ts";
import { withCarrierXml } from "../format.ts";
import type { DocumentNode } from "../merge/document-node.ts";
import { blockNode } from "../merge/nodes.ts";
import type { Block, Run } from "../model.ts";
import { joinSentences, type Sentence } from "../read/sentences.ts";
import { isSectionBreak } from "../section-breaks.ts";

/**
 * Restates a merged block with the carrier's own XML wherever that says the same, so that only edits come over from
 * the other side, and not what its program made of the rest. `keepsUnstable` says that LibreOffice converted that side.
 */
export function reuseCarrierXml(merged: Block, own: Block, keepsUnstable: boolean, budget: Budget): Block {
  if (merged === own || merged.type !== own.type || isSectionBreak(merged) !== isSectionBreak(own))
    return merged;
  const says = ({ value, source }: Node) => (keepsUnstable ? value : source);
  if (["paragraph", "object", "contents"].includes(merged.type)) {
    const [node, ownNode] = [blockNode(merged), blockNode(own)];
    if (says(node) === says(ownNode)) return own;
    if (merged.type !== "paragraph") return merged;
    const format = withCarrierXml(own.format, merged.format, keepsUnstable);
    // The carrier's runs may repeat what its style gave them.
    const isRestyled = format.get("pPr/pStyle") !== own.format.get("pPr/pStyle");
    const runs = isRestyled ? merged.runs : ownSentences(node, ownNode, says, keepsUnstable);
    return { ...merged, origin: own.origin, element: own.element, format, runs, isUnchanged: false };
  }
  const partners = partnersOf(merged.blocks, own.blocks, budget);
  const isRestyled = merged.format.get("tblPr/tblStyle") !== own.format.get("tblPr/tblStyle");
  const blocks = merged.blocks.map((block, at) => {
    const partner = own.blocks[partners[at] as number];
    return partner && !(isRestyled && own.origin.isFromLibreOffice)
      ? reuseCarrierXml(block, partner, keepsUnstable, budget)
      : block;
  });
  const isOtherControl =
    merged.type === "control" &&
    blockNode({ ...merged, blocks: [] }).value !== blockNode({ ...own, blocks: [] }).value;
  return {
    ...(isOtherControl ? merged : own),
    format: withCarrierXml(own.format, merged.format, keepsUnstable),
    blocks,
  };
}

function partnersOf(merged: Block[], own: Block[], budget: Budget): ArrayLike<number> {
  if (merged.length === own.length && (own.length === 1 || own[0]?.type === "cell")) return [...own.keys()];
  const textOf = (block: Block): string =>
    block.type === "row" ? block.blocks.map(textOf).join("\n") : blockNode(block).value;
  const plain = (block: Block): Node => {
    const value = textOf(block);
    return { kind: { name: block.type, order: "listed" }, source: value, value };
  };
  return match(new Siblings({ base: own.map(plain), theirs: merged.map(plain), mine: [] }, budget), "theirs")
    .toBase;
}

function ownSentences(
  node: DocumentNode,
  own: DocumentNode,
  says: (node: Node) => string,
  keepsUnstable: boolean,
): Run[] {
  const sentences = new Map(own.children?.map((child) => [says(child), child.sentence]));
  const keyOf = ({ object }: Run) =>
    object?.detail && object.meaning + (keepsUnstable ? "" : object.detail) + object.anchor;
  const objects = new Map(own.block?.runs.map((run) => [keyOf(run), run.object]));
  const restated = (node.children ?? []).map((child): Sentence => {
    const sentence = child.sentence as Sentence;
    const same = sentences.get(says(child));
    sentences.delete(says(child));
    const anchors = ({ runs }: Sentence) =>
      runs.map(({ object }) => (object?.meaning && object.anchor) || "").join("");
    if (same && anchors(same) === anchors(sentence)) return { ...sentence, runs: same.runs };
    return {
      ...sentence,
      runs: sentence.runs.map((run) =>
        keyOf(run) ? { ...run, object: objects.get(keyOf(run)) ?? run.object } : run,
      ),
    };
  });
  return [...joinSentences(restated), ...(node.trailingSpace ?? [])];
}

import {
  type Child,
  type Combined,
  isCombined,
  type Merged,
  nodeOf,
  type Texts,
} from "../../../../engine/node.ts";
import { allSides, mapSides, type Side, WRITERS } from "../../../../sides.ts";
import { NO_FORMAT } from "../format.ts";
import type { Block } from "../model.ts";
import { joinSentences, type Sentence } from "../read/sentences.ts";
import { placedCells } from "../table-grid.ts";
import type { DocumentNode } from "./document-node.ts";
import { misplacedItems } from "./list-items.ts";
import { BREAK } from "./splits.ts";

/** Told of edits that each apply, but do not fit together. Returns the winner. */
export type OnClash = (where: string, texts: Texts) => Side;

/** The blocks that a merged node stands for. */
export function toBlocks(merged: Merged, onClash: OnClash): Block[] {
  const node = nodeOf(merged) as DocumentNode;
  const { block } = node;
  if (!isCombined(merged)) {
    if (block && !node.parts) return [block];
    return (node.parts ?? node.children ?? []).flatMap((child) => toBlocks(child, onClash));
  }
  if (block?.type === "paragraph")
    return paragraphsOf(
      node,
      merged.children.map((child) => child.merged as DocumentNode),
    );
  const blocks = withoutMisplacedItems(merged, onClash).flatMap((child) => toBlocks(child.merged, onClash));
  checkMergedCells(merged, blocks, onClash);
  if (!block) return blocks;
  return [
    {
      ...block,
      blocks: block.type === "table" || block.type === "row" ? blocks : withNeededParagraphs(block, blocks),
    },
  ];
}

/** One paragraph, unless a writer split it. A part whose sentences the other writer deleted is gone. */
function paragraphsOf(node: DocumentNode, children: DocumentNode[]): Block[] {
  const starts = [-1, ...children.flatMap(({ kind }, at) => (kind === BREAK ? at : []))];
  return starts.flatMap((start, at) => {
    const end = starts[at + 1] ?? children.length;
    const block = (children[start] ?? node).block as Block;
    const sentences = children.slice(start + 1, end).map(({ sentence }) => sentence as Sentence);
    if (starts.length > 1 && sentences.length === 0 && block.runs.length > 0) return [];
    const { trailingSpace = [] } = children[end] ?? node;
    return { ...block, runs: [...joinSentences(sentences), ...trailingSpace], isUnchanged: false };
  });
}

/** An item that has lost its list or its parent is a clash, and stays only if its writer wins. */
function withoutMisplacedItems(merged: Combined, onClash: OnClash): Child[] {
  const lost = new Set<Child>();
  for (const side of WRITERS) {
    for (const child of misplacedItems(merged, side)) {
      const { label = "a new item", value } = nodeOf(child.merged) as DocumentNode;
      const texts = { base: "", theirs: null, mine: null, [side]: value };
      if (onClash(`the list around ${label}`, texts) !== side) lost.add(child);
    }
  }
  return merged.children.filter((child) => !lost.has(child));
}

function checkMergedCells(merged: Combined, blocks: Block[], onClash: OnClash): void {
  const nodes = mapSides(merged.sides, (node) => node as DocumentNode);
  const breaksMergedCells =
    nodes.base.block?.type === "table" &&
    unmatchedMergedCells(blocks) >
      Math.max(...allSides(nodes).map(({ block }) => unmatchedMergedCells(block?.blocks ?? [])));
  if (breaksMergedCells)
    onClash(
      "the merged cells of a table",
      mapSides(nodes, ({ value }) => value),
    );
}

/** How many cells continue one above them that is not merged. */
function unmatchedMergedCells(rows: Block[]): number {
  let count = 0;
  let above = new Set<string>();
  for (const row of rows) {
    const merged = placedCells(row).filter(({ cell }) => cell.format.get("tcPr/vMerge"));
    count += merged.filter(
      ({ cell, column, span }) =>
        cell.format.get("tcPr/vMerge") === "continue" && !above.has(`${column} ${span}`),
    ).length;
    above = new Set(merged.map(({ column, span }) => `${column} ${span}`));
  }
  return count;
}

/** Word joins tables that touch, and needs a paragraph at the end of a cell, a header or a note. */
function withNeededParagraphs(parent: Block, blocks: Block[]): Block[] {
  const blank: Block = {
    ...parent,
    type: "paragraph",
    format: NO_FORMAT,
    blocks: [],
    runs: [],
    isUnchanged: false,
  };
  const areNeighbours = (a: Block, b: Block) =>
    a.origin === b.origin &&
    a.element.end <= b.element.start &&
    !a.element.document.slice(a.element.end, b.element.start).includes("<w:p");
  const spaced = blocks.flatMap((block, at) => {
    const previous = blocks[at - 1];
    return block.type === "table" && previous?.type === "table" && !areNeighbours(previous, block)
      ? [blank, block]
      : block;
  });
  const isOpen =
    spaced.length === 0 ||
    (spaced.at(-1)?.type === "table" && parent.type !== "control" && parent.element.name !== "w:body");
  return isOpen ? [...spaced, blank] : spaced;
}

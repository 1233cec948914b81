import { groupBy } from "../../../../../collections/group-by.ts";
import type { Kind } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS } from "../../../../sides.ts";
import { type Block, plainText } from "../model.ts";
import { type DocumentNode, labelOf, quoted } from "./document-node.ts";
import { withKeys } from "./keys.ts";
import { orderAdditions } from "./list-items.ts";
import { withSplitsJoined } from "./splits.ts";

const LEVELS = 9;
const NUMBER = /^\d{1,2}([.)]|(\.\d{1,2})+\.?)\s+/;

const HEADING: Kind = { name: "heading", order: "listed", rank: -1, isTitle: true, duplicates: "one" };

/** One for each level. A deeper one ranks first, since after a shallower one it would be inside that. */
const SECTIONS = Array.from(
  { length: LEVELS + 1 },
  (_, level): Kind => ({
    name: "section",
    order: "listed",
    rank: LEVELS + 1 - level,
    isRenamable: true,
    isGroup: true,
    duplicates: "one",
    label: labelOf,
    align: (nodes) => withKeys(withSplitsJoined(nodes)),
    amend: orderAdditions,
  }),
);

function levelOf(block: Block): number {
  const level = block.sectionLevel ?? block.headingLevel;
  return level && plainText(block).trim() ? Math.min(level, LEVELS) : 0;
}

/** Puts what follows a heading under it, so that an addition stays under the heading that it was made to. */
export function outlineOf(blocks: Block[], blockNode: (block: Block) => DocumentNode): DocumentNode[] {
  let at = 0;
  const hasOneTitle = blocks.filter((block) => levelOf(block) === 1).length === 1;
  const sectionNode = (heading: Block, level: number): DocumentNode => {
    const title = plainText(heading).trim();
    const node = blockNode(heading);
    const kind: Kind = { ...node.kind, ...HEADING };
    const children = [{ ...node, kind, key: "", label: "heading" }, ...readUnder(level)];
    const isDocumentTitle = level === 1 && hasOneTitle && heading === blocks[0];
    return {
      kind: SECTIONS[level] as Kind,
      origin: heading.origin,
      key: isDocumentTitle ? "" : title.toLowerCase().replace(NUMBER, ""),
      label: `section ${quoted(title)}`,
      children,
      source: children.map(({ source }) => source).join("\n"),
      value: children.map(({ value }) => value).join("\n"),
    };
  };
  const readUnder = (outer: number): DocumentNode[] => {
    const nodes: DocumentNode[] = [];
    for (let block = blocks[at]; block; block = blocks[at]) {
      const level = levelOf(block);
      if (level > 0 && level <= outer) break;
      at++;
      nodes.push(level === 0 ? blockNode(block) : sectionNode(block, level));
    }
    return nodes;
  };
  return readUnder(0);
}

/** A body's sentences and cells that occur once, and the headings that they are under. */
class Headings {
  readonly byText = new Map<string, Block>();
  readonly above = new Map<Block, Block | undefined>();
  /** The texts from each heading up to the next one. */
  readonly under = new Map<Block, string[]>();

  constructor({ blocks }: Block) {
    const pieces = blocks.flatMap((block) => piecesOf(block).map((text) => ({ text, block })));
    for (const [text, [only, second]] of groupBy(pieces, (piece) => piece.text))
      if (text && only && !second) this.byText.set(text, only.block);
    let heading: Block | undefined;
    for (const block of blocks) {
      this.above.set(block, heading);
      if (levelOf(block) > 0) {
        heading = block;
        this.under.set(block, []);
      }
      for (const text of heading ? piecesOf(block) : [])
        if (this.byText.has(text)) this.under.get(heading as Block)?.push(text);
    }
  }

  /** The block that says what a heading of another version does. */
  like(heading: Block | undefined): Block | undefined {
    return heading && this.byText.get(plainText(heading).trim());
  }

  /** The headings that `other` lacks, where it has most of their text under the heading before. */
  dividing(other: Headings): Block[] {
    const found = new Set<Block>();
    /** The heading of `other` that the text so far is under. Null if it has none like it. */
    let open: Block | undefined | null;
    for (const [heading, texts] of this.under) {
      const same = other.like(heading);
      const kept = texts.flatMap((text) => other.byText.get(text) ?? []);
      const inPlace = kept.filter((block) => other.above.get(block) === open);
      if (same && other.under.has(same)) open = same;
      else if (inPlace.length > 0 && inPlace.length * 2 > kept.length) found.add(heading);
      else open = other.above.get(kept[0] as Block) ?? (kept.length > 0 ? null : open);
    }
    return [...found];
  }
}

function piecesOf(block: Block): string[] {
  const text = plainText(block).trim();
  return block.headingLevel ? [text] : text.split(/(?<=\p{Sentence_Terminal}) |\n/u);
}

/**
 * Gives the three bodies the same outline where the text stayed in place. A heading that a writer put above existing
 * text, or took from above it, counts as a plain paragraph, and one with a new level keeps its old place.
 * Otherwise all the text under it would look deleted, and added elsewhere.
 */
export function alignOutlines(bodies: Sides<Block>): void {
  const headings = mapSides(bodies, (body) => new Headings(body));
  const plain: (Block | undefined)[] = [];
  for (const side of WRITERS) {
    const [base, own, other] = [headings.base, headings[side], headings[otherWriter(side)]];
    for (const heading of own.dividing(base)) plain.push(heading, other.like(heading));
    for (const heading of base.dividing(own)) {
      const texts = base.under.get(heading) as string[];
      const isTextKept = texts.filter((text) => own.byText.has(text)).length * 2 > texts.length - 1;
      if (isTextKept) plain.push(heading, other.like(heading));
    }
    for (const heading of own.under.keys()) {
      const old = base.like(heading);
      if (!old || !base.under.has(old)) continue;
      const [above, oldAbove] = [base.like(own.above.get(heading)), base.above.get(old)];
      // The heading above may have been reworded.
      if (above === oldAbove || (!above && !own.like(oldAbove))) heading.sectionLevel = old.headingLevel;
    }
  }
  for (const heading of plain) if (heading) heading.sectionLevel = 0;
}

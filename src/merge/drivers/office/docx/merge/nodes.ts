import { clipped } from "../../../../../model/describe.ts";
import type { Kind, Node, Report } from "../../../../engine/node.ts";
import { allSides, mapSides, pickChanged, type Sides } from "../../../../sides.ts";
import { settingOf } from "../../../setting.ts";
import { type Block, plainText, textOfRuns } from "../model.ts";
import { controlMeaning } from "../read/elements.ts";
import { joinSentences, type Sentence, sentencesOf, sentenceText } from "../read/sentences.ts";
import type { Version } from "../read/version.ts";
import { alignFormats, clashWhole, type DocumentNode, labelOf, parentNode } from "./document-node.ts";
import { keepListsTogether } from "./list-items.ts";
import { blendSentences } from "./sentence.ts";
import { TableNodes } from "./tables.ts";

const MAX_LABEL_LENGTH = 40;
const HEADING_LEVELS = 9;

const setting = (node: Node) => {
  const { sentence, block } = node as DocumentNode;
  return settingOf({ source: textOfRuns(sentence?.runs ?? block?.runs ?? []) });
};

const SENTENCE: Kind = {
  name: "sentence",
  order: "prose",
  label: labelOf,
  setting,
  blend(all, agree, budget) {
    const sentence = blendSentences(all as Sides<DocumentNode>, { agree, budget, nodeOf });
    return sentence && { ...all.theirs, ...sentenceNode(sentence, (all.theirs as DocumentNode).origin) };
  },
};
const PARAGRAPH: Kind = {
  name: "paragraph",
  order: "prose",
  label: labelOf,
  setting,
  align: alignParagraphs,
};
const BLANK: Kind = { ...PARAGRAPH, duplicates: "one" };
const ITEM: Kind = { ...PARAGRAPH, order: "listed" };
const HEADING: Kind = { ...PARAGRAPH, name: "heading", order: "listed", rank: -1, duplicates: "one" };
const OBJECT: Kind = { name: "object", order: "prose" };
const STORY: Kind = {
  name: "text",
  order: "free",
  duplicates: "one",
  label: labelOf,
  align: alignStories,
  amend: keepListsTogether,
};
const CONTROL: Kind = { ...STORY, name: "content control", order: "prose", duplicates: undefined };
/** One for each level. A deeper one ranks first, since after a shallower one it would be inside that. */
const SECTIONS = Array.from(
  { length: HEADING_LEVELS + 1 },
  (_, level): Kind => ({
    name: "section",
    order: "listed",
    rank: HEADING_LEVELS + 1 - level,
    isRenamable: true,
    isGroup: true,
    duplicates: "one",
    label: labelOf,
    amend: STORY.amend,
  }),
);

const TABLES = new TableNodes(nodeOf);

export function nodeOf(block: Block): DocumentNode {
  return block.origin.once("node", block, () => readNode(block));
}

function readNode(block: Block): DocumentNode {
  const { type, origin, element } = block;
  if (type === "paragraph") return paragraphNode(block);
  if (type === "table") return TABLES.nodeOf(block);
  if (type === "object")
    return { ...sentenceNode({ runs: block.runs }, origin), kind: OBJECT, block, sentence: undefined };
  const children = type === "story" ? outlineOf(block.blocks) : block.blocks.map(nodeOf);
  if (type !== "control") return parentNode(STORY, block, children, "\n");
  return parentNode(
    CONTROL,
    block,
    children,
    "\n",
    origin.tokens.object(`control ${controlMeaning(element)}`, ""),
  );
}

function sentenceNode(sentence: Sentence, origin: Version): DocumentNode {
  const source = sentenceText(sentence, origin.tokens, "detail");
  const hasDetail = sentence.runs.some(({ format, object }) => object || format.detail !== format.meaning);
  return {
    kind: SENTENCE,
    origin,
    sentence,
    source,
    value: hasDetail ? sentenceText(sentence, origin.tokens, "meaning") : source,
  };
}

function paragraphNode(block: Block): DocumentNode {
  const { sentences, trailingSpace } = sentencesOf(block.runs);
  const text = textOfRuns(block.runs).trim();
  const children = sentences.map((sentence) => sentenceNode(sentence, block.origin));
  const node = parentNode(
    block.listDepth ? ITEM : text ? PARAGRAPH : BLANK,
    block,
    children,
    " ",
    textOfRuns(trailingSpace),
  );
  return { ...node, trailingSpace, label: text ? `paragraph ${quoted(text)}` : undefined };
}

/** Puts what follows a heading under it, so that an addition stays under the heading that it was made to. */
function outlineOf(blocks: Block[]): DocumentNode[] {
  let at = 0;
  const levelOf = (block: Block) =>
    block.headingLevel && plainText(block).trim() ? Math.min(block.headingLevel, HEADING_LEVELS) : 0;
  const hasOneTitle = blocks.filter((block) => levelOf(block) === 1).length === 1;
  const readUnder = (outer: number): DocumentNode[] => {
    const nodes: DocumentNode[] = [];
    for (
      let block = blocks[at];
      block && (levelOf(block) === 0 || levelOf(block) > outer);
      block = blocks[at]
    ) {
      at++;
      const level = levelOf(block);
      if (level === 0) {
        nodes.push(nodeOf(block));
        continue;
      }
      const title = plainText(block).trim();
      const children = [{ ...nodeOf(block), kind: HEADING, key: "", label: "heading" }, ...readUnder(level)];
      nodes.push({
        kind: SECTIONS[level] as Kind,
        origin: block.origin,
        key:
          level === 1 && hasOneTitle && block === blocks[0]
            ? ""
            : title.toLowerCase().replace(/^\d{1,2}([.)]|(\.\d{1,2})+\.?)\s+/, ""),
        label: `section ${quoted(title)}`,
        children,
        source: children.map(({ source }) => source).join("\n"),
        value: children.map(({ value }) => value).join("\n"),
      });
    }
    return nodes;
  };
  return readUnder(0);
}

function quoted(text: string): string {
  return JSON.stringify(clipped(text.replace(/\s+/g, " "), MAX_LABEL_LENGTH));
}

/** A lone sentence is the same one whatever it says, and two writers cannot both fill an empty paragraph. */
function alignParagraphs(all: Sides<Node>, report: Report): Sides<Node> {
  const nodes = alignFormats(all, report);
  const trailingSpaces = mapSides(nodes, ({ trailingSpace = [] }) => textOfRuns(trailingSpace));
  const { trailingSpace } = nodes[pickChanged(trailingSpaces) === trailingSpaces.theirs ? "theirs" : "mine"];
  const isOneUnit =
    nodes.base.children?.length === 0 || allSides(nodes).every(({ children = [] }) => children.length <= 1);
  return mapSides(nodes, (node) => {
    if (!isOneUnit) return { ...node, trailingSpace };
    const runs = joinSentences(node.children?.map(({ sentence }) => sentence as Sentence) ?? []);
    return { ...node, trailingSpace, children: [theOnly(sentenceNode({ runs }, node.origin))] };
  });
}

function alignStories(all: Sides<Node>, report: Report): Sides<Node> {
  // A content control's own settings are kept from one side.
  const controls = mapSides(all as Sides<DocumentNode>, ({ block }) =>
    block?.type === "control" ? controlMeaning(block.element) : "",
  );
  if (controls.mine !== controls.base) return clashWhole(all as Sides<DocumentNode>, report, "");
  const nodes = alignFormats(all, report);
  const hasOneParagraph = allSides(nodes).every(
    ({ children }) =>
      children?.length === 1 &&
      nodes.base.block?.element.name !== "w:body" &&
      children[0]?.block?.type === "paragraph",
  );
  return hasOneParagraph
    ? mapSides(nodes, (node) => ({ ...node, children: node.children?.map(theOnly) }))
    : nodes;
}

function theOnly(node: DocumentNode): DocumentNode {
  return { ...node, key: "", label: "" };
}

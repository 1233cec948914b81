import type { Kind, Node, Report } from "../../../../engine/node.ts";
import { allSides, mapSides, pickChanged, type Sides } from "../../../../sides.ts";
import { settingOf } from "../../../setting.ts";
import { type Block, textOfRuns } from "../model.ts";
import { controlMeaning } from "../read/content-controls.ts";
import { entriesOf, settingsOfContents } from "../read/contents.ts";
import { joinSentences, type Sentence, sentencesOf, sentenceText } from "../read/sentences.ts";
import type { Version } from "../read/version.ts";
import { isSectionBreak } from "../section-breaks.ts";
import { alignFormats, clashWhole, type DocumentNode, labelOf, parentNode, quoted } from "./document-node.ts";
import { withKeys } from "./keys.ts";
import { orderAdditions } from "./list-items.ts";
import { outlineOf } from "./outline.ts";
import { blendSentences } from "./sentence.ts";
import { formatParts, withBreaksLast, withSplitsJoined } from "./splits.ts";
import { tableNode } from "./tables.ts";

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
    const sentence = blendSentences(all as Sides<DocumentNode>, { agree, budget, blockNode });
    return sentence && { ...all.theirs, ...sentenceNode(sentence, (all.theirs as DocumentNode).origin) };
  },
};
const PARAGRAPH: Kind = {
  name: "paragraph",
  order: "prose",
  label: labelOf,
  setting,
  align: alignParagraphs,
  amend: withBreaksLast,
};
const EMPTY: Kind = {
  ...PARAGRAPH,
  duplicates: "one",
  isRenamable: true,
  label: (node, ordinal) => labelOf(node) ?? `paragraph ${ordinal()}`,
};
const ITEM: Kind = { ...PARAGRAPH, order: "listed" };
const SECTION_BREAK: Kind = {
  ...PARAGRAPH,
  name: "section break",
  isRenamable: true,
  label: (_, ordinal) => `section break ${ordinal()}`,
};
const CONTENTS: Kind = {
  name: "table of contents",
  order: "prose",
  settle: ({ theirs, mine }) => (theirs.value === mine.value ? "theirs" : undefined),
};
const OBJECT: Kind = { name: "object", order: "prose" };
const STORY: Kind = {
  name: "text",
  order: "free",
  duplicates: "one",
  label: labelOf,
  align: alignStories,
  amend: orderAdditions,
};
const CONTROL: Kind = { ...STORY, name: "content control", order: "prose", duplicates: undefined };
export function blockNode(block: Block): DocumentNode {
  return block.origin.once("node", block, () => readNode(block));
}

function readNode(block: Block): DocumentNode {
  const { type, origin, element } = block;
  if (type === "paragraph") return paragraphNode(block);
  if (type === "table") return tableNode(block, blockNode);
  if (type === "contents") return contentsNode(block);
  if (type === "object")
    return { ...sentenceNode({ runs: block.runs }, origin), kind: OBJECT, block, sentence: undefined };
  const children = type === "story" ? outlineOf(block.blocks, blockNode) : block.blocks.map(blockNode);
  if (type !== "control") return parentNode(STORY, block, children, "\n");
  return parentNode(
    CONTROL,
    block,
    children,
    "\n",
    origin.tokens.object(`control ${controlMeaning(element)}`, ""),
  );
}

function contentsNode(block: Block): DocumentNode {
  const { origin } = block;
  const entries = entriesOf(block);
  const value = origin.tokens.object(
    `contents ${entries} ${settingsOfContents(block)}`,
    `table of contents: ${entries}`,
  );
  const detail = block.blocks.map((child) => blockNode(child).source).join("\n");
  return { kind: CONTENTS, origin, block, value, source: value + origin.tokens.object(detail, "") };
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
  const kept = block.runs.filter(({ wrappers }) => !wrappers.some(({ element }) => element.name === "w:del"));
  const children = sentences.map((sentence) => sentenceNode(sentence, block.origin));
  const kind = block.listDepth ? ITEM : text ? PARAGRAPH : isSectionBreak(block) ? SECTION_BREAK : EMPTY;
  const node = parentNode(kind, block, children, " ", textOfRuns(trailingSpace));
  const key = kind === SECTION_BREAK ? sectionKey(block) : undefined;
  return {
    ...node,
    key,
    trailingSpace,
    label: text ? `paragraph ${quoted(textOfRuns(kept).trim() || text)}` : undefined,
  };
}

/** A section break has no words, so it is known by its number, unless a writer added or deleted one. */
function sectionKey({ origin, element }: Block): string | undefined {
  const { sections, base = origin } = origin;
  const index = sections.findIndex(({ parent }) => parent?.parent === element);
  return sections.length === base.sections.length ? String(index + 1) : undefined;
}

/** A lone sentence is the same one whatever it says, and two writers cannot both fill an empty paragraph. */
function alignParagraphs(all: Sides<Node>, report: Report): Sides<Node> {
  const nodes = alignFormats(formatParts(all as Sides<DocumentNode>, report), report);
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
  const nodes = alignFormats(withSplitsJoined(all), report);
  const hasOneParagraph = allSides(nodes).every(
    ({ children }) =>
      children?.length === 1 &&
      nodes.base.block?.element.name !== "w:body" &&
      children[0]?.block?.type === "paragraph",
  );
  return hasOneParagraph
    ? mapSides(nodes, (node) => ({ ...node, children: node.children?.map(theOnly) }))
    : withKeys(nodes);
}

function theOnly(node: DocumentNode): DocumentNode {
  return { ...node, key: "", label: "" };
}

import markdownIt, { type Token } from "markdown-it";
import { Span, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { linesOf } from "./code.ts";
import { type Block, listKind } from "./markdown-list.ts";
import { isTableRule, markdownTable } from "./markdown-table.ts";
import { PARAGRAPH } from "./sentences.ts";

const parser = markdownIt({ html: true, maxNesting: 40 }).disable(["reference", "table", "lheading"]);

// Without an empty line before them, these would go on with the item or paragraph above.
parser.block.ruler.before(
  "paragraph",
  "label",
  (state, line, _end, isLookingAhead) => {
    if (!isLookingAhead) return false;
    const words = state.src
      .slice((state.bMarks[line] as number) + (state.tShift[line] as number), state.eMarks[line])
      .trimEnd();
    const leavesItem =
      (state.sCount[line] as number) < state.blkIndent && /^\p{Lu}/u.test(words) && LEAD_IN.test(words);
    return leavesItem || isLabel(words) || DEFINED_NAME.test(words);
  },
  { alt: ["paragraph"] },
);

const DEFINED_NAME = /^\[([^\]\n]{1,200})\]:/;
/** A short line that introduces what follows it, as "Approved:" does. */
const LEAD_IN = /^[^\n]{1,200}:[*_]*$|^[^\n.!?。]{1,80}$/;

const HAS_SENTENCE = /\p{Sentence_Terminal}(\s|$)|:\s*\n|[。！？]/u;

const NONE: Block[] = [];

/** A footnote, or the target of a link. Its name must be unique. */
const DEFINITION: TextKind = {
  ...PARAGRAPH,
  name: "definition",
  order: "listed",
  setting: undefined,
  isRenamable: false,
  duplicates: "one",
};
const VERBATIM: TextKind = { name: "code block", order: "prose", read: linesOf };
const LIST = listKind(
  (text, blocks, first) => spansOf(text, blocks, first, true),
  (between) => blockGap(between),
);

/** Blocks that were never neighbours need an empty line between them, or one would go on into the other. */
export const blockGap: NonNullable<TextKind["gap"]> = ({ previous, next, nearby }) => {
  const standsApart =
    previous.kind.name === "heading" ||
    (previous.kind === DEFINITION && next.kind === DEFINITION) ||
    next.kind.name === "section" ||
    (isLabel(next.source.split("\n", 1)[0] as string) && previous.kind.name !== "table");
  return nearby !== undefined && (standsApart || /\n[^\n]*\n/.test(nearby)) ? nearby : "\n\n";
};

/** The paragraphs, lists, tables and code in a stretch of whole lines that has no heading. */
export function blocksIn(text: string, start: number, end: number): Span[] {
  if (withoutSpaceBefore(text, end, start) <= start) return [];
  const source = text.slice(start, end);
  const starts = [start];
  for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) starts.push(start + at + 1);
  starts.push(end);
  const state = new parser.block.State(source.replaceAll("\r", " "), parser, {}, []);
  const root: Block = { type: "", map: [0, 0], blocks: [], starts };
  const open = [root];
  const ignored = new state.Token("", "", 0);
  // The parser's own tokens would take most of the time of a long list. It fills in `map` on whatever it is given.
  state.push = (type, _tag, nesting) => {
    state.level += nesting;
    if (nesting < 0) open.pop();
    if (nesting < 0 || type === "inline") return ignored;
    const block: Block = { type, map: root.map, blocks: type.includes("list") ? [] : NONE, starts };
    const parent = open[open.length - 1] as Block;
    if (parent.blocks !== NONE) parent.blocks.push(block);
    if (nesting > 0) open.push(block);
    return block as unknown as Token;
  };
  parser.block.tokenize(state, 0, state.lineMax);
  return spansOf(text, root.blocks, start);
}

/** No span starts before `first`, which in an item lies after its marker. */
function spansOf(text: string, blocks: Block[], first: number, isItem = false): Span[] {
  const spans: Span[] = [];
  for (const block of blocks.flatMap((each) =>
    each.type === "paragraph_open" ? splitParagraph(text, each) : each,
  )) {
    const start = Math.max(first, block.starts[block.map[0]] as number);
    const end = withoutSpaceBefore(text, block.starts[block.map[1]] as number, start);
    const previous = spans.at(-1);
    const defined = text[start] === "[" ? DEFINED_NAME.exec(text.slice(start, end))?.[1] : undefined;
    const leadIn = () =>
      previous?.kind === PARAGRAPH && !(isItem && spans.length === 1) && LEAD_IN.test(previous.source)
        ? previous.source
        : "";
    if (block.type.endsWith("list_open")) spans.push(new Span(LIST, text, start, end, leadIn(), block));
    else if (block.type === "table") spans.push(markdownTable(text, start, end, leadIn()));
    else if (!/^(paragraph|blockquote)/.test(block.type)) spans.push(new Span(VERBATIM, text, start, end));
    else if (defined) spans.push(new Span(DEFINITION, text, start, end, defined.toLowerCase()));
    else {
      // Bare lines that are all that a section holds are a list without bullets, and known by their section as a list is.
      const isList = !isItem && blocks.length === 1 && !HAS_SENTENCE.test(text.slice(start, end));
      spans.push(new Span(PARAGRAPH, text, start, end, isList ? "" : undefined));
    }
  }
  return spans;
}

/** Finds the tables in a paragraph. The parser's own rule would make three tokens of each cell. */
function splitParagraph(text: string, block: Block): Block | Block[] {
  const { map, starts } = block;
  const [from, to] = map;
  if (to - from === 1) return block;
  const line = (at: number) => text.slice(starts[at], starts[at + 1]).trimEnd();
  const beginnings = new Map([[from, block.type]]);
  let isInTable = false;
  for (let at = from; at < to; at++) {
    const words = line(at);
    const wasInTable: boolean = isInTable;
    isInTable = words.includes("|") && (wasInTable || (at + 1 < to && isTableRule(line(at + 1))));
    if (isInTable !== wasInTable) beginnings.set(at, isInTable ? "table" : block.type);
  }
  const firstLines = [...beginnings.keys()];
  return [...beginnings].map(([at, type], index) => ({
    ...block,
    type,
    map: [at, firstLines[index + 1] ?? to],
  }));
}

/** A longer line that ends in a colon, or one in lower case, is rather the end of a wrapped sentence. */
function isLabel(line: string): boolean {
  return line.length <= 40 && /^\W*\p{Lu}.*:[*_]*\r?$/u.test(line);
}

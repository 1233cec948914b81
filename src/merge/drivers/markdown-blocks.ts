import markdownIt, { type Token } from "markdown-it";
import { allSides } from "../sides.ts";
import { Span, skip, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { linesOf } from "./code.ts";
import { markdownTable } from "./markdown-table.ts";
import { PARAGRAPH } from "./sentences.ts";

const parser = markdownIt({ html: true, maxNesting: 40 }).disable(["reference", "table", "lheading"]);

const MARKER = /[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]*/y;
const NUMBER = /^([ \t]*)(\d{1,9})(?=[.)])/;
const CHECKBOX = /\[[ xX]\]/y;
const TABLE_RULE =
  /^[ \t]*\|?(?=[^\n]*\|)[ \t]*:?-+:?[ \t]*(\|[ \t]*:?-+:?[ \t]*)*\|?[ \t]*\r?$|^[ \t]*\|[ \t]*:?-+:?[ \t]*\r?$/;
/** A short line that introduces what follows it, as "Approved:" does. */
const LEAD_IN = /^[^\n]{1,200}:[*_]*$|^[^\n.!?。]{1,80}$/;
const LABEL_LINE = /:[*_]*\r?$/;

/** A block as the parser found it, in lines of `Lines`. */
interface Block {
  type: string;
  from: number;
  to: number;
  blocks: Block[];
  /** The offset of each line, and of the end. */
  starts: number[];
}

const VERBATIM: TextKind = { name: "code block", order: "prose", read: linesOf };
/** A tick vouches for all of a task's words, so they are one unit. */
const TASK: TextKind = { name: "paragraph", order: "prose", label: () => "" };
const ITEM_TEXT: TextKind = { ...PARAGRAPH, label: () => "" };

const ITEM: TextKind<Block> = {
  name: "item",
  order: "listed",
  isRenamable: true,
  isGroup: true,
  read({ text, start, data }) {
    const first = skip(MARKER, text, start);
    const blocks = spansOf(text, data.blocks, first, true);
    const [lead] = blocks;
    if (lead?.kind !== PARAGRAPH) return blocks;
    const kind = skip(CHECKBOX, text, first) > first ? TASK : ITEM_TEXT;
    return blocks.with(0, new Span(kind, text, lead.start, lead.end, "text"));
  },
  gap: (between) => (between.next.kind === LIST ? (between.nearby ?? "\n") : blockGap(between)),
};

const LIST: TextKind<Block> = {
  name: "list",
  needsChildren: true,
  order: "prose",
  isRenamable: true,
  isGroup: true,
  label: () => "",
  read: ({ text, data, start }) =>
    data.blocks.map((item) => {
      const from = Math.max(start, item.starts[item.from] as number);
      const end = withoutSpaceBefore(text, item.starts[item.to] as number, from);
      const titleEnd = Math.min(end, item.starts[item.blocks[0]?.to ?? item.to] as number);
      const title = text.slice(skip(MARKER, text, from), titleEnd).replace(/^\[[ xX]\]/, "");
      return new Span(ITEM, text, from, end, title.trim(), item);
    }),
  finish({ pieces }, { sides }) {
    // Lists that count up go on doing so. Any other numbers are the writers' own.
    const numbers = allSides(sides).map(({ children = [] }) =>
      children.map(({ source }) => Number(NUMBER.exec(source)?.[2])),
    );
    const counts = numbers.every((all) => all.every((number, at) => number === (all[0] as number) + at));
    if (!counts || !numbers.some(({ length }) => length > 1)) return;
    const first = Math.min(...numbers.flatMap((all) => all.slice(0, 1)));
    pieces.forEach((piece, at) => {
      pieces[at] = piece.replace(NUMBER, (_, indent) => indent + (first + at));
    });
  },
};

/** Blocks that were never neighbours need an empty line between them, or one would go on into the other. */
export const blockGap: NonNullable<TextKind["gap"]> = ({ previous, next, nearby }) => {
  const standsApart =
    previous.kind.name === "heading" ||
    next.kind.name === "section" ||
    (LABEL_LINE.test(next.source.split("\n", 1)[0] as string) && previous.kind === PARAGRAPH);
  return nearby !== undefined && (standsApart || /\n[^\n]*\n/.test(nearby)) ? nearby : "\n\n";
};

/** The paragraphs, lists, tables and code in a stretch of whole lines that has no heading. */
export function blocksIn(text: string, start: number, end: number): Span[] {
  if (withoutSpaceBefore(text, end, start) <= start) return [];
  const source = text.slice(start, end);
  const starts = [start];
  for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) starts.push(start + at + 1);
  starts.push(end);
  const tokens: Token[] = [];
  parser.block.parse(source.replaceAll("\r", " "), parser, {}, tokens);
  const root: Block = { type: "", from: 0, to: 0, blocks: [], starts };
  const open = [root];
  for (const { type, map, nesting } of tokens) {
    if (nesting < 0) open.pop();
    if (!map || type === "inline") continue;
    const block = { type, from: map[0], to: map[1], blocks: [], starts };
    open.at(-1)?.blocks.push(block);
    if (nesting > 0) open.push(block);
  }
  return spansOf(text, root.blocks, start);
}

/** No span starts before `first`, which in an item lies after its marker. */
function spansOf(text: string, blocks: Block[], first: number, isItem = false): Span[] {
  const spans: Span[] = [];
  for (const block of blocks.flatMap((each) =>
    each.type === "paragraph_open" ? splitParagraph(text, each) : each,
  )) {
    const start = Math.max(first, block.starts[block.from] as number);
    const end = withoutSpaceBefore(text, block.starts[block.to] as number, start);
    const previous = spans.at(-1);
    const leadIn = () =>
      previous?.kind === PARAGRAPH && !(isItem && spans.length === 1) && LEAD_IN.test(previous.source)
        ? previous.source
        : "";
    if (block.type.endsWith("list_open")) spans.push(new Span(LIST, text, start, end, leadIn(), block));
    else if (block.type === "table") spans.push(markdownTable(text, start, end, leadIn()));
    else
      spans.push(
        new Span(/^(paragraph|blockquote)/.test(block.type) ? PARAGRAPH : VERBATIM, text, start, end),
      );
  }
  return spans;
}

/** A table, or a line such as "Rejected:", starts a block of its own even without an empty line before it. */
function splitParagraph(text: string, block: Block): Block[] {
  const { from, to, starts } = block;
  if (to - from === 1) return [block];
  const line = (at: number) =>
    text.slice(
      starts[at],
      (starts[at + 1] as number) - (text[(starts[at + 1] as number) - 1] === "\n" ? 1 : 0),
    );
  const parts = [{ ...block }];
  const begin = (at: number, type: string) => {
    const last = parts.at(-1) as Block;
    if (last.from === at) last.type = type;
    else parts.push({ ...block, type, from: at });
    if (last.from !== at) last.to = at;
  };
  for (let at = from; at < to; at++) {
    const hasPipe = line(at).includes("|");
    if (parts.at(-1)?.type === "table") {
      if (!hasPipe) begin(at, block.type);
    } else if (hasPipe && at + 1 < to && TABLE_RULE.test(line(at + 1))) begin(at, "table");
    else if (line(at).length <= 40 && LABEL_LINE.test(line(at)) && /^\W*\p{Lu}/u.test(line(at)))
      begin(at, block.type);
  }
  return parts;
}

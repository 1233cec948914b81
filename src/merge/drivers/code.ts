import { OverBudget } from "../budget.ts";
import { lineLabel, Span, skip, type TextDriver, type TextKind } from "../text/span.ts";

const MAX_DEPTH = 100;
const MAX_DECORATOR_LINES = 20;
const INDENT = /[ \t]*/y;
const CLOSER = /(?:[)\]}]+[,;)\]]*|<\/[\w.:-]+>|end|fi|done|esac);?[ \t]*\r?(?=\n|$)/y;
/** A line such as `) {` or `{` goes on with the block that the line above it began. */
const CONTINUATION = /[)\]}{]/y;
const DECORATOR = /@[\w.]+|#\[|\/\*|\/\/|#(?= )/y;
const SECTION = /^\[[^\]\n]+\][ \t]*$/;
const DEFINITION =
  /\b(?:def|class|function\*?|func|fn|struct|enum|interface|type|trait|module|const|let|var) ([\w$]+)/;
const ASSIGNMENT = /^[ \t]*(?:export )?([\w.$-]+)[ \t]*(?:=(?!=)|: )/;

interface Line {
  start: number;
  end: number;
  /** Where its text begins. */
  first: number;
}

/** Some of a text's lines, and how deep in blocks they lie. */
interface Stretch {
  lines: Line[];
  from: number;
  to: number;
  depth: number;
  /** The lines before this one introduce the block, and are not searched for blocks again. */
  body: number;
}

/** A line with the deeper ones under it and the one that closes it. A single line is a block without children. */
const BLOCK: TextKind<Stretch | undefined> = {
  name: "line",
  order: "code",
  isRenamable: true,
  label: lineLabel,
  read: ({ text, data }) => data && blocksIn(text, data),
};

const FILE: TextKind = { name: "code", order: "code", label: () => "", read: linesOf };

/** Code and unknown formats merge by line, inside blocks that are known by their indentation and their first line. */
export const code: TextDriver = { name: "text", read: (text) => new Span(FILE, text, 0, text.length) };

const ENTRY: TextKind = {
  name: "line",
  order: "listed",
  duplicates: "both",
  label: lineLabel,
};

const LOG: TextKind = {
  name: "log",
  order: "listed",
  isGroup: true,
  label: () => "",
  read: (span) => nonBlankLines(span).map(({ start, end }) => new Span(ENTRY, span.text, start, end)),
};

/** A log's lines stand each on its own. */
export const log: TextDriver = {
  name: "text",
  read: (text) => new Span(LOG, text, 0, text.length),
  concatenates: () => true,
};

/** Reads any span as code, such as a fenced block in Markdown. */
export function linesOf(span: Span): Span[] {
  const lines = nonBlankLines(span);
  return blocksIn(span.text, { lines, from: 0, to: lines.length, depth: 0, body: 0 });
}

export function nonBlankLines({ text, start: from, end: to }: Pick<Span, "text" | "start" | "end">): Line[] {
  const lines: Line[] = [];
  for (let start = from; start < to; ) {
    const lineFeed = text.indexOf("\n", start);
    const stop = lineFeed < 0 || lineFeed > to ? to : lineFeed;
    const end = text[stop - 1] === "\r" ? stop - 1 : stop;
    const first = skip(INDENT, text, start);
    if (first < end) lines.push({ start, end, first });
    start = stop + 1;
  }
  return lines;
}

function blocksIn(text: string, { lines, from, to, depth, body }: Stretch): Span[] {
  if (depth > MAX_DEPTH) throw new OverBudget("The blocks are nested too deeply.");
  const blocks: Span[] = [];
  for (let at = from; at < to; ) {
    const { head, end } = at < body ? { head: at, end: at + 1 } : blockAt(text, lines, at, to);
    const [first, header, last] = [lines[at], lines[head], lines[end - 1]] as [Line, Line, Line];
    const inside = end - at > 1 ? { lines, from: at, to: end, depth: depth + 1, body: head + 1 } : undefined;
    blocks.push(
      new Span(
        BLOCK,
        text,
        first.start,
        last.end,
        nameOf(text.slice(header.start, header.end), !!inside),
        inside,
      ),
    );
    at = end;
  }
  return blocks;
}

/** The block that starts at a line, with its own first line. Comments and decorators right above a block belong to it. */
function blockAt(text: string, lines: Line[], start: number, to: number): { head: number; end: number } {
  const own = endOfBlock(text, lines, start, to);
  for (let [head, end] = [start, own]; end < to && end - start < MAX_DECORATOR_LINES; ) {
    const [first, last, next] = [lines[head], lines[end - 1], lines[end]] as [Line, Line, Line];
    const isRightAbove =
      text.indexOf("\n", last.end) + 1 === next.start &&
      next.first - next.start === first.first - first.start;
    if (!isRightAbove || !isDecorator(text, first) || text[last.end - 1] === "}") break;
    [head, end] = [end, endOfBlock(text, lines, end, to)];
    if (end - head > 1 && !isDecorator(text, next)) return { head, end };
  }
  return { head: start, end: own };
}

function isDecorator(text: string, { first }: Line): boolean {
  return skip(DECORATOR, text, first) > first;
}

function endOfBlock(text: string, lines: Line[], start: number, to: number): number {
  const line = (at: number) => lines[at] as Line;
  const indentOf = (at: number) => line(at).first - line(at).start;
  const begins = (pattern: RegExp, at: number) => skip(pattern, text, line(at).first) > line(at).first;
  const isSection = (at: number) =>
    text[line(at).start] === "[" && SECTION.test(text.slice(line(at).start, line(at).end));
  const indent = indentOf(start);
  let end = start + 1;
  if (isSection(start)) {
    while (end < to && !isSection(end)) end++;
    return end;
  }
  for (; end < to && indentOf(end) >= indent; end++) {
    if (indentOf(end) > indent) continue;
    if (end > start + 1 && begins(CLOSER, end)) {
      end++;
      break;
    }
    if (
      !begins(CONTINUATION, end) ||
      (text[line(end).first] === "{" && (end > start + 1 || line(end).end > line(end).first + 1))
    )
      break;
  }
  return end;
}

/** What a line defines or sets; otherwise a block's whole first line. */
function nameOf(line: string, isBlock: boolean): string | undefined {
  const start = line.slice(0, 200);
  return (DEFINITION.exec(start) ?? ASSIGNMENT.exec(start))?.[1] ?? (isBlock ? line.trim() : undefined);
}

import markdownIt from "markdown-it";

const LINE = /[^\r\n]*(\r\n?|\n|$)/g;
const MAY_HAVE_CODE_BLOCK = /```|~~~|\t| {4}/;
/** A code span ends with its paragraph, heading, list item or table row. */
const NEW_BLOCK = /^[ \t>]*([\r\n|]|$|([-*+]|#{1,6}|\d{1,9}[.)])[ \t])/;
/** As in Obsidian, no space lies just inside single dollar signs, and no digit follows them. So prices are no math. */
const MATH = /\\.|\$\$(?:(?!\n\r?\n)[^$])*\$\$|\$(?!\s)[^$\r\n]*[^\s$]\$(?!\d)/g;

/** Finds the same code blocks as the web app. Tables are off: they hold none, and cost three tokens a cell. */
const blocks = markdownIt({ html: false }).disable("table");
blocks.core.ruler.enableOnly(["normalize", "block"]);

/** Markdown with its code, and the double brackets of its math, blanked out. Every offset and line break stays. */
export function withoutCode(text: string): string {
  const code = codeLines(text);
  const parts: string[] = [];
  let block = "";
  for (const [index, line] of (text.match(LINE) ?? []).entries()) {
    if (code.has(index) || NEW_BLOCK.test(line)) {
      parts.push(withoutSpans(block));
      block = "";
    }
    if (code.has(index)) parts.push(blank(line));
    else block += line;
  }
  return (parts.join("") + withoutSpans(block)).replace(MATH, (math) =>
    math.replace(/\[\[(?!cite:)/gi, "  "),
  );
}

/** The lines of fenced and indented code, counted from 0. */
function codeLines(text: string): Set<number> {
  const lines = new Set<number>();
  if (!MAY_HAVE_CODE_BLOCK.test(text)) return lines;
  for (const { type, map } of blocks.parse(text, {})) {
    if (!map || (type !== "fence" && type !== "code_block")) continue;
    for (let line = map[0]; line < map[1]; line++) lines.add(line);
  }
  return lines;
}

/** A run of backticks opens a span that the next run of the same length closes. */
function withoutSpans(block: string): string {
  if (!block.includes("`")) return block;
  const closers = new Map<number, number>();
  const nextOfLength = new Map<number, number>();
  const runs = [...block.matchAll(/`+/g)];
  for (const { 0: run, index } of runs.toReversed()) {
    const end = nextOfLength.get(run.length);
    if (end !== undefined) closers.set(index, end);
    nextOfLength.set(run.length, index + run.length);
  }
  let prose = "";
  for (const { index } of runs) {
    const end = closers.get(index);
    if (index < prose.length || end === undefined || block[index - 1] === "\\") continue;
    prose += block.slice(prose.length, index) + blank(block.slice(index, end));
  }
  return prose + block.slice(prose.length);
}

function blank(code: string): string {
  return code.replace(/[^\r\n]/g, " ");
}

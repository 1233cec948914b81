import markdownIt, { type StateInline, type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { bodyStartOf } from "../../../src/knowledge/pages/front-matter-fences.ts";
import { type Citation, findMarks, type Link } from "../../../src/knowledge/pages/marks.ts";

/** A token with what lies between its opening and its closing. */
export interface Node {
  token: Token;
  children: Node[];
}

const MAX_MARK_CHARACTERS = 1200;
const OPENING = /!?\[\[|\[cite:/iy;
/** As in Obsidian, no space lies just inside single dollar signs, and no digit follows them. So prices are no maths. */
const MATHS = /\$\$([^$]+)\$\$|\$((?!\s)[^$\n]*[^\s$])\$(?!\d)/y;

const TASK = /^\[([ xX])\] /;

const markdown = markdownIt({ html: false, linkify: true }).use(footnotes);
markdown.linkify.set({ fuzzyLink: false });
markdown.inline.ruler.before("link", "wiki", (state: StateInline, silent: boolean) => {
  OPENING.lastIndex = state.pos;
  // While it looks for the end of a link's text, a mark must pass for plain brackets.
  if (silent || state.linkLevel > 0 || !OPENING.test(state.src)) return false;
  const [rest = ""] = state.src
    .slice(state.pos, Math.min(state.posMax, state.pos + MAX_MARK_CHARACTERS))
    .split("\n");
  const { links, citations } = findMarks(rest, rest);
  const mark = [links[0], citations[0]].find((mark) => mark?.start === 0);
  if (!mark) return false;
  state.push("target" in mark ? "wiki_link" : "citation", "", 0).meta = { mark };
  state.pos += mark.end;
  return true;
});

markdown.inline.ruler.before("escape", "maths", (state: StateInline, silent: boolean) => {
  MATHS.lastIndex = state.pos;
  const [whole, block, inline] = MATHS.exec(state.src) ?? [];
  if (!whole || MATHS.lastIndex > state.posMax) return false;
  if (!silent)
    Object.assign(state.push("maths", "", 0), { content: block ?? inline, block: block !== undefined });
  state.pos += whole.length;
  return true;
});

markdown.core.ruler.push("tasks", ({ tokens }) => {
  for (const [index, { children }] of tokens.entries()) {
    const first = tokens[index - 2]?.type === "list_item_open" ? children?.[0] : undefined;
    const [box, tick] = (first?.type === "text" && TASK.exec(first.content)) || [];
    if (!first || !box) continue;
    first.content = first.content.slice(box.length);
    children?.unshift(
      Object.assign(new markdownIt.Token("task_box", "", 0), { info: tick === " " ? "" : "done" }),
    );
  }
});

// Each item knows its number, which then holds when its neighbours are left out.
markdown.core.ruler.push("numbers", ({ tokens }) => {
  const next: number[] = [];
  for (const token of tokens) {
    const { type, level } = token;
    if (type === "ordered_list_open") next[level + 1] = Number(token.attrGet("start") ?? 1);
    if (type !== "list_item_open" || !token.info) continue;
    token.attrSet("value", `${next[level]}`);
    next[level] = Number(next[level]) + 1;
  }
});

/** The text between the fences at the top of a page. */
export function frontMatterOf(text: string): string {
  return text.slice(0, bodyStartOf(text)).trim().slice(3, -3).trim();
}

export function makeNode(tag: string, children: Node[], attributes: Record<string, string> = {}): Node {
  const token = new markdownIt.Token(`${tag}_open`, tag, 1);
  return { token: Object.assign(token, { attrs: Object.entries(attributes) }), children };
}

export function makeText(content: string): Node {
  return { token: Object.assign(new markdownIt.Token("text", "", 0), { content }), children: [] };
}

export function markOf<Mark extends Link | Citation>(token: Token): Mark {
  return token.meta?.mark as Mark;
}

export interface Links {
  /** Of wiki links. */
  targets: string[];
  /** Of Markdown's own links and images. */
  addresses: string[];
}

/** The blocks of a page, and what it links to. Raw HTML stays text. */
export function parseMarkdown(text: string): { blocks: Node[]; links: Links } {
  const tokens = markdown.parse(text, {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const targets = inline.flatMap((token) => (token.type === "wiki_link" && markOf<Link>(token).target) || []);
  const addresses = inline
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .map(String);
  return { blocks: nest(tokens), links: { targets, addresses } };
}

const MAX_DEPTH = 100;

function nest(tokens: Token[]): Node[] {
  const levels: Node[][] = [[]];
  for (const token of tokens) {
    const node = { token, children: token.children ? nest(token.children) : [] };
    if (token.nesting === -1) levels.pop();
    else levels[Math.min(levels.length - 1, MAX_DEPTH)]?.push(node);
    if (token.nesting === 1) levels.push(node.children);
  }
  return levels[0] as Node[];
}

export function textOf({ token, children }: Node): string {
  return children.length > 0 ? children.map(textOf).join("") : token.content;
}

/** The form in which a heading and a link to it agree. */
export function slugOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, "")
    .trim()
    .replace(/\s+/g, "-");
}

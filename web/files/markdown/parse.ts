import markdownIt, { type StateInline, type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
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

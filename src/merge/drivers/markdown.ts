import { Unreadable } from "../driver.ts";
import { Span, skip, type TextDriver, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { linesOf } from "./code.ts";
import { blockGap, blocksIn } from "./markdown-blocks.ts";
import { settingOf } from "./setting.ts";
import { readYaml } from "./yaml.ts";

const FRONT_MATTER_TEXT = /^(---|\+\+\+)[ \t]*\r?\n((?:[^\n]*\n)*?)(?:\1|\.\.\.)[ \t]*(?=\r?\n)/;
/** A line in bold serves as the deepest heading. Fences and comments are passed over, since a `#` in them is none. */
const HEADINGS =
  /^ {0,3}(?:(`{3,})[^`\n]*$|(~{3,})|(<!--)|(#{1,6})(?:[ \t]+([^\n]*)|\r?$))|^(?<=^(?<![\s\S])|\n\r?\n)([^\s#>|*+\-`~<][^\n]*)\n(?:(={3,})|-{3,})[ \t]*\r?$|^(?:\*\*([^*\n]{1,80})\*\*|__([^_\n]{1,80})__):?[ \t]*\r?$/gm;
/** A heading's number is its position, which changes when sections come and go. */
const NUMBER = /^(\d{1,2}[.)]|\d{1,2}(\.\d{1,2})+\.?)[ \t]+/;
const BOLD_LEVEL = 7;
const BLANK_LINES = /(?:[ \t]*\r?\n)*/y;
/** Anything but plain lines and items may be a place that later lines would fall into. */
const STRUCTURE = /^(?:[ \t]*\r?$|[ \t#>|<=`~[]|---|\*\*|__|\d+[.)] |[^\n]*(?:\||:\r?$))/m;
const ITEM = /^[-*+] /m;

/** A heading and all up to the next one of its level or above. */
interface Outline {
  level: number;
  title: string;
  start: number;
  bodyStart: number;
  end: number;
  sections: Outline[];
}

const HEADING: TextKind<Outline> = {
  name: "heading",
  order: "listed",
  rank: -1,
  isTitle: true,
  duplicates: "one",
  label: () => "heading",
  value: ({ source }) => source.trim(),
};

/** One for each level. A deeper one ranks first, since after a shallower one it would be inside that. */
const SECTIONS = Array.from(
  { length: BOLD_LEVEL + 1 },
  (_, level): TextKind<Outline> => ({
    name: "section",
    order: "listed",
    rank: BOLD_LEVEL + 1 - level,
    isRenamable: true,
    isGroup: true,
    duplicates: "one",
    label: (node) =>
      node.key === "" ? "" : `section ${JSON.stringify((node as Span<Outline>).data.title.slice(0, 60))}`,
    read: ({ text, data }) => [
      new Span(HEADING, text, data.start, withoutSpaceBefore(text, data.bodyStart), "", data),
      ...contentOf(text, data),
    ],
    gap: blockGap,
  }),
);

const FRONT_MATTER: TextKind<[start: number, end: number]> = {
  name: "front matter",
  order: "listed",
  rank: -2,
  isGroup: true,
  duplicates: "one",
  label: () => "front matter",
  read(span) {
    try {
      return span.text.startsWith("+") ? linesOf(span) : [readYaml(span.text, ...span.data)];
    } catch (error) {
      if (error instanceof Unreadable) return linesOf(span);
      throw error;
    }
  },
};

const DOCUMENT: TextKind = {
  name: "document",
  order: "listed",
  isGroup: true,
  read({ text }) {
    const [whole = "", , inside = ""] = FRONT_MATTER_TEXT.exec(text.slice(0, 100_000)) ?? [];
    const from = whole.indexOf("\n") + 1;
    const content = contentOf(text, outlineOf(text, whole.length));
    return whole
      ? [new Span(FRONT_MATTER, text, 0, whole.length, "", [from, from + inside.length]), ...content]
      : content;
  },
  gap: blockGap,
};

/** Markdown, and plain text, which people lay out in the same ways. */
export const markdown: TextDriver = {
  name: "Markdown",
  read: (text) => new Span(DOCUMENT, text, 0, text.length),
  title: ({ children }) => children?.find(({ kind }) => kind.name === "section")?.children?.[0]?.value,
  concatenates(theirs, mine) {
    const lines = [theirs, mine].map((added) => added.slice(0, -1));
    if (lines.some((added) => STRUCTURE.test(added))) return false;
    const [first, second] = lines.map((added) => added.split("\n")) as [string[], string[]];
    const settings = new Set(first.map((source) => settingOf({ source })));
    if (
      second.map((source) => settingOf({ source })).some((name) => name !== undefined && settings.has(name))
    )
      return false;
    if (!lines.some((added) => ITEM.test(added))) return true;
    const own = new Set(first);
    return [...first, ...second].every((line) => ITEM.test(line)) && !second.some((line) => own.has(line));
  },
};

function contentOf(text: string, { level, bodyStart, end, sections }: Outline): Span[] {
  const start = skip(BLANK_LINES, text, bodyStart);
  const blocks = blocksIn(text, start, sections[0]?.start ?? end);
  // The only top heading is the document's title, so it is the same one whatever it says.
  const isTitle = level === 0 && sections.filter((section) => section.level === 1).length === 1;
  for (const section of sections) {
    const key = isTitle && section.level === 1 ? "" : section.title.replace(NUMBER, "").toLowerCase() || "#";
    const stop = withoutSpaceBefore(text, section.end);
    blocks.push(
      new Span(SECTIONS[section.level] as TextKind<Outline>, text, section.start, stop, key, section),
    );
  }
  return blocks;
}

/** Finds the headings alone, so that only the sections that both sides changed need parsing. */
function outlineOf(text: string, from: number): Outline {
  const root: Outline = { level: 0, title: "", start: 0, bodyStart: from, end: text.length, sections: [] };
  const open = [root];
  const headings = new RegExp(HEADINGS);
  headings.lastIndex = from;
  for (let found = headings.exec(text); found; found = headings.exec(text)) {
    const [, ticks, tildes, comment, hashes, words = "", underlined, equals, starred, underscored] = found;
    const fence = ticks ?? tildes;
    if (fence || comment) {
      const closer = fence
        ? new RegExp(String.raw`\n {0,3}${fence}${fence[0]}*[ \t]*\r?(?=\n)`, "g")
        : /-->/g;
      closer.lastIndex = headings.lastIndex;
      if (!closer.test(text)) break;
      headings.lastIndex = closer.lastIndex;
      continue;
    }
    const bold = starred ?? underscored;
    if (bold && /[.!?]$/.test(bold)) continue;
    const level = hashes?.length ?? (bold ? BOLD_LEVEL : equals ? 1 : 2);
    while ((open.at(-1) as Outline).level >= level) (open.pop() as Outline).end = found.index;
    const title = (underlined ?? bold ?? words).trim();
    const section = {
      level,
      title,
      start: found.index,
      bodyStart: headings.lastIndex,
      end: text.length,
      sections: [],
    };
    open.at(-1)?.sections.push(section);
    open.push(section);
  }
  return root;
}

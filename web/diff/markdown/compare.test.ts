import fc from "fast-check";
import { expect, test } from "vitest";
import { hunksOf } from "../../../src/merge/diff/hunks.ts";
import { parseMarkdown } from "../../files/markdown/parse.ts";
import { applyHunks } from "./apply-hunks.ts";
import { compareBlocks } from "./compare-blocks.ts";
import { fold } from "./fold.ts";
import { hasMarks } from "./nodes.ts";

const compare = (before, after) => compareBlocks(parseMarkdown(before).blocks, parseMarkdown(after).blocks);

function written({ token: { type, tag, content, info, hidden }, children }) {
  const inside = children.length > 0 ? children.map(written).join("") : content;
  if (type === "task_box") return info ? "☑" : "☐";
  if (tag === "del" || tag === "ins") return tag === "del" ? `[-${inside}-]` : `{+${inside}+}`;
  if (/^(td|th)$/.test(tag)) return `${inside}|`;
  return tag && !hidden && !/^(p|table|thead|tbody)$/.test(tag) ? `${tag}(${inside})` : inside;
}

test.each([
  ["a heading", "# Plan for May", "# Plan for June", "h1(Plan for [-May-]{+June+})"],
  ["a heading's level", "# Plan", "## Plan", "[-h1(Plan)-]{+h2(Plan)+}"],
  ["a bold word", "We pay **900** now", "We pay **950** now", "We pay [-strong(900)-]{+strong(950)+} now"],
  ["emphasis alone", "We pay it now", "We pay *it* now", "We pay [-it-]{+em(it)+} now"],
  ["a link's address", "See [it](a.md)", "See [it](b.md)", "See [-a(it) (a.md)-]{+a(it) (b.md)+}"],
  ["a task", "- [ ] Call the bank", "- [x] Call the bank", "ul(li([-☐-]{+☑+}Call the bank))"],
  ["an item put in", "1. a\n2. b", "1. a\n2. new\n3. b", "ol(li(a)li({+new+})li(b))"],
  ["code", "```\nx = 1 + y\n```", "```\nx = 2 + y\n```", "code(x = [-1-]{+2+} + y\n)"],
  ["a cell", "a|b\n-|-\nTax|1", "a|b\n-|-\nTax|2", "tr(a|b|)tr(Tax|[-1-]{+2+}|)"],
  ["another row", "a|b\n-|-\nTax|1", "a|b\n-|-\nIP|2", "tr(a|b|)tr([-Tax-]|[-1-]|)tr({+IP+}|{+2+}|)"],
  ["a column", "a|c\n-|-\n1|3", "a|b|c\n-|-|-\n1|2|3", "tr(a|{+b+}|c|)tr(1|{+2+}|3|)"],
])("a change to %s is marked in its place", (_, before, after, expected) => {
  expect(compare(before, after).map(written).join("")).toBe(expected);
});

test("folding leaves each change with its heading, and an item with its neighbours", () => {
  const page = (last) => `Lead\n\n# A\n\nOne\n\n- a\n- b\n- c\n- d is ${last}\n\n# B\n\nTwo`;
  expect(fold(compare(page("old"), page("new"))).map(written)).toEqual([
    "h1(A)",
    "⋯",
    "ul(li(⋯)li(c)li(d is [-old-]{+new+}))",
  ]);
});

const LINES = [
  "",
  "",
  "# Plan a",
  "- a b",
  "- [ ] b c",
  "  - c",
  "1. a",
  "> a *b* c",
  "a **b** [c](d)",
  "a [c](e) `f`",
];
const pages = fc
  .array(fc.constantFrom(...LINES, "```", "a|b\n-|-", "a|b|c\n-|-|-", "c|a|b"))
  .map((lines) => lines.join("\n"));

test("without its insertions a diff has the old words, and without its deletions the new", () => {
  const words = (nodes, without) =>
    nodes
      .map(({ token, children }) => {
        if (token.tag === without) return "";
        return children.length > 0 ? words(children, without) : token.content.replace(/ \([de]\)|\s/g, "");
      })
      .join("");
  fc.assert(
    fc.property(pages, pages, (before, after) => {
      const both = compare(before, after);
      expect(words(both, "ins")).toBe(words(parseMarkdown(before).blocks));
      expect(words(both, "del")).toBe(words(parseMarkdown(after).blocks));
      expect(compare(before, before).some(hasMarks)).toBe(false);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("hunks make the new text of the old, with any line ending, and of no other text", () => {
  fc.assert(
    fc.property(pages, pages, fc.constantFrom("\n", "\r\n"), (before, after, ending) => {
      const [old, fresh] = [before, after].map((text) => `${text}\n`.replaceAll("\n", ending));
      const { hunks } = hunksOf(old, fresh, 1e6);
      expect(applyHunks(old, hunks)).toBe(`${after}\n`);
      if (hunks.length > 0) expect(applyHunks("other", hunks)).toBeUndefined();
    }),
    { seed: 1 },
  );
});

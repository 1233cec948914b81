import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCitation } from "./marks.ts";
import { LinkResolver } from "./names.ts";
import { parsePage } from "./page.ts";
import { withFrontMatter } from "./page-text.ts";

const FRONT = "---\ntitle: T\ndescription: D\n---\n";
const targets = (body) => parsePage(FRONT + body).links.map(({ target }) => target);
const problems = (text) => parsePage(text).problems.map(({ line, rule }) => `${line} ${rule}`);

test.each(["\n", "\r\n", "\r"])("reads a page with a BOM and the line ending %j", (ending) => {
  const text =
    "\ufeff---\nTitle: 1.10\ndescription: >\n  Two\n  lines\naliases:\n  - A\ntags:\nmade: {{date}}\n---\n[[x]]";
  expect(parsePage(text.replaceAll("\n", ending))).toMatchObject({
    title: "1.10",
    description: "Two lines",
    aliases: ["A"],
    links: [{ target: "x", line: 11 }],
    problems: [],
  });
});

test("reads each form of link, and says where it lies", () => {
  const text = `${FRONT}[[a|b]] [[c#d]] ![[e.png|300]] | [[f#^g\\|h]] | [[#i]]`;
  const { links } = parsePage(text);
  expect(
    links.map(({ target, heading, label, start, end }) => [target, heading, label, text.slice(start, end)]),
  ).toEqual([
    ["a", undefined, "b", "[[a|b]]"],
    ["c", "d", undefined, "[[c#d]]"],
    ["e.png", undefined, "300", "![[e.png|300]]"],
    ["f", "^g", "h", "[[f#^g\\|h]]"],
    ["", "i", undefined, "[[#i]]"],
  ]);
});

test("passes over code, escapes and ordinary brackets", () => {
  const body = [
    "`[[a` and ``[cite: ` x`` and `[[b\nc]]` \\[[d [[1, 2], [3, 4]] [[1]](https://example.com)",
    "````md\n```\n[[e\n````\n> ~~~\n> [cite:\n> ~~~",
    "- a stray `\n- [[real]] and another `",
  ].join("\n\n");
  expect(problems(FRONT + body)).toEqual([]);
  expect(targets(body)).toEqual(["real"]);
});

test.each([
  ["indented code", "Text\n\n    m = [[1, 2],\n         [[no]]\n\n[[yes]]"],
  ["a nested list, which is no code", "- a\n\n\t- b\n\t\t- [[yes]]"],
  ["a fence that ends with its quotation", "> ```\n> [[no\n\n[[yes]]"],
  ["a fence that ends with its list item", "- ```\n  [[no\n\n[[yes]]"],
  ["an indented fence within a fence", "```\n    ```\n[[no\n```\n[[yes]]"],
  ["math", "$x \\in [[0, n[[$ and\n\n$$\nA = [[1, 2],\n[3, 4]]\n$$\n[[yes]]"],
  ["prices, which are no math", "From $5 at [[yes]] to $6, or US$7"],
  ["price classes in two paragraphs", "Bar: $$\n\n[[yes]]: $$"],
])("tells prose from %s", (_, body) => {
  for (const text of [body, body.replaceAll("\n", "\r\n")])
    expect([problems(FRONT + text), targets(text)]).toEqual([[], ["yes"]]);
});

test("a citation within math is still one", () => {
  expect(parsePage(`${FRONT}$$ x [cite: a@1:b] [[cite: a@1:c]] $$`).citations).toHaveLength(2);
});

test("a number sign in a title is text, and a comment is not", () => {
  const text = "---\r\ntitle: Meeting #3\r\ndescription: Rent # see #4\r\n---\r\n";
  expect(parsePage(text)).toMatchObject({ title: "Meeting #3", description: "Rent" });
});

test("front matter in JSON can be added to", () => {
  expect(parsePage(withFrontMatter("a.md", '---\n{"aliases": ["B"],\n "n": 1}\n---\nText'))).toMatchObject({
    title: "a",
    description: "Text",
    aliases: ["B"],
    problems: [],
  });
});

test.each([
  ["# No front matter", ["1 front-matter"]],
  ["---\ntitle: T\n", ["1 front-matter"]],
  ["---\n---\n", ["1 title", "1 description"]],
  ["---\ntitle: T\ndescription:\n---\n", ["3 description"]],
  ["---\ntitle: T\ndescription: a: b\n---\n", ["3 front-matter"]],
  [`${FRONT}[[a\n[[b]\n[[ |c]]\n[[d and [[e]]`, ["5 link", "6 link", "7 link", "8 link"]],
  [`${FRONT}[cite: p:a]\n[cite: p@1:]\n[cite: p@1:a`, ["5 citation", "6 citation", "7 citation"]],
])("names line and rule for %j", (text, expected) => expect(problems(text)).toEqual(expected));

test("any path survives being cited", () => {
  const path = fc.string({ unit: fc.constantFrom(..."[]\\`a #:@|é😀"), minLength: 1 });
  const survives = (path) => {
    const cited = { project: "deal", seq: 3, path };
    expect(parsePage(`${FRONT}${formatCitation(cited)} [[x]]`)).toMatchObject({
      citations: [cited],
      problems: [],
    });
  };
  fc.assert(fc.property(path, survives), { seed: 1, numRuns: 500 });
  expect(parsePage(`${FRONT}[cite: d@1:Q3 [final].pdf]`).citations[0].path).toBe("Q3 [final].pdf");
});

test("a link finds a path, a neighbour, a name, an alias or a title", () => {
  const names = new LinkResolver([
    { path: "people/Ann.md", title: "Ann Lee", aliases: ["AL"] },
    { path: "old/people/Ann.md" },
    { path: "img/Café.png" },
  ]);
  for (const target of ["ann", "people/Ann.md", "/people/ann", "al", "Ann Lee", "../people/ann"])
    expect(names.resolve(target, "x/y.md")).toBe("people/Ann.md");
  expect(names.resolve("Ann", "old/people/Bo.md")).toBe("old/people/Ann.md");
  expect(names.resolve("cafe\u0301.png")).toBe("img/Café.png");
  expect(names.resolve("nn")).toBeUndefined();
});

test("Markdown's own links count when they lead to a page", () => {
  const body = [
    '[a](A%20b.md#Top) [c](<c d.md> "Title") [e](../e(1).MD) [f](/100%.md) [[g]]',
    "[h]: h.md\n[^note]: no.md",
    "[x](https://example.com/no.md) [x](//host/no.md) [x](#no.md) ![x](no.png) `[x](no.md)` [x\\](no.md)",
  ].join("\n");
  const { targets } = parsePage(FRONT + body);
  expect(targets).toEqual(["g", "./A b.md", "./c d.md", "../e(1).MD", "/100%.md", "./h.md"]);

  const names = new LinkResolver([{ path: "h.md" }, { path: "x/h.md" }, { path: "far/A b.md" }]);
  expect(["./h.md", "./A b.md"].map((target) => names.resolve(target, "x/y.md"))).toEqual([
    "x/h.md",
    "far/A b.md",
  ]);
});

import { expect, test } from "vitest";
import { relinked } from "./relink.ts";

const FILES = ["a/plan.md", "a/map (1).png", "b/other.md"];
const move = (text, page, names) => relinked(text, page, FILES, new Map(Object.entries(names)));

test("links follow a renamed file, and nothing else changes", () => {
  const text = (wiki, plain) =>
    `[[${wiki}#Costs|the plan]] [x](${plain}#top)\r\n\`[[plan]]\` [[other]] [y](https://example.com/a/plan.md)\n`;
  expect(move(text("plan", "../a/plan.md"), "b/other.md", { "a/plan.md": "c/new plan.md" })).toBe(
    text("c/new plan", "../c/new%20plan.md"),
  );
});

test("a link that still finds its file stays", () => {
  expect(move("[[plan]]", "b/other.md", { "a/plan.md": "c/plan.md" })).toBe("[[plan]]");
});

test("a moved page keeps its own links", () => {
  expect(move("![](../a/map%20(1).png)", "b/other.md", { "b/other.md": "b/deep/other.md" })).toBe(
    "![](../../a/map%20%281%29.png)",
  );
});

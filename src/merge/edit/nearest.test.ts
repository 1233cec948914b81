import { expect, test } from "vitest";
import { describeNearest } from "./nearest.ts";

test.each([
  [
    "a\nTotal: 5\u00a0000 EUR\n",
    "Total: 5 000",
    'is "Total: 5\u00a0000". In line 2 it has a no-break space (U+00A0) where `old` has a space.',
  ],
  ["It’s done\n", "It's done", `has "’" (U+2019) where \`old\` has "'"`],
  ["if x:\n\treturn 1\n", "if x:\n    return 1", 'In line 2 it has a tab where `old` has "    "'],
  ["the cafe\u0301 is shut", "the café is", 'has "e\u0301" (U+0301) where `old` has "é" (U+00E9)'],
  ["a zero\u200bwidth b", "zerowidth", "a zero-width space (U+200B) where `old` has nothing"],
  ["mood: 😀 today", "mood: 😁 today", '"😀" (U+1F600) where `old` has "😁" (U+1F601)'],
  ["count: 5\n", "count: 6", 'has "5" where `old` has "6"'],
])("in %j, the nearest to %j", (text, old, words) => {
  expect(describeNearest(text, old)).toContain(words);
});

test("a difference deep in a long text is shown, and not the whole text", () => {
  const old = Array.from({ length: 2000 }, (_, at) => `word${at}`).join(" ");
  const words = describeNearest(`Title\n${old.replace("word1500 ", "word1500\u00a0")}`, old);
  expect(words).toMatch(/word1500\u00a0word1501.*In line 2 it has a no-break space/);
  expect(words.length).toBeLessThan(500);
});

test("text that is like nothing has no nearest", () => {
  expect(describeNearest("Call the bank.\n", "Quarterly revenue")).toBeUndefined();
  expect(describeNearest("", "a")).toBeUndefined();
});

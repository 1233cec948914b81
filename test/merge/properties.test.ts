import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { editsOf } from "../../src/merge/diff/edits.ts";
import { mergeFile, withConflictMarkers } from "../../src/merge/merge-file.ts";
import { mergeText } from "../../src/merge/merge-text.ts";
import { mapSides } from "../../src/merge/sides.ts";
import { lacksSampleData, sampleData } from "../support/needs.ts";
import { makeCase } from "./cases.ts";
import { FORMATS } from "./formats.ts";
import { LARGE_FORMATS, largeCase } from "./large.ts";

const CASES = 150;
const bytesOf = (texts) => mapSides(texts, (text) => Buffer.from(text));
const casesOf = (format, options = {}) =>
  Array.from({ length: CASES }, (_, seed) => makeCase(format, seed, options));

describe.each(Object.keys(FORMATS))("random edits of %s", (format) => {
  test.each([false, true])("are never merged wrongly, and seldom refused (undo: %s)", async (undo) => {
    let needless = 0;
    for (const sides of casesOf(format, { undo })) {
      const { merged } = await mergeFile(sides.path, bytesOf(sides), { undo });
      const verdict = sides.judge(merged?.toString());
      expect(verdict, JSON.stringify({ ...sides, merged: merged?.toString() })).not.toBe("wrong");
      if (verdict === "needless") needless++;
    }
    expect(needless / CASES).toBeLessThan(FORMATS[format].isStructured === false ? 0.7 : 0.15);
  });

  test("have markers exactly when they conflict, and a winner settles them", async () => {
    for (const sides of casesOf(format).slice(0, 50)) {
      const { merged, clashes } = await mergeFile(sides.path, bytesOf(sides));
      const marked = await withConflictMarkers(sides.path, bytesOf(sides));
      const won = await mergeFile(sides.path, bytesOf(sides), { winner: "mine" });
      if (merged) expect([marked, won.merged]).toEqual([merged, merged]);
      else
        expect([clashes.length > 0, marked.includes("<<<<<<< mine"), won.reason]).toEqual([
          true,
          true,
          undefined,
        ]);
    }
  });

  // An item that one moved and the other edited reads as two additions the second time.
  if (FORMATS[format].hasGroups) return;
  test("are not applied twice by a writer who has already taken them in", async () => {
    for (const { path, ...sides } of casesOf(format).slice(0, 50)) {
      const { merged } = await mergeFile(path, bytesOf(sides));
      if (!merged) continue;
      const again = await mergeFile(
        path,
        { ...bytesOf(sides), mine: merged },
        { winner: "mine", agree: true },
      );
      expect(again.merged.toString(), JSON.stringify(sides)).toBe(merged.toString());
    }
  });
});

test.each(Object.keys(LARGE_FORMATS))("scattered edits of a long %s file all land", async (format) => {
  const sides = largeCase(format, 300_000);
  const { merged, reason } = await mergeFile(sides.path, sides);
  expect(reason ?? merged.equals(sides.right)).toBe(true);
});

test.each([
  [
    "t.csv",
    "id,a,b\nx,1,2\ny,3,4\n",
    "id,b,c\nx,5,p\nz,6,q\n",
    ["column a", "column c", 'row "x", column b', 'row "y"', 'row "z"'],
  ],
  ["c.yaml", "a:\n  b: 1\nl: [x]\n", "l: [x, y]\na:\n  b: '1'\n", ['key "l", item 2', 'key "a.b"']],
  [
    "m.md",
    "# T\n\n## A\n\nOne is here. Two.\n",
    "# T\n\n## A\n\nOne is\nhere. Three.\n",
    ['section "A", paragraph 1, sentence 2'],
  ],
])("the edits of %s are named as a reader would", async (path, before, after, places) => {
  expect((await editsOf(path, before, after)).map(({ where }) => where).sort()).toEqual(places.sort());
});

test.skipIf(lacksSampleData())("every labelled pair of edits has its right result", async () => {
  for (const line of readFileSync(join(sampleData, "merge-cases.jsonl"), "utf8").trim().split("\n")) {
    const { name, path, right, ...sides } = JSON.parse(line);
    const { merged } = await mergeText(path, sides);
    expect(sides.expect === "conflict" ? [undefined] : right, name).toContain(merged);
  }
});

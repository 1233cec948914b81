import fc from "fast-check";
import { expect, test } from "vitest";
import { CONTENT_CHARS, sliceOf } from "./result-size.ts";

const stretch = fc
  .tuple(fc.constantFrom("a", "\n", "\r\n", "😀", '"', "\u0001", "a line\n"), fc.nat(9000))
  .map(([unit, times]) => unit.repeat(times % 3 === 0 ? times : times % 5));

test("following `next` gives the whole text in bounded slices, however it arrives", async () => {
  const property = fc.asyncProperty(fc.array(stretch, { maxLength: 8 }), async (chunks) => {
    let joined = "";
    for (let position = {}; position; ) {
      const { text, next } = await sliceOf(chunks, position);
      expect(text.isWellFormed()).toBe(true);
      expect(JSON.stringify(text).length).toBeLessThanOrEqual(CONTENT_CHARS);
      joined += text;
      position = next;
    }
    expect(joined).toBe(chunks.join(""));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a range has its lines, and a place past the end has nothing", async () => {
  expect(await sliceOf(["a\nb", "\nc\n"], { line: 2, lines: 1 })).toEqual({ text: "b\n", next: { line: 3 } });
  expect(await sliceOf(["a\n"], { line: 2 })).toBeUndefined();
  expect(await sliceOf(["a\nbcdef\n"], { column: 4 })).toBeUndefined();
  expect(await sliceOf([], {})).toEqual({ text: "" });
});

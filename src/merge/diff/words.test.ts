import fc from "fast-check";
import { expect, test } from "vitest";
import { blocksOf } from "./words.ts";

const edits = (...lines) =>
  blocksOf({ lines }).flatMap(({ pieces }) =>
    pieces.filter(({ kind }) => kind !== "same").map(({ text }) => text),
  );

test("a figure, a phrase and a character of Chinese each change whole", () => {
  expect(edits("-Sales were 1,469.8 in all.", "+Sales were 1,514.0 in all.")).toEqual(["1,469.8", "1,514.0"]);
  expect(edits("-The lease ends next spring.", "+The lease ends this winter.")).toEqual([
    "next spring",
    "this winter",
  ]);
  expect(edits("-租约三月到期", "+租约五月到期")).toEqual(["三", "五"]);
});

test("lines with little in common are shown apart", () => {
  const lines = ["-Rent is due monthly", "+Parking costs forty euros", "\\ No newline at end of file"];
  expect(blocksOf({ lines }).map(({ kind }) => kind)).toEqual(["removed", "added"]);
});

test("in a document, a line break that has moved is no edit", () => {
  const lines = ["-It ends in", "-March 2031.", "+It ends in March", "+2031."];
  expect(blocksOf({ lines }, true)[0].pieces).toEqual([{ kind: "same", text: "It ends in March 2031." }]);
});

test("both versions can be read back from the pieces", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "bc", " ", "1.5", ",", "é", "😀", "\t"),
    minLength: 1,
  });
  const line = fc.tuple(fc.constantFrom(" ", "-", "+"), text).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      for (const [sign, other] of [
        ["+", "added"],
        ["-", "removed"],
      ]) {
        const shown = blocksOf({ lines })
          .filter(({ kind }) => kind !== other)
          .map(({ pieces }) => pieces.map(({ kind, text }) => (kind === other ? "" : text)).join(""));
        const expected = lines.filter((line) => line[0] !== sign).map((line) => line.slice(1));
        expect(shown.join("\n")).toBe(expected.join("\n"));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

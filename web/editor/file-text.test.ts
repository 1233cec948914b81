import fc from "fast-check";
import { expect, test } from "vitest";
import { choices, withTyping } from "./combine.ts";
import { toEditor, toFile, utf8Text } from "./file-text.ts";

const pieces = fc.array(fc.constantFrom("a", "b", "é", "\n", "\r\n", "\r")).map((all) => all.join(""));
const files = fc.tuple(fc.constantFrom("", "\ufeff"), pieces).map((parts) => parts.join(""));

test("an untouched file keeps every byte, and an edited one reads back as it was typed", () => {
  const property = fc.property(files, pieces.map(toEditor), (file, edited) => {
    expect(utf8Text(Buffer.from(file))).toBe(file);
    expect(toFile(toEditor(file), file)).toBe(file);
    expect(toEditor(toFile(edited, file))).toBe(edited);
  });
  fc.assert(property, { seed: 9, numRuns: 2000 });
});

test("among mixed endings each line keeps its own", () => {
  expect(toFile("new\na\nB\nc\n", "a\r\nb\nc\r\n")).toBe("new\r\na\r\nB\nc\r\n");
});

test("typing during a save survives beside what was merged in", () => {
  expect(withTyping("a\nb\n", "theirs\na\nb\n", "a\nb and more\n")).toBe("theirs\na\nb and more\n");
});

test("the two sides of a conflict differ only where the edits clash", async () => {
  expect(await choices("f", { base: "a\nb\nc", theirs: "A\nb1\nc", mine: "a\nb2\nC" })).toEqual({
    theirs: "A\nb1\nC",
    mine: "A\nb2\nC",
  });
});

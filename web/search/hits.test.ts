import { expect, test } from "vitest";
import { asRead } from "./hits.ts";

const text = "# Memo\nIt was **4.2**, see [this](a.pdf).\n- [x] Call\n| A | B |\n|---|---|\n| 1 | -2 |";

test("a passage of a note reads as its page does, and one of a program stays as it is", () => {
  expect(asRead({ path: "a.md", text }).text).toBe("Memo\nIt was 4.2, see this.\n• Call\nA · B;\n\n1 · -2;");
  expect(asRead({ path: "a.py", text }).text).toBe(text);
});

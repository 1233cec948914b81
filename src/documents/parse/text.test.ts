import fc from "fast-check";
import { expect, test } from "vitest";
import { mendHyphens } from "./layout/hyphens.ts";
import { inLogicalOrder } from "./layout/right-to-left.ts";
import { cleanText, renderText } from "./text.ts";

test("text matches what a person would type", () => {
  expect(cleanText("e\ufb03\u00adcient\u00a0cafe\u0301\0\u200b \r\nnext")).toBe("efficient café\nnext");
  expect(cleanText("\u00b5ίσθωση, 5 \u00b5g")).toBe("\u03bcίσθωση, 5 \u00b5g");
});

test("no document can fake a marker or carry a control character", () => {
  const pieces = fc.constantFrom("[page 9]", "[page", "9]", ..." \n\r\f\0\t\u00ad\u00a0\u2028\u0085\u001bx");
  const page = fc.array(pieces).map((texts) => texts.join(""));
  const property = fc.property(page, (text) => {
    const rendered = String(renderText({ unit: "page", parts: ["first", text] }));
    expect(rendered.match(/^\s*?\[page \d+\]\s*?$/gm)).toEqual(["[page 1]", "[page 2]"]);
    expect(rendered).not.toMatch(/[^\P{Cc}\n\t]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a hyphen at a line's end follows the document's own spelling", () => {
  expect(mendHyphens(["long\u0002term infor\u0002mation", "long-term information"])[0]).toBe(
    "long-term information",
  );
});

test("right-to-left words that are listed from the left are put in reading order", () => {
  expect(inLogicalOrder(`2024 ${[..."שלום עולם"].reverse().join("")}`, true)).toBe("שלום עולם 2024");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { put } from "../compaction/support.ts";
import { lacksPythonWriters, python, scratchFolder } from "../office/support/programs.ts";
import { makePdf } from "../support/documents.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();
const folder = scratchFolder();

async function follow(path, before, after, anchors) {
  const project = await server.project({ [path]: before });
  for (const anchor of anchors) await project.comments.add({ path, text: "?", ...anchor });
  await put(project, { [path]: after });
  const placed = async () => (await project.comments.list()).comments;
  await expect
    .poll(async () => (await placed()).map(({ place }) => place), { timeout: 60_000 })
    .not.toContain("pending");
  return placed();
}

test("pages and quotes of a PDF follow a new page", async () => {
  const pages = ["Offer to Acme", "The term is five years.", "The price is 40 a seat."];
  const after = makePdf(["Contents", pages[0], pages[2]]);
  expect(
    await follow("offer.pdf", makePdf(pages), after, [
      { page: 1 },
      { quote: "Offer to" },
      { quote: "five years" },
    ]),
  ).toMatchObject([
    { page: 2, line: null },
    { page: 2, place: "found" },
    { page: null, place: "gone" },
  ]);
});

test("text in other encodings, and a page as it is shown, can be quoted", async () => {
  const text = "Die Gebühr für Büroräume beträgt 40 Euro.\n";
  for (const encode of [
    (all) => Buffer.from(all, "latin1"),
    (all) => Buffer.from(`\ufeff${all}`, "utf16le"),
  ]) {
    const placed = await follow("a.txt", encode(text), encode(`Erst dies.\n${text}`), [
      { quote: "Büroräume" },
    ]);
    expect(placed).toMatchObject([{ line: 2, quote: "Büroräume", place: "found" }]);
  }
  const html = "<p>Costs <b>fell</b> by R&amp;D cuts.</p>";
  expect(await follow("a.html", html, `<h1>News</h1>${html}`, [{ quote: "fell by R&D" }])).toMatchObject([
    { place: "found" },
  ]);
});

test.skipIf(lacksPythonWriters())(
  "cells, slides and Word's sentences follow what their programs do",
  async () => {
    await python(new URL("write_versions.py", import.meta.url), folder);
    const versions = (name) => [
      name,
      ...["before", "after"].map((when) => readFileSync(join(folder, `${when}-${name}`))),
    ];
    const cells = ["'Q1 plan'!B2", "q1 plan!$B$3", "Q1 plan!B4", "Q1 plan!B6"].map((cell) => ({ cell }));
    expect(await follow(...versions("model.xlsx"), cells)).toMatchObject([
      { cell: "Budget!C6", quote: "100", place: "found" },
      { cell: "Budget!C3", quote: "100", place: "edited", now: "120" },
      { cell: null, place: "gone" },
      { cell: "Budget!C7", now: "=SUM(C2:C6)" },
    ]);
    expect(
      await follow(...versions("deck.pptx"), [{ page: 1 }, { page: 2 }, { page: 3 }, { quote: "Our team" }]),
    ).toMatchObject([{ page: 3 }, { place: "gone" }, { page: 1 }, { page: 1 }]);
    expect(await follow(...versions("memo.docx"), [{ quote: "a tenth" }])).toMatchObject([
      { place: "edited", now: "a fifth" },
    ]);

    const project = await server.project({ "model.xlsx": versions("model.xlsx")[1], "bad.xlsx": "\0" });
    const add = (path, cell) => project.comments.add({ path, cell, text: "?" });
    await expect(add("model.xlsx", "Other!A1")).rejects.toMatchObject({
      code: "invalid",
      hint: expect.stringContaining("'Q1 plan'"),
    });
    await expect(add("bad.xlsx", "A1")).rejects.toMatchObject({ code: "invalid" });
  },
);

import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { utils, write } from "@e965/xlsx";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { assemblePdf, makeMail, makePdf, makeZip, relations } from "../../../test/support/documents.ts";
import { drawAt, makeScan } from "../../../test/support/scans.ts";
import { parseFile } from "./parse-file.ts";
import { ParserPool } from "./pool.ts";

const folder = mkdtempSync(join(tmpdir(), "cairn-parse-"));
const file = join(folder, "source");
const pool = new ParserPool({ size: 1 });
afterAll(async () => {
  await pool.close();
  rmSync(folder, { recursive: true });
});

async function parse(content, extension = "", ocr = false) {
  writeFileSync(file, content);
  const parsed = await pool.parse({ file, extension, ocr });
  return { ...parsed, ...parsed.facts, text: parsed.text?.toString() };
}

describe("PDF", () => {
  test("has page markers, comments and facts, whatever its name", async () => {
    const info = "/Title (Plan) /Author (Ada) /CreationDate (D:20240131093000+01'00')";
    const page = "/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (Check this) >>]";
    const { facts, text } = await parse(assemblePdf([drawAt(50, 700, "Hello")], { info, page }), "docx");
    expect(text).toBe("[page 1]\nHello\nComment: Check this\n");
    expect(facts).toEqual({
      status: "ready",
      pages: 1,
      title: "Plan",
      author: "Ada",
      created: "2024-01-31T08:30:00Z",
    });
  });

  test.each(["", "0 1 -1 0 600 0 cm", "0 -1 1 0 0 700 cm"])(
    "keeps rows that are drawn by column (%s)",
    async (turn) => {
      const columns = [
        ["Sales", "Costs"],
        ["1,200", "(30)"],
        ["900", "45"],
      ];
      const cells = columns.flatMap((column, x) =>
        column.map((cell, y) => drawAt(50 + 150 * x, 500 - 15 * y, cell)),
      );
      const { text } = await parse(assemblePdf([`${turn} ${cells.join(" ")}`]));
      expect(text.split("\n")).toEqual(expect.arrayContaining(["Sales\t1,200\t900", "Costs\t(30)\t45"]));
    },
  );

  test.each(["240 0 0 48 10 6", "0 240 -48 0 54 10", "-240 0 0 -48 250 54", "0 -240 48 0 6 250"])(
    "reads a scan placed by %s, once OCR is allowed",
    async (matrix) => {
      const scan = makeScan("The quarterly invoice total is 4821 euros", { matrix });
      expect(await parse(scan)).toMatchObject({ status: "pending", needsOcr: true });
      expect((await parse(scan, "pdf", true)).text).toBe(
        "[page 1]\nThe quarterly invoice total is 4821 euros\n",
      );
    },
  );

  test("joins a word that is split at a line's end", async () => {
    expect((await parse(makePdf(["More infor-\nmation follows"]))).text).toBe(
      "[page 1]\nMore information follows\n",
    );
  });

  test("has the values of form fields", async () => {
    const page = "/Annots [<< /Subtype /Widget /FT /Tx /T (Surname) /V (Lovelace) /Rect [0 0 9 9] >>]";
    expect((await parse(assemblePdf([""], { page }))).text).toBe("[page 1]\nSurname: Lovelace\n");
  });

  test("says so when the time is up", async () => {
    writeFileSync(file, makePdf(["a", "b"]));
    const { facts } = await parseFile({ file, extension: "", ocr: false }, 0);
    expect(facts).toMatchObject({ pages: 2, reason: "Time ran out after 0 of 2 pages." });
  });
});

function workbook(bookType) {
  const sheet = utils.aoa_to_sheet([
    ["Two\nlines", { t: "n", v: 1234.5678, z: "#,##0" }, { t: "n", v: 45322, z: "m/d/yy" }, 0.1 + 0.2],
  ]);
  const book = utils.book_new(sheet, "Budget");
  utils.book_append_sheet(book, utils.aoa_to_sheet([["[sheet 7]"]]), "Other");
  return write(book, { type: "buffer", bookType });
}

describe("Office files", () => {
  test.each(["xlsx", "xlsb", "xls", "ods", "xlml"])("%s has exact numbers and ISO dates", async (type) => {
    expect((await parse(workbook(type))).text).toBe(
      "[sheet 1]\nBudget\nTwo lines | 1234.5678 | 2024-01-31 | 0.3\n[sheet 2]\nOther\n\\[sheet 7]\n",
    );
  });

  test.each(["xlsx", "ods"])(
    "%s keeps a long span of time, and survives an uncomputed formula",
    async (bookType) => {
      const sheet = utils.aoa_to_sheet([
        [
          { t: "n", v: 1.5, z: "[h]:mm" },
          { t: "n", f: "1/0" },
        ],
      ]);
      const { text } = await parse(write(utils.book_new(sheet, "S"), { type: "buffer", bookType }));
      expect(text).toContain("S\n36:00:00");
    },
  );

  test("slides come in the order shown, with their notes and whole words", async () => {
    const deck = makeZip({
      "_rels/.rels": relations(["officeDocument", "ppt/presentation.xml"]),
      "ppt/presentation.xml":
        '<p:presentation><p:sldIdLst><p:sldId id="1" r:id="r1"/><p:sldId id="2" r:id="r0"/></p:sldIdLst></p:presentation>',
      "ppt/_rels/presentation.xml.rels": relations(["slide", "a.xml"], ["slide", "/ppt/b.xml"]),
      "ppt/a.xml": "<a:p><a:r><a:t>Last</a:t></a:r></a:p>",
      "ppt/b.xml": "<a:p><a:r><a:t>Fir</a:t></a:r><a:r><a:t>st</a:t></a:r></a:p>",
      "ppt/_rels/b.xml.rels": relations(["notesSlide", "n.xml"]),
      "ppt/n.xml": "<a:p><a:t>Smile</a:t></a:p>",
    });
    expect((await parse(deck)).text).toBe("[slide 1]\nFirst\nNotes: Smile\n[slide 2]\nLast\n");
  });

  test("an .xls that is HTML is read as HTML", async () => {
    const page = "<table><tr><td><p>Net</p><p>sa<b>les</b><td>12<tr><td>Tax<td>3</table><script>x()</script>";
    expect((await parse(page, "xls")).text).toBe("Net sales | 12\nTax | 3\n");
  });
});

describe("mail", () => {
  test("includes its attachments, and names those it cannot read", async () => {
    const inner = makeMail("Inner", { "plan.pdf": makePdf(["Deep text"]) });
    const parsed = await parse(
      makeMail("Outer", { "inner.eml": inner, "tool.bin": Buffer.from([7, 0, 3, 0]) }),
    );
    expect(parsed.text).toMatch(/Subject: Inner.*Attachment: plan\.pdf\s+Deep text/s);
    expect(parsed).toMatchObject({
      status: "partial",
      title: "Outer",
      reason: expect.stringMatching(/^tool\.bin: /),
    });
  });

  test("reads the same with CR line endings", async () => {
    const mail = String(makeMail("Lunch", { "plan.pdf": makePdf(["Deep text"]) }));
    const { text } = await parse(mail.replace(/\r?\n/g, "\r"), "eml");
    expect(text).toContain("Deep text");
    expect(text).toBe((await parse(mail, "eml")).text);
  });

  test("stops at a depth", async () => {
    const mail = Array.from({ length: 12 }).reduce(
      (inner) => makeMail("Fwd", { "m.eml": inner }),
      makeMail("Hi"),
    );
    expect(await parse(mail)).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("too deeply"),
    });
  });
});

describe("text", () => {
  const prose = "Le café coûte très cher à Genève, où l'été dernier fut déjà brûlant.\n";

  test.each([
    ["UTF-16", Buffer.from(`\ufeff${prose}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\ufeff${prose}`, "utf16le").swap16()],
    ["UTF-16 without a mark", Buffer.from(prose, "utf16le")],
    ["Latin-1", Buffer.from(prose, "latin1")],
    ["UTF-8 with a NUL", Buffer.from(prose.replace(" ", " \0"))],
    ["UTF-16 with a terminal's colours", Buffer.from(`\ufeff\x1b[32m${prose}\x1b[0m`, "utf16le")],
  ])("in %s is decoded", async (_, bytes) => {
    expect((await parse(bytes, "txt")).text).toBe(prose);
  });

  test("in UTF-8 is left in place, however large and however it begins", async () => {
    writeFileSync(file, `BMI,name\n${"21,Zoë\n".repeat(1_000_000)}`);
    truncateSync(file, 5 * 2 ** 30);
    const parsed = await pool.parse({ file, extension: "csv", ocr: false });
    expect(parsed).toEqual({ facts: { status: "ready" }, plainText: true });
  });
});

describe("bad input", () => {
  // Enough packed bytes for the size that it declares to be possible.
  const bomb = makeZip({ "_rels/.rels": "", "word/document.xml": randomBytes(2 ** 21).toString("hex") });
  bomb.writeUInt32LE(1.5 * 2 ** 30, bomb.lastIndexOf("PK\x01\x02") + 24);

  test.each([
    ["no bytes", "", "pdf", "empty", "no text"],
    ["blank pages", makePdf([""]), "pdf", "empty", "no text"],
    ["half a PDF", makePdf(["Hello"]).subarray(0, 60), "pdf", "failed", "damaged"],
    ["a PDF in name only", "Not found", "pdf", "failed", "is no PDF"],
    ["a program", Buffer.from("\0asm\x01\0\0\0"), "wasm", "unsupported", "application/wasm"],
    ["unknown bytes", Buffer.from([7, 0, 3, 0, 0, 9]), "", "unsupported", "binary"],
    ["a ZIP bomb", bomb, "docx", "failed", "unpacks to over"],
    ["endless nesting", "<div>".repeat(1_000_000), "html", "failed", "too deeply"],
  ])("%s", async (_, content, extension, status, reason) => {
    expect((await parse(content, extension)).facts).toMatchObject({
      status,
      reason: expect.stringContaining(reason),
    });
  });

  test("damage anywhere gives text or a reason", async () => {
    const sources = fc.constantFrom(makePdf(["Hello"]), workbook("xlsx"), makeMail("Hi"));
    const property = fc.asyncProperty(sources, fc.nat(), async (source, place) => {
      const start = place % source.length;
      const parsed = await parse(Buffer.from(source).fill(0xff, start, Math.min(source.length, start + 20)));
      expect(parsed.status === "ready" ? parsed.text : parsed.reason).toBeTruthy();
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});

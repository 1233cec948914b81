import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { packTar } from "modern-tar";
import { expect, test } from "vitest";
import { makePdf, makeZip } from "../../../../test/support/documents.ts";
import { parse } from "../../../../test/support/parse.ts";

const files = {
  "docs/plan.pdf": makePdf(["One", "Two"]),
  "note.txt": Buffer.from("Crane permit"),
  "._note.txt": Buffer.from("\0"),
};
const tar = await packTar(
  Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body })),
);

test.each([
  ["zip", makeZip(files)],
  ["tar", tar],
  ["tgz", gzipSync(tar)],
])("%s has each file's path and text", async (extension, bytes) => {
  expect(await parse(bytes, extension)).toMatchObject({
    status: "ready",
    text: "File: docs/plan.pdf\n(page 1)\nOne\n(page 2)\nTwo\n\nFile: note.txt\nCrane permit\n",
  });
});

test.each([
  ["bz2", "QlpoOTFBWSZTWew7KrEAAAAFgAgAIgEQACAAMM0AwaUA4u5IpwoSHYdlViA="],
  ["xz", "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQAEQ3JhbmUAAAAAGd9mjtCxV/0AAR0FuC2Arx+2830BAAAAAARZWg=="],
  ["zst", "KLUv/SAFKQAAQ3JhbmU="],
])("%s reads as the file inside", async (extension, packed) => {
  expect(await parse(Buffer.from(packed, "base64"), extension)).toMatchObject({
    status: "ready",
    text: "Crane\n",
  });
});

test("a file that cannot be read is named, and the others are read", async () => {
  const parsed = await parse(makeZip({ "a.pdf": "Not found", "b.txt": "Crane" }));
  expect(parsed).toMatchObject({ status: "partial", reason: "a.pdf: The file is damaged, or is no PDF." });
  expect(parsed.text).toContain("Crane");
});

test("bombs share one limit, however they are nested", async () => {
  const bomb = Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(2 ** 20))));
  expect(await parse(bomb)).toMatchObject({ status: "failed", reason: expect.stringContaining("limit") });
  const many = (inner, extension) =>
    makeZip(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`${at}.${extension}`, inner])));
  expect(await parse(many(many(bomb, "gz"), "zip"))).toMatchObject({
    status: "partial",
    reason: expect.stringContaining("limit"),
  });
});

test("bombs that state no size share it too", async () => {
  const zip = makeZip({ "a.txt": Buffer.alloc(65 * 2 ** 20) });
  const entry = zip.subarray(0, zip.lastIndexOf("PK\x01\x02")).fill(0, 14, 26).fill(8, 6, 7);
  const honest = makeZip({ "b.txt": "Crane" });
  const { reason, text } = await parse(
    Buffer.concat([entry, honest.subarray(0, honest.lastIndexOf("PK\x01\x02"))]),
  );
  expect([reason, text]).toEqual([
    expect.stringMatching(/a.txt: .*limit.*b.txt: .*limit/),
    expect.not.stringContaining("Crane"),
  ]);
});

test("nesting stops at a depth", async () => {
  const deep = Array.from({ length: 20 }).reduce((inner) => makeZip({ "a.zip": inner }), "x");
  expect(await parse(deep)).toMatchObject({
    status: "partial",
    reason: expect.stringContaining("too deeply"),
  });
});

test("a ZIP file that has lost its end gives the files before the cut", async () => {
  const zip = makeZip({ "a.txt": "Crane permit", "b.txt": "Lost" });
  expect(await parse(zip.subarray(0, zip.indexOf("b.txt") - 20))).toMatchObject({
    status: "partial",
    reason: "The file is damaged or cut short.",
    text: "File: a.txt\nCrane permit\n",
  });
});

test.each([
  ["cp936", "集团的年度报告和会议记录.txt"],
  ["cp932", "来週の会議のお知らせとしりょう.txt"],
  ["cp437", "Kündigung für Müller.txt"],
])("a name in %s is read", async (codePage, name) => {
  const stored = iconv.encode(name, codePage).toString("latin1");
  const blank = "x".repeat(stored.length);
  const zip = makeZip({ [blank]: "Crane" })
    .toString("latin1")
    .replaceAll(blank, stored);
  expect((await parse(Buffer.from(zip, "latin1"))).text).toBe(`File: ${name}\nCrane\n`);
});

test.each([
  ["tar", tar],
  ["tgz", gzipSync(tar)],
])("half a %s is not ready", async (extension, bytes) => {
  expect((await parse(bytes.subarray(0, bytes.length / 4), extension)).status).toBe("failed");
});

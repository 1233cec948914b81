import { Transformer } from "@napi-rs/image";
import { expect, test } from "vitest";
import { assemblePdf } from "../../../../test/support/documents.ts";
import { drawAt, makeScan, pictureOf } from "../../../../test/support/scans.ts";
import { readDocument } from "../read-document.ts";
import { parserVersion } from "../version.ts";
import { transformed } from "./image.ts";
import { DEFAULT_OCR_LANGUAGES } from "./languages.ts";
import { recognize } from "./recognize.ts";

const LEASE = ["The warehouse lease ends in October.", "The deposit is held by the bank."];
const job = { ocr: true, ocrLanguages: DEFAULT_OCR_LANGUAGES, deadline: Infinity };

const scanOf = (drawn) => pictureOf(assemblePdf([drawn.join(" ")], { page: "/MediaBox [0 0 280 60]" }));
const lines = (texts) => texts.map((text, at) => drawAt(10, 40 - 16 * at, text));
const inColour = ({ width, height, pixels }) => [
  Uint8Array.from({ length: 4 * pixels.length }, (_, at) => (at % 4 === 3 ? 255 : pixels[at >> 2])),
  width,
  height,
];
const see = (image, languages = DEFAULT_OCR_LANGUAGES) => recognize(image, languages);

test.each([10, 97, 184])("reads a page that is turned by %i degrees", (degrees) => {
  expect(see(transformed(scanOf(lines(LEASE)), degrees, 1, 255))).toEqual({ text: LEASE.join("\n") });
});

test("reads a page that lies in shadow", () => {
  const image = scanOf(lines(LEASE));
  const pixels = image.pixels.map((shade, at) => shade * (0.25 + (0.7 * (at % image.width)) / image.width));
  expect(see({ ...image, pixels })).toEqual({ text: LEASE.join("\n") });
});

test("a scanned table keeps its empty cells", () => {
  const row = (y, cells) => cells.map((cell, at) => drawAt(10 + 90 * at, y, cell));
  const { text } = see(
    scanOf([...row(40, ["Details", "Paid out", "Paid in"]), ...row(20, ["Refund", "", "120.00"])]),
  );
  expect(text).toBe("Details\tPaid out\tPaid in\nRefund\t\t120.00");
});

test("accents are read in a language that is set, and otherwise the language is named", () => {
  const spanish = [
    "El año próximo se revisará la señal de tráfico.",
    "El niño llegó a la estación del océano.",
  ];
  const image = scanOf(lines(spanish));
  expect(see(image)).toEqual({ text: spanish.join("\n") });
  expect(see(image, ["eng", "fra"]).fault).toBe("OCR lacks the language, perhaps spa");
  expect(parserVersion(["eng", "fra"])).not.toBe(parserVersion());
});

test("text that cannot be read is a fault, and a picture without text is none", () => {
  const image = scanOf(lines(LEASE));
  const mirrored = image.pixels.map((_, at) => image.pixels[at + image.width - 1 - 2 * (at % image.width)]);
  expect(see({ ...image, pixels: mirrored }).fault).toMatch(/OCR/);
  expect(see(scanOf(["20 10 60 40 re f 120 10 m 200 50 l 250 10 l f"]))).toEqual({ text: "" });
});

test("a doubtful word beside a sure one is a fault, however short the text", () => {
  const { fault } = see(scanOf([drawAt(10, 30, "Total"), "BT /F1 11 Tf -1 0 0 1 85 30 Tm (Refugee) Tj ET"]));
  expect(fault).toMatch(/OCR/);
});

test("a logo among a document's text is no fault, but two words of print that cannot be read are", () => {
  const mirrored = (x, y, text) => `BT /F1 11 Tf -1 0 0 1 ${x} ${y} Tm (${text}) Tj ET`;
  const words = [drawAt(10, 30, "Total"), mirrored(85, 30, "Refugee")];
  const logo = scanOf([...words, ...[8, 12, 6, 10].map((y, at) => drawAt(10 + 7 * at, y, "o"))]);
  expect(see(logo).fault).toMatch(/OCR/);
  expect(recognize(logo, DEFAULT_OCR_LANGUAGES, true).fault).toBeUndefined();
  expect(recognize(transformed(scanOf(words), 6, 1, 255), DEFAULT_OCR_LANGUAGES, true).fault).toMatch(/OCR/);
  expect(
    recognize(scanOf([mirrored(120, 30, "Rafk Ferkf Rakf")]), DEFAULT_OCR_LANGUAGES, true).fault,
  ).toMatch(/OCR/);
});

test("a doubtful picture is named, however much text its document has", async () => {
  const mirrored = "BT /F1 11 Tf -1 0 0 1 150 24 Tm (Refugees are safe here) Tj ET";
  const png = Transformer.fromRgbaPixels(...inColour(scanOf([drawAt(10, 40, LEASE[0]), mirrored]))).pngSync();
  const page = `<p>${LEASE[1].repeat(30)}</p><img src="data:image/png;base64,${png.toString("base64")}">`;
  const { parts, gaps } = await readDocument("html", Buffer.from(page), job);
  expect(parts[0]).toContain(`Picture: ${LEASE[0]}`);
  expect(gaps).toEqual([expect.stringContaining("OCR is unsure")]);
});

test("a scan is read under a long stamp of real text", async () => {
  const stamp = Array.from(
    { length: 8 },
    (_, at) => `BT /F1 3 Tf 5 ${56 - 4 * at} Td (Filed with the court on the second of January) Tj ET`,
  );
  const pdf = makeScan(LEASE[0], { over: stamp.join(" ") });
  const { parts, gaps } = await readDocument("pdf", pdf, job);
  expect([parts[0].includes(LEASE[0]), parts[0].match(/Filed with/g).length, gaps]).toEqual([true, 8, []]);
});

test("each page of a TIFF is read, and a damaged picture says so", async () => {
  const [rgba, width, height] = inColour(scanOf(lines(LEASE)));
  const tiff = Transformer.fromRgbaPixels(rgba, width, height).tiffSync();
  // A copy of the first page's directory becomes the second page.
  const start = tiff.readUInt32LE(4);
  const end = start + 2 + 12 * tiff.readUInt16LE(start);
  const twoPages = Buffer.concat([tiff, tiff.subarray(start, end + 4)]);
  twoPages.writeUInt32LE(tiff.length, end);
  expect((await readDocument("image", twoPages, job)).parts).toEqual([LEASE.join("\n"), LEASE.join("\n")]);
  const png = Transformer.fromRgbaPixels(rgba, width, height).pngSync();
  expect((await readDocument("image", png.subarray(0, 500), job)).gaps).toEqual(["Damaged: page 1."]);
});

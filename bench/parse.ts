// Parses a folder of PDFs with a pool of two, beside one `pdftotext -layout` at a time.
// Usage: npx tsx bench/parse.ts FOLDER
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ParserPool } from "../src/documents/parse/pool.ts";
import type { Parsed } from "../src/documents/parse/protocol.ts";
import { buildParseWorker } from "../test/support/parse-worker.ts";

const folder = process.argv[2];
if (!folder) throw new Error("Name a folder of PDFs: npx tsx bench/parse.ts FOLDER");
const files = readdirSync(folder)
  .filter((name) => /\.pdf$/i.test(name))
  .map((name) => join(folder, name));
const workerFile = buildParseWorker();

async function seconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const peer = await seconds(() => {
  for (const file of files) execFileSync("pdftotext", ["-layout", "-q", file, "-"], { maxBuffer: 2 ** 30 });
});

const statuses = new Map<string, number>();
let pages = 0;
const pool = new ParserPool({ size: 2, workerFile });
const parse = (file: string, ocr: boolean) => pool.parse({ file, extension: "pdf", ocr });
const results = new Map<string, Parsed>();
// Starting the workers counts. As on a server, OCR comes last.
const cairn = await seconds(() =>
  Promise.all(files.map(async (file) => results.set(file, await parse(file, false)))),
);
const scans = files.filter((file) => results.get(file)?.needsOcr);
const ocr = await seconds(() =>
  Promise.all(scans.map(async (file) => results.set(file, await parse(file, true)))),
);
await pool.close();
for (const { facts } of results.values()) {
  statuses.set(facts.status, (statuses.get(facts.status) ?? 0) + 1);
  pages += facts.pages ?? 0;
}

console.log(`${files.length} files, ${pages} pages:`, Object.fromEntries(statuses));
console.log(`pdftotext -layout  ${peer.toFixed(2)} s`);
console.log(
  `Cairn, 2 workers   ${cairn.toFixed(2)} s, then ${ocr.toFixed(2)} s of OCR for ${scans.length} of them`,
);
console.log(
  `Cairn is ${(peer / cairn).toFixed(2)}x as fast, and ${(peer / (cairn + ocr)).toFixed(2)}x with OCR`,
);

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

export function isInstalled(program) {
  return spawnSync("which", [program]).status === 0;
}

/** Whether a test must be skipped for want of a program. `CAIRN_TEST_NO_SKIP=1` makes that an error. The quick tests use none. */
export function lacks(program) {
  if (process.env.MODE === "quick") return true;
  const missing = !isInstalled(program);
  if (missing && process.env.CAIRN_TEST_NO_SKIP) throw new Error(`${program} is not installed`);
  if (missing) console.warn(`Skipping the tests that need ${program}: it is not installed.`);
  return missing;
}

/** A folder of real documents, which are not ours to ship. Tests that read it are skipped without it. */
export const sampleData = resolve(process.env.CAIRN_TEST_DATA ?? "../shared/data");

/** OCR misreads words in their pictures. */
const DOUBTFUL = ["markitdown_test.pptx", "markitdown_SPARSE-2024-INV-1234_borderless_table.pdf"];

/** For each file of its folder `documents`, the status that it must have and the phrases in its text. */
export function expectedDocuments() {
  const rows = readFileSync(join(sampleData, "documents-expected.jsonl"), "utf8").trim().split("\n");
  return rows
    .map((row) => JSON.parse(row))
    .map((row) => ({ status: DOUBTFUL.includes(row.file) ? "partial" : "ready", contains: [], ...row }));
}

export function lacksSampleData() {
  const missing = !existsSync(sampleData);
  if (missing) console.warn("Skipping the tests on real documents: CAIRN_TEST_DATA names no folder.");
  return missing;
}

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { expectedDocuments, lacksSampleData, sampleData } from "../../../test/support/needs.ts";
import { extensionOf } from "../../model/paths.ts";
import { ParserPool } from "./pool.ts";

const absent = lacksSampleData();
const pool = new ParserPool({ size: 1 });
afterAll(() => pool.close());

async function parse(path) {
  const job = { file: join(sampleData, path), extension: extensionOf(path), ocr: false };
  const quick = await pool.parse(job);
  return quick.needsOcr ? pool.parse({ ...job, ocr: true }) : quick;
}

describe.skipIf(absent)("real documents", () => {
  test("each has the status and the text expected of it", async () => {
    for (const { file, status, contains } of expectedDocuments()) {
      const { facts, text } = await parse(`documents/${file}`);
      expect.soft(facts.status, file).toBe(status);
      for (const phrase of contains) expect.soft(String(text).replace(/\s+/g, " "), file).toContain(phrase);
    }
  });

  test("those that are easy to misread say what their source says", async () => {
    const rows = readFileSync(join(sampleData, "hard-documents-expected.jsonl"), "utf8").trim().split("\n");
    for (const { file, match, avoid, orNotReady } of rows.map((row) => JSON.parse(row))) {
      const { facts, text = "" } = await parse(`hard-documents/${file}`);
      if (orNotReady && ["partial", "failed"].includes(facts.status)) continue;
      expect.soft(text.length, file).toBeGreaterThan(0);
      for (const pattern of match) expect.soft(String(text), file).toMatch(new RegExp(pattern, "m"));
      for (const pattern of avoid) expect.soft(String(text), file).not.toMatch(new RegExp(pattern, "m"));
    }
  });

  test("filings lack nothing but pictures, and have a marker for every page", async () => {
    for (const name of readdirSync(join(sampleData, "filings")).filter((_, index) => index % 25 === 0)) {
      const { facts, text } = await parse(`filings/${name}`);
      const namesPicture = String(text).includes("[picture, not read]");
      expect(facts.status, name).toBe(namesPicture ? "partial" : "ready");
      expect(String(text).match(/^\[page \d+\]$/gm), name).toHaveLength(facts.pages);
    }
  });
});

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CFB } from "@e965/xlsx";
import { parseFile } from "../../src/documents/parse/parse-file.ts";

/** Parses in this process, and returns the facts with the text. */
export async function parse(content, extension = "", ocr = false) {
  const folder = mkdtempSync(join(tmpdir(), "cairn-parse-"));
  try {
    writeFileSync(join(folder, "source"), content);
    const { facts, text = "" } = await parseFile({ file: join(folder, "source"), extension, ocr }, Infinity);
    return { ...facts, text: String(text) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A compound file of these streams, by path. */
export function makeCompound(streams): Buffer {
  const file = CFB.utils.cfb_new();
  for (const [path, bytes] of Object.entries(streams))
    CFB.utils.cfb_add(file, `/${path}`, Buffer.from(bytes));
  return CFB.write(file, { type: "buffer" });
}

/** Little-endian numbers of `size` bytes each. */
export function numbers(size, ...values): Buffer {
  const bytes = Buffer.alloc(size * values.length);
  for (const [at, value] of values.entries()) bytes.writeUIntLE(value, size * at, size);
  return bytes;
}

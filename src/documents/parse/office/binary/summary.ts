import { decodeCodePage } from "../../code-pages.ts";
import type { Metadata } from "../../reading.ts";

const PROPERTY = { codePage: 1, title: 2, author: 4, created: 12, modified: 13, pages: 14 };
const UTF16_STRING = 0x1f;
const WINDOWS_EPOCH_MS = Date.UTC(1601, 0, 1);

/** Reads the property set in which DOC, XLS and PPT files describe themselves ([MS-OLEPS]). */
export function readSummary(stream?: Buffer): Metadata & { pages?: number } {
  try {
    return stream ? readProperties(stream.subarray(stream.readUInt32LE(44))) : {};
  } catch {
    // Damaged properties are no reason to lose the text.
    return {};
  }
}

function readProperties(section: Buffer): Metadata & { pages?: number } {
  const values = new Map<number, Buffer>();
  for (let index = 1; index <= section.readUInt32LE(4); index++) {
    values.set(section.readUInt32LE(8 * index), section.subarray(section.readUInt32LE(8 * index + 4)));
  }
  const codePage = values.get(PROPERTY.codePage)?.readUInt16LE(4) || 1252;
  const text = (value?: Buffer) => {
    if (!value) return undefined;
    const wide = value.readUInt16LE() === UTF16_STRING;
    const bytes = value.subarray(8, 8 + value.readUInt32LE(4) * (wide ? 2 : 1));
    return wide ? bytes.toString("utf16le") : decodeCodePage(codePage, bytes);
  };
  const time = (value?: Buffer) =>
    value && new Date(WINDOWS_EPOCH_MS + Number(value.readBigUInt64LE(4) / 10_000n));
  return {
    title: text(values.get(PROPERTY.title)),
    author: text(values.get(PROPERTY.author)),
    created: time(values.get(PROPERTY.created)),
    modified: time(values.get(PROPERTY.modified)),
    pages: values.get(PROPERTY.pages)?.readInt32LE(4),
  };
}

import { listZip } from "../archive/zip.ts";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { Package } from "./package.ts";

/** Reads any of the formats that are a ZIP file, going by what is inside. */
export async function readPackage(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const files = listZip(bytes);
  const has = (pattern: RegExp) => files.some(({ name }) => pattern.test(name));
  const read = has(/^\/?_rels\/\.rels$/i)
    ? (await import("./open-xml/read-open-xml.ts")).readOpenXml
    : has(/^META-INF\/container\.xml$/i)
      ? (await import("../markup/epub.ts")).readEpub
      : has(/^content\.xml$/) && has(/^(?:mimetype|META-INF\/manifest\.xml|styles\.xml)$/)
        ? (await import("./open-document/read-open-document.ts")).readOpenDocument
        : undefined;
  if (!read) {
    if (
      has(/^\[Content_Types\]\.xml$|^(?:word\/document|xl\/workbook|ppt\/presentation)\.xml$/) &&
      !has(/^(?!\[|_rels|docProps|word|xl|ppt|customXml)/)
    )
      throw new Unreadable("failed", "The document lacks its list of parts, and may be damaged.");
    return (await import("../archive/read-archive.ts")).readArchive(files, context);
  }
  const zip = Package.ofZip(files, bytes.length);
  const reading = await read(zip, context, bytes);
  return {
    ...reading,
    gaps: [...(reading.gaps ?? []), ...[...zip.cutShort].map((part) => `${part} is cut short.`)],
  };
}

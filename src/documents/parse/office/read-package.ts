import { listZip, type ZipFile } from "../archive/zip.ts";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { Package } from "./package.ts";

/** Reads any of the formats that are a ZIP file, going by what is inside. */
export async function readPackage(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const { files, isWhole } = listZip(bytes);
  const reading = readFiles(files, bytes, context);
  if (isWhole) return reading;
  const { gaps = [], ...salvaged } = await reading.catch((): Reading => ({ parts: [] }));
  return { ...salvaged, gaps: [Unreadable.damaged().message, ...gaps] };
}

async function readFiles(files: ZipFile[], bytes: Buffer, context: ReadContext): Promise<Reading> {
  const read = await readerOf(files);
  if (!read) return (await import("../archive/read-archive.ts")).readArchive(files, context);
  const zip = Package.ofZip(files, bytes.length);
  const { gaps = [], ...reading } = await read(zip, context, bytes);
  return { ...reading, gaps: [...gaps, ...[...zip.cutShort].map((part) => `${part} is cut short.`)] };
}

/** Undefined for a plain archive. */
async function readerOf(files: ZipFile[]) {
  const has = (pattern: RegExp) => files.some(({ name }) => pattern.test(name));
  if (has(/^\/?_rels\/\.rels$/i)) return (await import("./open-xml/read-open-xml.ts")).readOpenXml;
  if (has(/^META-INF\/container\.xml$/i)) return (await import("../markup/epub.ts")).readEpub;
  if (has(/^content\.xml$/) && has(/^(?:mimetype|META-INF\/manifest\.xml|styles\.xml)$/))
    return (await import("./open-document/read-open-document.ts")).readOpenDocument;
  if (has(/^mimetype$/) && has(/^(?:styles|meta|settings)\.xml$|^Configurations2\//))
    throw Unreadable.damaged();
  const hasOfficeParts = has(
    /^\[Content_Types\]\.xml$|^(?:word\/document|xl\/workbook|ppt\/presentation)\.xml$/,
  );
  if (hasOfficeParts && !has(/^(?!\[|_rels|docProps|word|xl|ppt|customXml)/))
    throw new Unreadable("failed", "The document lacks its list of parts, and may be damaged.");
  return undefined;
}

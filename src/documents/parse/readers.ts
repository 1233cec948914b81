import type { Reader } from "./reading.ts";
import { type Format, utf16Of } from "./sniff.ts";

async function decode(bytes: Buffer): Promise<string> {
  return (await import("./decode-text.ts")).decodeText(bytes, utf16Of(bytes));
}

/** For a format that names its own encodings, unless an editor has saved it as UTF-16. */
async function asBytes(bytes: Buffer): Promise<Buffer> {
  return utf16Of(bytes) ? Buffer.from(await decode(bytes)) : bytes;
}

/** Each format's libraries are loaded when its first file arrives. */
export const READERS: Record<Format, Reader> = {
  pdf: async (bytes, context) => (await import("./pdf/read-pdf.ts")).readPdf(bytes, context),
  image: async (bytes, context) => (await import("./read-image.ts")).readImage(bytes, context),
  metafile: async (bytes, context) => (await import("./metafile.ts")).readMetafile(bytes, context),
  mail: async (bytes, context) =>
    (await import("./mail/read-mail.ts")).readMail(await asBytes(bytes), context),
  mbox: async (bytes, context) =>
    (await import("./mail/read-mail.ts")).readMbox(await asBytes(bytes), context),
  tnef: async (bytes, context) => (await import("./mail/tnef.ts")).readTnef(bytes, context),
  zip: async (bytes, context) => (await import("./office/read-package.ts")).readPackage(bytes, context),
  tar: async (bytes, context) => (await import("./archive/read-archive.ts")).readTar(bytes, context),
  compressed: async (bytes, context) =>
    (await import("./archive/read-archive.ts")).readCompressed(bytes, context),
  compound: async (bytes, context) =>
    (await import("./office/binary/read-compound.ts")).readCompound(bytes, context),
  rtf: async (bytes, context) =>
    (await import("./office/rtf/read-rtf.ts")).readRtf(await asBytes(bytes), context),
  "flat-xml": async (bytes, context) =>
    (await import("./office/read-flat-xml.ts")).readFlatXml(await decode(bytes), context),
  "xml-sheets": async (bytes) =>
    (await import("./office/sheets/xml-sheets.ts")).readXmlSheets(await decode(bytes)),
  "old-sheets": async (bytes, context) =>
    (await import("./office/sheets/xls.ts")).readXls(bytes, undefined, context),
  html: async (bytes, context) => (await import("./markup/html.ts")).readHtml(await decode(bytes), context),
  svg: async (bytes, context) => (await import("./markup/html.ts")).readHtml(await decode(bytes), context),
  notebook: async (bytes, context) =>
    (await import("./markup/notebook.ts")).readNotebook(await decode(bytes), context),
  "encoded-text": async (bytes) => ({ parts: [await decode(bytes)] }),
  "utf-8": (bytes) => ({ parts: [bytes.toString()] }),
};

import {
  type Metadata,
  type PageReading,
  type ReadContext,
  type Reading,
  readPages,
  Unreadable,
} from "../reading.ts";
import { joinLines } from "../text.ts";
import { annotationLines, openForm } from "./annotations.ts";
import { mendHyphens } from "./hyphens.ts";
import { pageText } from "./page-text.ts";
import { type Handle, pdfium, readString } from "./pdfium.ts";
import { isGarbled, looksScanned, renderPage } from "./scans.ts";

const PASSWORD_ERROR = 4;
const SECURITY_ERROR = 5;

/** PDFium reads an open document's bytes in place, so they must not be collected meanwhile. */
const inUse = new Set<Buffer>();

export async function readPdf(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const document: Handle = pdfium.loadDocument(bytes, bytes.length, "");
  if (!document) throw loadError();
  inUse.add(bytes);
  const form = openForm(document);
  try {
    const reading = await readPages(pdfium.pageCount(document), context, async (index) => {
      const page: Handle = pdfium.loadPage(document, index);
      if (!page) return { text: "", fault: "Damaged" };
      return readPage(page, form, context).finally(() => pdfium.closePage(page));
    });
    return { ...reading, parts: mendHyphens(reading.parts), metadata: metadataOf(document) };
  } finally {
    pdfium.closeForm(form);
    pdfium.closeDocument(document);
    inUse.delete(bytes);
  }
}

async function readPage(page: Handle, form: Handle, context: ReadContext): Promise<PageReading> {
  const drawn = pageText(page);
  const own = [isGarbled(drawn) ? "" : drawn, ...annotationLines(page, form)];
  if (!looksScanned(page, drawn)) return { text: joinLines(own) };
  if (!context.ocr) return { text: joinLines(own), needsOcr: true };
  const { recognize } = await import("../ocr.ts");
  const seen = await recognize(renderPage(page));
  // OCR sees the page's real text as well, and may misread it.
  const unseen = own.flatMap((text) => text.split("\n")).filter((line) => !seen.text.includes(line));
  return { ...seen, text: joinLines([seen.text, ...unseen]) };
}

function loadError(): Unreadable {
  if ([PASSWORD_ERROR, SECURITY_ERROR].includes(pdfium.lastError())) return Unreadable.encrypted();
  return new Unreadable("failed", "The PDF is damaged or cut short.");
}

function metadataOf(document: Handle): Metadata {
  const field = (name: string) => readString((out, size) => pdfium.metaText(document, name, out, size));
  return {
    title: field("Title"),
    author: field("Author"),
    created: isoFromPdfDate(field("CreationDate")),
    modified: isoFromPdfDate(field("ModDate")),
  };
}

/** From `D:20240131093000+01'00'`, where all but the year is optional. */
function isoFromPdfDate(date: string): string {
  const match = /^(?:D:)?(\d{4})(?!-)(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/.exec(date);
  if (!match) return date;
  const [, year, month = "01", day = "01", hour = "00", minute = "00", second = "00"] = match;
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${match[7] ?? "+00"}:${match[8] ?? "00"}`;
}

import { mendHyphens } from "../layout/hyphens.ts";
import { type ReadContext, type Reading, readPages } from "../reading.ts";
import { joinLines } from "../text.ts";
import { attachmentLines } from "./attachments.ts";
import { withBookmarks } from "./bookmarks.ts";
import { damageIn, withEnding } from "./damage.ts";
import { openForm } from "./fields.ts";
import { metadataOf } from "./metadata.ts";
import { openDocument, pdfium } from "./pdfium.ts";
import { PictureFinder } from "./pictures.ts";
import { type DocumentState, readPage } from "./read-page.ts";
import { xfaLines } from "./xfa.ts";

export async function readPdf(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const { handle: document, close } = openDocument(withEnding(bytes));
  const count: number = pdfium.pageCount(document);
  const state: DocumentState = {
    document,
    form: openForm(document),
    context,
    // The catalogue, which lists the layers, may be compressed.
    mayHaveLayers: bytes.includes("/OCProperties") || !bytes.includes("/Catalog"),
    pictures: new PictureFinder(count),
    lastTable: { columns: [] },
  };
  try {
    const reading = await readPages(count, context, (index) => readPage(index, state));
    const parts = withBookmarks(document, mendHyphens(reading.parts));
    const form = xfaLines(document, () => parts.join("\n"));
    if (!form) context.omit("an XFA form");
    // What belongs to no page follows the last.
    const rest = [...(form ?? []), ...attachmentLines(document, bytes, context)];
    if (rest.length > 0) parts.push(joinLines([parts.pop() ?? "", ...rest]));
    const gaps = [...(reading.gaps ?? []), ...damageIn(bytes)];
    return { ...reading, parts, gaps, metadata: metadataOf(document, state.heading ?? "") };
  } finally {
    pdfium.closeForm(state.form);
    close();
  }
}

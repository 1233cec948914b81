import { type ReadContext, Unreadable } from "../reading.ts";
import { type Handle, openDocument, pdfium, readBytes, readString } from "./pdfium.ts";

const MAX_ENTRY_BYTES = 1000;

interface Attachment {
  name: string;
  content?: Buffer;
}

/** The files that are attached to the whole document. A portfolio is a cover page with such files. */
export function attachmentLines(document: Handle, source: Buffer, context: ReadContext): string[] {
  const attachments = attachmentsOf(document);
  const isLost = attachments.some(({ content }) => !content);
  const mended = isLost ? withDocument(withOneNameKey(source), attachmentsOf) : [];
  return attachments.map(({ name, content }, index) =>
    attachmentLine({ name, content: content ?? mended[index]?.content }, context),
  );
}

export function attachmentLine({ name, content }: Attachment, context: ReadContext): string {
  const missing = () => {
    throw new Unreadable("failed", "The PDF names the file, but does not hold it.");
  };
  return context.embed({ name, content: content ?? missing });
}

export function readAttachment(handle: Handle): Attachment {
  return {
    name: readString((out, size) => pdfium.attachmentName(handle, out, size)) || "unnamed",
    content: readBytes((out, size, needed) => pdfium.attachmentBytes(handle, out, size, needed)),
  };
}

function attachmentsOf(document: Handle): Attachment[] {
  return Array.from({ length: pdfium.attachmentCount(document) }, (_, index) =>
    readAttachment(pdfium.attachment(document, index)),
  );
}

/** A file's name and its bytes may each be under `/F` or `/UF`. PDFium finds the bytes only under the name's key. */
function withOneNameKey(source: Buffer): Buffer {
  const copy = Buffer.from(source);
  for (let at = copy.indexOf("/EF"); at >= 0; at = copy.indexOf("/EF", at + 1)) {
    const entry = copy.subarray(Math.max(0, at - MAX_ENTRY_BYTES), at + MAX_ENTRY_BYTES);
    entry.write(entry.toString("latin1").replace(/\/UF(?=[\s(<])/g, "/F "), "latin1");
  }
  return copy;
}

function withDocument(bytes: Buffer, read: (document: Handle) => Attachment[]): Attachment[] {
  const document = openDocument(bytes);
  try {
    return read(document.handle);
  } finally {
    document.close();
  }
}

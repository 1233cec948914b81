import { constants, inflateSync } from "node:zlib";
import { hasCode } from "../../../model/errors.ts";

const MAX_DICTIONARY_BYTES = 1000;
const MAX_STREAM_BYTES = 32 * 2 ** 20;
const MAX_CHECKED_BYTES = 512 * 2 ** 20;
const ONLY_DEFLATED = /\/Filter\s*(?:\/FlateDecode|\[\s*\/FlateDecode\s*\])/;
/** Pictures, fonts, colour profiles and attachments. */
const NO_PAGE_CONTENT =
  /\/(?:Image|Length1|Type1C|CIDFontType0C|OpenType|EmbeddedFile|Metadata|XRef|N \d\s*\/[AFL])/;

/** Why text may be missing. PDFium reads what it can of a damaged file, and says nothing of the rest. */
export function damageIn(bytes: Buffer): string[] {
  if (isCutShort(bytes)) return ["The file is cut short, so text may be missing."];
  return hasBrokenStream(bytes) ? ["A part of the file is damaged, so text may be missing."] : [];
}

/** Gives a file that is cut short the trailer without which PDFium opens none of it. */
export function withEnding(bytes: Buffer): Buffer {
  const at = isCutShort(bytes) && !bytes.includes("trailer") ? bytes.indexOf("/Catalog") : -1;
  const before = bytes.toString("latin1", Math.max(0, at - MAX_DICTIONARY_BYTES), Math.max(0, at));
  const catalogue = [...before.matchAll(/(\d+ \d+) obj/g)].at(-1)?.[1];
  if (!catalogue) return bytes;
  return Buffer.concat([
    bytes,
    Buffer.from(`\nendstream\nendobj\ntrailer\n<< /Root ${catalogue} R >>\n%%EOF\n`),
  ]);
}

function isCutShort(bytes: Buffer): boolean {
  return (
    !bytes.includes("startxref", bytes.lastIndexOf("endobj")) &&
    !bytes.includes("trailer", bytes.lastIndexOf("endobj"))
  );
}

/** The streams of an encrypted file cannot be checked. */
function hasBrokenStream(bytes: Buffer): boolean {
  if (bytes.includes("/Encrypt")) return false;
  let checked = 0;
  for (
    let at = bytes.indexOf("stream");
    at >= 0 && checked < MAX_CHECKED_BYTES;
    at = bytes.indexOf("stream", at + 1)
  ) {
    const before = bytes.toString("latin1", Math.max(0, at - MAX_DICTIONARY_BYTES), at);
    if (!before.trimEnd().endsWith(">>")) continue;
    const dictionary = before.slice(before.lastIndexOf(" obj") + 1);
    const start = bytes.indexOf("\n", at) + 1;
    const end = bytes.indexOf("endstream", at);
    if (end < 0) return true;
    const isChecked = start - at <= "stream \r\n".length && end - start > 2;
    at = end + "end".length;
    if (!isChecked || !ONLY_DEFLATED.test(dictionary) || NO_PAGE_CONTENT.test(dictionary)) continue;
    try {
      // Some programs leave out the checksum, so that a line break follows in its place.
      const options = {
        finishFlush: constants.Z_SYNC_FLUSH,
        maxOutputLength: MAX_STREAM_BYTES,
        chunkSize: 2 ** 16,
      };
      checked += inflateSync(bytes.subarray(start, end), options).length;
    } catch (error) {
      if (!hasCode(error, "ERR_BUFFER_TOO_LARGE")) return true;
      checked += MAX_STREAM_BYTES;
    }
  }
  return false;
}

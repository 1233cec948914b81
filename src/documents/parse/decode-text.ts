import { decodeBuffer } from "encoding-sniffer";
import { isMostlyUtf8 } from "../../model/encoding.ts";
import { guessEncoding } from "../../model/guess-encoding.ts";

/** Browsers heed a declaration that follows long scripts or styles too. */
const DECLARATION_WITHIN_BYTES = 2 ** 18;

/** What is not UTF-8 goes by a byte order mark or an HTML declaration, and otherwise by the bytes' statistics. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  if (!encoding && isMostlyUtf8(bytes)) return bytes.toString();
  return decodeBuffer(bytes, {
    defaultEncoding: encoding ?? guessEncoding(bytes),
    maxBytes: DECLARATION_WITHIN_BYTES,
  });
}

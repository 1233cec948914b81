import { decodeBuffer } from "encoding-sniffer";
import { isMostlyUtf8 } from "../../model/encoding.ts";
import { guessEncoding } from "../../model/guess-encoding.ts";

/** What is not UTF-8 goes by a byte order mark or an HTML declaration, and otherwise by the bytes' statistics. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  if (!encoding && isMostlyUtf8(bytes)) return bytes.toString();
  return decodeBuffer(bytes, { defaultEncoding: encoding ?? guessEncoding(bytes) });
}

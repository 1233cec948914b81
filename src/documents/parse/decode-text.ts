import { analyse } from "chardet";
import { decodeBuffer } from "encoding-sniffer";
import { encodingSample, isMostlyUtf8 } from "../../model/encoding.ts";

/** What is not UTF-8 goes by a byte order mark or an HTML declaration, and otherwise by the bytes' statistics. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  if (!encoding && isMostlyUtf8(bytes)) return bytes.toString();
  const defaultEncoding =
    encoding ?? analyse(encodingSample(bytes)).find(({ name }) => name !== "UTF-8")?.name;
  return decodeBuffer(bytes, { defaultEncoding });
}

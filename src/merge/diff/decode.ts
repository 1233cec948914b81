import { isUtf8 } from "node:buffer";
import { encodingSample, isMostlyUtf8, utf16Of } from "../../model/encoding.ts";

/** Reads any part of a text in the encoding of all of it. Unlike a merge's reading, it keeps a byte order mark, which a patch must match. */
export function decoderFor(text: Buffer): (part: Buffer) => string {
  const utf16 = utf16Of(text);
  if (utf16) return (part) => new TextDecoder(utf16, { ignoreBOM: true }).decode(part);
  const encoding = isUtf8(text) || isMostlyUtf8(encodingSample(text)) ? "utf8" : "latin1";
  return (part) => part.toString(encoding);
}

export function decoded(bytes: Buffer): string {
  return decoderFor(bytes)(bytes);
}

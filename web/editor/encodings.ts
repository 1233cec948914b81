import { utf16fromString } from "@exodus/bytes/utf16.js";
import { isMostlyUtf8, utf16Of } from "../../src/model/encoding.ts";
import { utf8Text } from "./file-text.ts";

const MULTI_BYTE = /^(big5|euc-|gb|iso-2022|shift_jis)/;

/** The text has a character that its file's encoding cannot be trusted with. */
export class Unwritable extends Error {
  constructor(characters: string[]) {
    super(
      `Not saved: this file is in an older format, which may not keep ${characters.slice(0, 5).join(" ")}.`,
    );
  }
}

/**
 * A file's text, byte order mark included, if writing that text back gives the very same bytes.
 * `known` is the encoding of an earlier version, which spares a new guess that might differ.
 */
export async function decodeExactly(
  bytes: Uint8Array,
  known?: string,
): Promise<{ exact: string; encoding?: string } | undefined> {
  const utf8 = utf8Text(bytes);
  if (utf8 !== undefined) return { exact: utf8 };
  try {
    const encoding = utf16Of(bytes) ?? (await olderEncodingOf(bytes, known));
    const exact = new TextDecoder(encoding, { ignoreBOM: true, fatal: true }).decode(bytes);
    const again = await encode(exact, encoding);
    const isSame = again.length === bytes.length && again.every((byte, index) => byte === bytes[index]);
    return isSame && !exact.includes("\0") ? { exact, encoding } : undefined;
  } catch {
    return undefined;
  }
}

/** `text` in the encoding of `original`. That was a guess, so a character new to the file must read back as typed. */
export async function encodeLike(text: string, original: string, encoding: string): Promise<Uint8Array> {
  const had = new Set(original.match(/\P{ASCII}/gu));
  const added = [...new Set(text.match(/\P{ASCII}/gu))].filter((character) => !had.has(character));
  const bytes = await encode(text, encoding).catch(() => undefined);
  if (bytes && (added.length === 0 || (await decodeExactly(bytes))?.exact === text)) return bytes;
  throw new Unwritable(added);
}

async function olderEncodingOf(bytes: Uint8Array, known?: string): Promise<string> {
  if (isMostlyUtf8(bytes)) throw new RangeError("It is binary, or damaged UTF-8.");
  if (known && !known.startsWith("utf-16")) return known;
  const { guessEncoding } = await import("../../src/model/guess-encoding.ts");
  return new TextDecoder(guessEncoding(bytes)).encoding;
}

async function encode(text: string, encoding: string): Promise<Uint8Array> {
  if (encoding === "utf-16le") return utf16fromString(text, "uint8-le");
  if (encoding === "utf-16be") return utf16fromString(text, "uint8-be");
  const encoder = MULTI_BYTE.test(encoding)
    ? (await import("@exodus/bytes/multi-byte.js")).createMultibyteEncoder(encoding)
    : (await import("@exodus/bytes/single-byte.js")).createSinglebyteEncoder(encoding);
  return encoder(text);
}

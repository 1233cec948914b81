import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import { Decompress } from "fzstd";
import { Unreadable } from "../reading.ts";

const require = createRequire(import.meta.url);

/** Unpacks gzip, bzip2, xz or Zstandard, and stops as soon as there are more than `maxBytes`. */
export async function decompress(bytes: Buffer, maxBytes: number): Promise<Buffer> {
  const start = bytes.toString("latin1", 0, 2);
  if (start === "\x1f\x8b") return gunzipSync(bytes, { maxOutputLength: maxBytes });
  if (start === "BZ") return bunzip(bytes, maxBytes);
  const chunks: Uint8Array[] = [];
  let length = 0;
  const add = (chunk: Uint8Array) => {
    length += chunk.length;
    if (length > maxBytes) throw Unreadable.tooLarge();
    chunks.push(Buffer.from(chunk));
  };
  if (start === "\xfd7") {
    const { XzReadableStream } = require("xz-decompress");
    for await (const chunk of new XzReadableStream(new Blob([bytes]).stream())) add(chunk);
  } else new Decompress(add).push(bytes, true);
  return Buffer.concat(chunks);
}

export function bunzip(bytes: Uint8Array, maxBytes: number): Buffer {
  // The system gives memory only to the pages that are written.
  const output = Buffer.allocUnsafeSlow(maxBytes);
  let length = 0;
  const writeByte = (byte: number) => {
    if (length === maxBytes) throw Unreadable.tooLarge();
    output[length++] = byte;
  };
  require("seek-bzip").decode(bytes, { writeByte }, true);
  return output.subarray(0, length);
}

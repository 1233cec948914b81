import { createReadStream } from "node:fs";
import { listChunks } from "../../../model/chunks.ts";
import { CairnError } from "../../../model/errors.ts";
import type { Span } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { Sendable } from "../http/transport.ts";

export const CHUNK_BYTES = 1024 ** 2;

export function readChunks(file: string, size = Number.POSITIVE_INFINITY): AsyncIterable<Buffer> {
  return createReadStream(file, { end: size - 1, highWaterMark: CHUNK_BYTES });
}

/** Ends early if the file does. */
export function readSpan(file: string, { start, length }: Span): AsyncIterable<Buffer> {
  return createReadStream(file, { start, end: start + length - 1, highWaterMark: CHUNK_BYTES });
}

/** A file that is not copied before it is sent. If it changes meanwhile, the server refuses it. */
export function sendableFile({ oid, size, file }: Pointer & { file: string }): Sendable {
  async function* body(span: Span = { start: 0, length: size }) {
    let left = span.length;
    for await (const chunk of readSpan(file, span)) {
      left -= chunk.length;
      yield chunk;
    }
    if (left > 0)
      throw new CairnError("invalid", `${file} shrank while it was uploaded.`, { hint: "Submit again." });
  }
  return { oid, size, body, listChunks: (length = size) => listChunks(body({ start: 0, length })) };
}

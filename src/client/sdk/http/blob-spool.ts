import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Span } from "../../../model/parts.ts";
import type { Spool } from "./transport.ts";

/** A browser keeps large blobs on disk. Its own SHA-256 would need all the bytes in memory. */
export const blobSpool: Spool = async (chunks, original) => {
  const hash = sha256.create();
  const parts: Blob[] = [];
  for await (const chunk of chunks) {
    hash.update(chunk);
    if (!original) parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  }
  const blob = original ?? new Blob(parts);
  const body = (span?: Span) => (span ? blob.slice(span.start, span.start + span.length) : blob);
  return { oid: bytesToHex(hash.digest()), size: blob.size, body, close: async () => {} };
};

import { createHash, randomUUID } from "node:crypto";
import { open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listChunks } from "../../../model/chunks.ts";
import type { Spool } from "./transport.ts";

const CHUNK_BYTES = 1024 ** 2;

/** Keeps the bytes in a file that has no name, so that even a kill leaves nothing behind. */
export const nodeSpool: Spool = async (chunks) => {
  const path = join(tmpdir(), `cairn-upload-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  const hash = createHash("sha256");
  let size = 0;
  try {
    await unlink(path);
    for await (const chunk of chunks) {
      hash.update(chunk);
      size += chunk.length;
      await file.appendFile(chunk);
    }
  } catch (error) {
    await file.close();
    throw error;
  }
  // A read stream would close the file when a broken upload drops it.
  async function* body({ start, length } = { start: 0, length: size }) {
    for (let position = start; position < start + length; ) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, start + length - position));
      const { bytesRead } = await file.read({ buffer, position });
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
  const listOf = (length = size) => listChunks(body({ start: 0, length }));
  return { oid: hash.digest("hex"), size, body, listChunks: listOf, close: () => file.close() };
};

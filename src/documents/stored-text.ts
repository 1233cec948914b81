import { Readable } from "node:stream";
import { crc32 } from "node:zlib";
import { CairnError } from "../model/errors.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";

/** Where a parsed text is in the object store, and how to know it. */
export interface StoredText {
  key: string;
  size: number;
  sum?: number;
}

/** A longer text is read twice instead. */
const MAX_HELD_BYTES = 4 * 1024 ** 2;

/** Rejects as `damaged` before it gives any byte. */
export async function openStoredText(store: ObjectStore, { key, size, sum }: StoredText): Promise<Readable> {
  const held: Buffer[] = [];
  const found = { size: 0, sum: 0 };
  for await (const chunk of await store.read(key)) {
    found.size += chunk.length;
    found.sum = crc32(chunk, found.sum);
    if (found.size <= MAX_HELD_BYTES) held.push(chunk);
  }
  if (found.size === size && found.sum === (sum ?? found.sum))
    return size <= MAX_HELD_BYTES ? Readable.from(held, { objectMode: false }) : store.read(key);
  throw damagedText();
}

export function damagedText(): CairnError {
  return new CairnError("damaged", "A document's parsed text is damaged.", {
    hint: "It is being made again. Ask again in a moment.",
  });
}

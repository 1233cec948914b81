import { BINARY_EXTENSIONS, isBinary } from "./content.ts";
import { extensionOf } from "./paths.ts";
import { type Pointer, parsePointer } from "./pointer.ts";

/** A path that held a pointer before a change. */
export interface PointerHolder {
  path: string;
  isGone: boolean;
}

/** The pointer whose hash and size appear somewhere in a text that is not a pointer itself. */
export function quotedPointer(bytes: Buffer): Pointer | undefined {
  if (!bytes.includes("oid sha256:") || parsePointer(bytes) || isBinary(bytes)) return undefined;
  const text = bytes.toString("latin1");
  const oid = /oid sha256:([0-9a-f]{64})/.exec(text)?.[1];
  const size = /size ([1-9]\d{0,14})/.exec(text)?.[1];
  return oid && size ? { oid, size: Number(size) } : undefined;
}

/**
 * Prose may quote a pointer. The text at `path` was meant to be the large file itself if it is named
 * like a binary, or like one of the pointer's `holders`, or if it takes the place of one.
 */
export function isMeantAsLargeFile(path: string, holders: PointerHolder[]): boolean {
  const extension = extensionOf(path);
  return (
    BINARY_EXTENSIONS.has(extension) ||
    holders.some((holder) => holder.isGone || extensionOf(holder.path) === extension)
  );
}

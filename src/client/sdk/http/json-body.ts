import {
  changeSetTooLarge,
  entryTooLarge,
  MAX_CHANGE_BYTES,
  MAX_CHANGE_SET_BYTES,
} from "../../../model/change.ts";
import type { FileChange } from "../../../model/schemas/changes.ts";
import { joined } from "./transport.ts";

/** An entry of a change's `files` as JSON, which need not be in memory. */
export interface EncodedFile {
  path: string;
  length: number;
  read(): Uint8Array;
}

export type FileEntry = FileChange | EncodedFile;

/** A body up to this long is sent as one string. */
export const MAX_WHOLE_BODY_BYTES = 4 * 1024 ** 2;
const PIECE_BYTES = 256 * 1024;

export function isEncoded(entry: FileEntry): entry is EncodedFile {
  return typeof (entry as EncodedFile | undefined)?.read === "function";
}

/** How long a value's JSON is at least. */
export function leastJsonBytes(value: unknown): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 0;
  if (isEncoded(value as FileEntry)) return (value as EncodedFile).length;
  return Object.values(value).reduce((total: number, part) => total + leastJsonBytes(part), 2);
}

/**
 * A request's JSON: one string, or where its `files` are long, a function that streams it once for each try.
 * What is plainly past a limit is refused before anything is sent.
 */
export function jsonBody(json: unknown): string | (() => AsyncIterable<Uint8Array>) {
  const { files, ...rest } = Object(json) as { files?: FileEntry[] };
  if (!Array.isArray(files)) return JSON.stringify(json);
  const sizes = files.map(leastJsonBytes);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total <= MAX_WHOLE_BODY_BYTES && !files.some(isEncoded)) return JSON.stringify(json);
  if (sizes.some((size) => size > MAX_CHANGE_BYTES)) throw entryTooLarge();
  if (total > MAX_CHANGE_SET_BYTES) throw changeSetTooLarge();
  return async function* () {
    const encoder = new TextEncoder();
    let parts: Uint8Array[] = [encoder.encode(JSON.stringify({ ...rest, files: [] }).slice(0, -2))];
    let length = 0;
    for (const [index, file] of files.entries()) {
      const bytes = isEncoded(file) ? file.read() : encoder.encode(jsonOf(file));
      parts.push(bytes, encoder.encode(index === files.length - 1 ? "]}" : ","));
      length += bytes.length;
      if (length < PIECE_BYTES && index < files.length - 1) continue;
      yield* bytes.length < PIECE_BYTES ? [joined(parts)] : [joined(parts.slice(0, -2)), ...parts.slice(-2)];
      [parts, length] = [[], 0];
    }
  };
}

/** Escapes can take a text past the longest string. */
function jsonOf(file: FileChange): string {
  try {
    return JSON.stringify(file);
  } catch (error) {
    throw error instanceof RangeError ? entryTooLarge() : error;
  }
}

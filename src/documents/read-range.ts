import { closeSync, openSync, readSync } from "node:fs";

/** The buffer shares its memory with no other, since some parsers read all of that. */
export function readRange(file: string, start: number, end: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const buffer = Buffer.allocUnsafeSlow(end - start);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
  } finally {
    closeSync(descriptor);
  }
}

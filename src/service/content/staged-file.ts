import type { Part } from "../../merge/large/splice.ts";
import type { Pointer } from "../../model/pointer.ts";

/** A new large file that has been hashed and searched for secrets, but is not in the store yet. */
export interface StagedFile extends Pointer {
  sample: Buffer;
  /** Its ranges are all of stored files. */
  parts: Part[];
}

export const lengthOf = (part: Part) => (Buffer.isBuffer(part) ? part.length : part.end - part.start);
export const sizeOf = (parts: Part[]) => parts.reduce((size, part) => size + lengthOf(part), 0);

/** The parts that make up the bytes from `start` up to `end`. */
export function sliceOf(parts: Part[], start: number, end: number): Part[] {
  let next = 0;
  return parts.flatMap((part): Part[] => {
    const at = next;
    next += lengthOf(part);
    const [from, to] = [Math.max(start, at) - at, Math.min(end, next) - at];
    if (from >= to) return [];
    return [
      Buffer.isBuffer(part)
        ? part.subarray(from, to)
        : { ...part, start: part.start + from, end: part.start + to },
    ];
  });
}

/** Restates each range of a staged file by that file's own parts, since it may never be stored. */
export function overStored(parts: Part[], staged: ReadonlyMap<string, StagedFile>): Part[] {
  return parts.flatMap((part) => {
    if (Buffer.isBuffer(part)) return [part];
    const source = staged.get(part.file.oid);
    return source ? sliceOf(source.parts, part.start, part.end) : [part];
  });
}

import type { Slice } from "../../merge/large/splice.ts";
import type { Part } from "../../model/parts.ts";
import type { Pointer } from "../../model/pointer.ts";

/** A new large file that has been hashed and searched for secrets, but is not in the store yet. */
export interface StagedFile extends Pointer {
  sample: Buffer;
  /** Its ranges are all of stored files. */
  parts: Slice[];
  /** The hashes of those that no change names. */
  unnamed?: ReadonlySet<string>;
}

const lengthOf = (part: Slice) => (Buffer.isBuffer(part) ? part.length : part.end - part.start);
export const sizeOf = (parts: Slice[]) => parts.reduce((size, part) => size + lengthOf(part), 0);

/** Only a file that a change names is sure to stay, and has been counted and searched. Any other is copied. */
const isAdded = (slice: Slice, { unnamed }: StagedFile) =>
  Buffer.isBuffer(slice) || unnamed?.has(slice.file.oid);

export const addedIn = (file: StagedFile) => file.parts.filter((slice) => isAdded(slice, file));

/** As the store takes them. */
export function partsOf(file: StagedFile): Part[] {
  return file.parts.map((slice) =>
    Buffer.isBuffer(slice) || isAdded(slice, file)
      ? { length: lengthOf(slice) }
      : { from: slice.file, start: slice.start, length: lengthOf(slice) },
  );
}

/** The parts that make up the bytes from `start` up to `end`. */
export function sliceOf(parts: Slice[], start: number, end: number): Slice[] {
  let next = 0;
  return parts.flatMap((part): Slice[] => {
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
export function overStored(parts: Slice[], staged: ReadonlyMap<string, StagedFile>): Slice[] {
  return parts.flatMap((part) => {
    if (Buffer.isBuffer(part)) return [part];
    const source = staged.get(part.file.oid);
    return source ? sliceOf(source.parts, part.start, part.end) : [part];
  });
}

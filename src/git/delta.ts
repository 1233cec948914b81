import { sharedEnds } from "../collections/shared-ends.ts";

const MIN_BYTES = 256;
const MAX_COPY_BYTES = 0xffffff;
const MAX_INSERT_BYTES = 0x7f;

/**
 * Git's delta that keeps the start and the end of `base`, and replaces what lies between. That is the whole
 * of an append, or of one entry set in a folder. Undefined where it would save less than half.
 */
export function deltaBetween(base: Buffer, target: Buffer): Buffer | undefined {
  if (target.length < MIN_BYTES) return undefined;
  const { start, end } = sharedEnds(base, target);
  if (start + end < target.length / 2) return undefined;
  return Buffer.concat([
    Buffer.from([...sevenBitsAtATime(base.length), ...sevenBitsAtATime(target.length)]),
    ...copy(0, start),
    ...insert(target.subarray(start, target.length - end)),
    ...copy(base.length - end, base.length),
  ]);
}

/** The low bits come first, and the top bit of each byte says that more follow. */
export function sevenBitsAtATime(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 + (value % 0x80), ...sevenBitsAtATime(Math.floor(value / 0x80))];
}

function* copy(from: number, to: number): Generator<Buffer> {
  for (let at = from; at < to; at += MAX_COPY_BYTES) {
    const command = Buffer.alloc(8, 0xff);
    command.writeUInt32LE(at, 1);
    command.writeUIntLE(Math.min(to - at, MAX_COPY_BYTES), 5, 3);
    yield command;
  }
}

function* insert(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += MAX_INSERT_BYTES) {
    const piece = bytes.subarray(at, at + MAX_INSERT_BYTES);
    yield* [Buffer.of(piece.length), piece];
  }
}

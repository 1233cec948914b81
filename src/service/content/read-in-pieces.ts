import pMap from "p-map";
import type { Pointer } from "../../model/pointer.ts";

/** `length` bytes of a large file from `start` on. Undefined when they cannot be had. */
export type ReadRange = (file: Pointer, length?: number, start?: number) => Promise<Buffer | undefined>;

const PIECE_BYTES = 2 * 1024 ** 2;
const PIECES_AT_ONCE = 3;

/** For a worker: asks for a large file a piece at a time, so that the server never holds it or stalls to send it. */
export function inPieces(read: ReadRange): ReadRange {
  return async (file, length = file.size) => {
    if (length <= PIECE_BYTES) return read(file, length);
    const bytes = Buffer.allocUnsafeSlow(length);
    let isWhole = true;
    const readPiece = async (index: number) => {
      const start = index * PIECE_BYTES;
      const size = Math.min(PIECE_BYTES, length - start);
      const piece = isWhole ? await read(file, size, start) : undefined;
      if (piece?.copy(bytes, start) !== size) isWhole = false;
    };
    await pMap(Array(Math.ceil(length / PIECE_BYTES)).keys(), readPiece, { concurrency: PIECES_AT_ONCE });
    return isWhole ? bytes : undefined;
  };
}

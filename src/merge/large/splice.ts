import { createHash } from "node:crypto";
import type { Pointer } from "../../model/pointer.ts";
import { SecretScanner } from "../../model/secrets.ts";
import { changesBetween } from "./changes.ts";
import { Lines, type Range } from "./lines.ts";

/** New bytes, or a range of a large file. */
export type Slice = Buffer | (Range & { file: Pointer });

/** A new file that is told by what it takes from others, so that it need not be passed on or stored whole. */
export interface SplicedFile extends Pointer {
  parts: Slice[];
  sample: Buffer;
  /** The kind of secret in it, if any. */
  secret?: string;
}

/** A large file that has been read. */
export interface Source {
  file: Pointer;
  bytes: Buffer;
}

export const SAMPLE_BYTES = 8000;
/** A shorter range costs more to name than to repeat. */
const MIN_RANGE_BYTES = 4096;

/** The file that `pieces` make. A piece that is a view of a source becomes a range of it. */
export function spliced(pieces: Buffer[], sources: Source[]): SplicedFile {
  const size = pieces.reduce((total, { length }) => total + length, 0);
  const sample = Buffer.concat(pieces, Math.min(size, SAMPLE_BYTES));
  const [sha256, scanner] = [createHash("sha256"), new SecretScanner()];
  scanner.add(sample);
  let done = 0;
  for (const piece of pieces) {
    sha256.update(piece);
    scanner.add(piece.subarray(Math.max(0, sample.length - done)));
    done += piece.length;
  }
  const parts = pieces.filter(({ length }) => length > 0).map((piece) => partFor(piece, sources));
  return { oid: sha256.digest("hex"), size, parts, sample, secret: scanner.found };
}

/** A text in pieces, where all that it has in common with `earlier` is a view of that. */
export function sharingWith(earlier: Buffer, text: Buffer): Buffer[] {
  const lines = Lines.of(earlier);
  let done = 0;
  const pieces = changesBetween(lines, lines.like(text)).flatMap(({ old, fresh }) => {
    const kept = earlier.subarray(done, old.start);
    done = old.end;
    return [kept, text.subarray(fresh.start, fresh.end)];
  });
  return [...pieces, earlier.subarray(done)];
}

function partFor(piece: Buffer, sources: Source[]): Slice {
  for (const { file, bytes } of piece.length < MIN_RANGE_BYTES ? [] : sources) {
    const start = piece.byteOffset - bytes.byteOffset;
    const end = start + piece.length;
    if (piece.buffer === bytes.buffer && start >= 0 && end <= bytes.length) return { file, start, end };
  }
  return piece;
}

import type { Pointer } from "../../model/pointer.ts";

export interface Blobs {
  read(oid: string): Promise<Buffer>;
  write(bytes: Buffer): string;
  /**
   * The real bytes behind a pointer, or with `length` only that many of the first. Undefined when they are gone.
   * Without this, large files never merge.
   */
  readLarge?(pointer: Pointer, length?: number): Promise<Buffer | undefined>;
}

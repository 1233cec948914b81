import { Unreadable } from "../../driver.ts";
import { MAX_OFFICE_MIB } from "./extensions.ts";

const MIB = 1024 ** 2;

export const MAX_FILE_BYTES = MAX_OFFICE_MIB * MIB;
export const MAX_UNPACKED_BYTES = 512 * MIB;
export const MAX_XML_BYTES = 128 * MIB;
export const MAX_PARTS = 10_000;
/** For all the trees that are read from one package. */
export const MAX_ELEMENTS = 1_500_000;
export const MAX_DEPTH = 200;

/** Real files of this size unpack to less than 50 times their length. */
export function isZipBomb(fileBytes: number, unpackedBytes: number): boolean {
  return unpackedBytes > 32 * MIB && unpackedBytes > 100 * fileBytes;
}

/** The message of an `Unreadable` here completes "your version …". */
export function damaged(detail: string, cause?: unknown): Unreadable {
  return new Unreadable(`is damaged: ${detail}`, { cause });
}

export function tooLarge(detail: string): Unreadable {
  return new Unreadable(`is too large to merge: ${detail}`);
}

export function inMib(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

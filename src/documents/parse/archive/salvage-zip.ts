import { constants, inflateRawSync } from "node:zlib";
import type { ZipEntry } from "../../../merge/drivers/office/zip.ts";
import { maxUnpackedBytes } from "../reading.ts";

const FILE_HEADER = Buffer.from("PK\x03\x04", "latin1");
const HEADER_BYTES = 30;
const [IS_ENCRYPTED, SIZE_FOLLOWS] = [0x1, 0x8];

/** The entries of a ZIP file that has lost its directory, which comes last. Each has a header of its own too. */
export function entriesByHeaders(bytes: Buffer, maxEntries: number) {
  const entries = [];
  let at = bytes.indexOf(FILE_HEADER);
  while (at >= 0 && at + HEADER_BYTES < bytes.length && entries.length < maxEntries) {
    const flags = bytes.readUInt16LE(at + 6);
    const nameBytes = bytes.subarray(at + HEADER_BYTES, at + HEADER_BYTES + bytes.readUInt16LE(at + 26));
    const start = at + HEADER_BYTES + nameBytes.length + bytes.readUInt16LE(at + 28);
    const statedEnd = start + bytes.readUInt32LE(at + 18);
    const next = bytes.indexOf(FILE_HEADER, statedEnd);
    const end = flags & SIZE_FOLLOWS ? (next < 0 ? bytes.length : next) : statedEnd;
    const entry: ZipEntry = {
      name: nameBytes.toString().replaceAll("\\", "/"),
      compression: bytes.readUInt16LE(at + 8),
      crc: bytes.readUInt32LE(at + 14),
      size: bytes.readUInt32LE(at + 22),
      packed: bytes.subarray(start, end),
    };
    entries.push({ entry, nameBytes, isEncrypted: (flags & IS_ENCRYPTED) !== 0 });
    at = next;
  }
  return entries;
}

/** As much of such an entry as is there. */
export function salvage({ compression, packed }: ZipEntry, maxBytes: number): Buffer {
  if (compression === 0) return Buffer.from(packed);
  const maxOutputLength = Math.min(maxBytes, maxUnpackedBytes(packed.length));
  return inflateRawSync(packed, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength });
}

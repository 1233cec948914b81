import { crc32, inflateRawSync } from "node:zlib";
import { deflateSync, Zip, type ZipInputFile } from "fflate";
import { Unreadable } from "../../driver.ts";
import {
  damaged,
  inMib,
  isZipBomb,
  MAX_FILE_BYTES,
  MAX_PARTS,
  MAX_UNPACKED_BYTES,
  tooLarge,
} from "./limits.ts";

/** A file in a ZIP archive, still packed. */
export interface ZipEntry {
  name: string;
  compression: number;
  crc: number;
  size: number;
  packed: Uint8Array;
}

const STORED = 0;
const DEFLATED = 8;
const DIRECTORY_END = Buffer.from("PK\x05\x06", "latin1");
const DIRECTORY_ENTRY = 0x02014b50;
const IN_ZIP64 = 0xffffffff;
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");
/** As bytes, because Node searches for UTF-16 text without end in a buffer that starts at an odd address. */
const ENCRYPTED_STREAM = Buffer.from("EncryptedPackage", "utf16le");
const ENCRYPTED = "is encrypted";

/** Lists the files without unpacking any. fflate's reader gives neither their packed bytes nor their checksums. */
export function readZip(bytes: Buffer): ZipEntry[] {
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge(`it has over ${inMib(MAX_FILE_BYTES)}`);
  if (bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) {
    const isEncrypted = bytes.includes(ENCRYPTED_STREAM);
    throw new Unreadable(isEncrypted ? ENCRYPTED : "is in the old binary format of Office 97 to 2003");
  }
  let entries: ZipEntry[];
  try {
    entries = readDirectory(bytes).map(({ entry, isEncrypted }) => {
      if (isEncrypted) throw new Unreadable(ENCRYPTED);
      return entry;
    });
  } catch (cause) {
    throw cause instanceof RangeError ? damaged("it is no complete ZIP archive", cause) : cause;
  }
  const unpackedBytes = entries.reduce((sum, { size }) => sum + size, 0);
  if (isZipBomb(bytes.length, unpackedBytes))
    throw new Unreadable("unpacks to over 100 times its size, as a zip bomb does");
  if (unpackedBytes > MAX_UNPACKED_BYTES) throw tooLarge(`it unpacks to over ${inMib(MAX_UNPACKED_BYTES)}`);
  return entries.filter(({ name }) => !name.endsWith("/"));
}

/** Throws a `RangeError` if the archive is damaged. Old archives' names are in no stated encoding. */
export function readDirectory(bytes: Buffer, maxEntries = MAX_PARTS) {
  const read64 = (at: number) => Number(bytes.readBigUInt64LE(at));
  const end = bytes.lastIndexOf(DIRECTORY_END);
  if (end < 0) throw new RangeError("No directory.");
  let [count, at] = [bytes.readUInt16LE(end + 10), bytes.readUInt32LE(end + 16)];
  if (at === IN_ZIP64) [count, at] = [read64(read64(end - 12) + 32), read64(read64(end - 12) + 48)];
  if (count > maxEntries) throw tooLarge(`it has over ${maxEntries} parts`);
  return Array.from({ length: count }, () => {
    const start = at;
    const read16 = (offset: number) => bytes.readUInt16LE(start + offset);
    if (bytes.readUInt32LE(start) !== DIRECTORY_ENTRY) throw new RangeError("No entry.");
    const nameEnd = start + 46 + read16(28);
    at = nameEnd + read16(30) + read16(32);
    // A number that does not fit its field is the next one in the extra field with the id 1.
    let extra = nameEnd;
    while (extra < at && bytes.readUInt16LE(extra) !== 1) extra += 4 + bytes.readUInt16LE(extra + 2);
    let wide = 0;
    const [size, packedSize, header] = [24, 20, 42].map((offset) => {
      const value = bytes.readUInt32LE(start + offset);
      return value === IN_ZIP64 ? read64(extra + 4 + 8 * wide++) : value;
    }) as [number, number, number];
    const data = header + 30 + bytes.readUInt16LE(header + 26) + bytes.readUInt16LE(header + 28);
    if (data + packedSize > bytes.length) throw new RangeError("Cut short.");
    const name = bytes.toString("utf8", start + 46, nameEnd).replaceAll("\\", "/");
    const packed = bytes.subarray(data, data + packedSize);
    const entry: ZipEntry = {
      name,
      compression: read16(10),
      crc: bytes.readUInt32LE(start + 16),
      size,
      packed,
    };
    return { entry, nameBytes: bytes.subarray(start + 46, nameEnd), isEncrypted: (read16(8) & 1) === 1 };
  });
}

/** Stops at the size that the entry states, so that one that lies costs nothing. */
export function unpack({ name, compression, crc, size, packed }: ZipEntry): Buffer {
  try {
    const bytes =
      compression === STORED ? Buffer.from(packed) : inflateRawSync(packed, { maxOutputLength: size + 1 });
    if (bytes.length === size && crc32(bytes) === crc) return bytes;
  } catch (cause) {
    throw damaged(`${name} does not unpack`, cause);
  }
  throw damaged(`${name} does not match its checksum`);
}

export function pack(name: string, bytes: Uint8Array): ZipEntry {
  const packed = deflateSync(bytes, { level: 3 });
  return { name, compression: DEFLATED, crc: crc32(bytes), size: bytes.length, packed };
}

/** Sizes are written after the data. A reader that streams, as SheetJS does, then finds an entry's end only if it is deflated. */
function asDeflated(entry: ZipEntry): ZipEntry {
  if (entry.compression !== STORED) return entry;
  return { ...entry, compression: DEFLATED, packed: deflateSync(entry.packed, { level: 0 }) };
}

/** The same entries give the same bytes at any time. */
export function writeZip(entries: ZipEntry[]): Buffer {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const { name, packed, ...rest } of entries.map(asDeflated)) {
    const file: ZipInputFile = { filename: name, mtime: new Date(1980, 0, 1), ...rest };
    zip.add(file);
    file.ondata?.(null, packed as Uint8Array<ArrayBuffer>, true);
  }
  zip.end();
  return Buffer.concat(chunks);
}

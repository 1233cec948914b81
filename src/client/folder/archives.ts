import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { extensionOf } from "../../model/paths.ts";
import { couldBePointer, pointersIn } from "../../model/pointer.ts";
import { quietly } from "../../system/files.ts";
import { readChunks } from "../sdk/files/disk-file.ts";
import { statOf } from "./disk.ts";

/** `plain` is not compressed, and `closed` cannot be looked into. The last three are unpacked by the programs of those names. */
export type Packing = "zip" | "gzip" | "plain" | "base64" | "closed" | "xz" | "bzip2" | "zstd";

export interface ArchiveContents {
  /** The pointers in it. */
  pointers: Buffer[];
  /** A zip's entries of a pointer's size. It tells these even when it is encrypted. */
  entries?: { name: string; size: number }[];
  bytesRead: number;
}

/** How each begins, in hex. Plain ones are tar, cpio and ar; closed ones 7z, RAR and LZ4. */
const SIGNATURES: [Packing, RegExp][] = [
  ["zip", /^504b0304/],
  ["gzip", /^1f8b08/],
  ["xz", /^fd377a585a00/],
  ["bzip2", /^425a683.314159265359/],
  ["zstd", /^28b52ffd/],
  ["plain", /^(.{514}7573746172|30373037303[127]|213c617263683e0a)/],
  ["closed", /^(377abcaf271c|526172211a07|04224d18)/],
];
const ENCRYPTED = /^(gpg|pgp|age|enc)$/;
/** These are zips too, but only their own programs write them. */
const DOCUMENTS = /^(docx|xls[xmb]|pptx|od[tsp]|epub)$/;
/** The first 24 bytes of every pointer. */
const IN_BASE64 = "dmVyc2lvbiBodHRwczovL2dpdC1sZnMu";
const MAX_ZIP_BYTES = 512 * 1024 ** 2;
/** Enough for a pointer in any form, so that none is lost between two chunks. */
const OVERLAP_BYTES = 256;

export function packingOf(path: string, start: Buffer): Packing | undefined {
  const extension = extensionOf(path);
  if (DOCUMENTS.test(extension)) return undefined;
  if (ENCRYPTED.test(extension)) return "closed";
  const hex = start.toString("hex", 0, 262);
  const packing = SIGNATURES.find(([, signature]) => signature.test(hex))?.[0];
  return packing ?? (start.includes(IN_BASE64) ? "base64" : undefined);
}

/** Unpacks about `maxBytes` at most. Undefined if the archive cannot be read. */
export async function lookInside(
  file: string,
  packing: Packing,
  maxBytes: number,
): Promise<ArchiveContents | undefined> {
  if (packing === "closed") return undefined;
  if (packing === "zip") return inZip(file, maxBytes).catch(() => undefined);
  const contents: ArchiveContents = { pointers: [], bytesRead: 0 };
  let tail: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of unpacked(file, packing)) {
      const bytes = Buffer.concat([tail, chunk]);
      contents.pointers.push(...(packing === "base64" ? decodedIn(bytes) : [bytes]).flatMap(pointersIn));
      tail = bytes.subarray(-OVERLAP_BYTES);
      contents.bytesRead += chunk.length;
      if (contents.bytesRead > maxBytes) break;
    }
  } catch {
    // What was read before the damage still counts.
  }
  return contents.bytesRead > 0 ? contents : undefined;
}

async function inZip(file: string, maxBytes: number): Promise<ArchiveContents | undefined> {
  if (Number(statOf(file)?.size) > Math.min(maxBytes, MAX_ZIP_BYTES)) return undefined;
  const { unzipSync } = await import("./unzip.ts");
  const bytes = readFileSync(file);
  const entries: ArchiveContents["entries"] = [];
  unzipSync(bytes, {
    filter({ name, originalSize: size }) {
      if (couldBePointer(size)) entries.push({ name, size });
      return false;
    },
  });
  const small = quietly(() =>
    unzipSync(bytes, { filter: ({ originalSize }) => couldBePointer(originalSize) }),
  );
  const pointers = Object.values(small ?? {}).flatMap((entry) => pointersIn(Buffer.from(entry)));
  return { pointers, entries, bytesRead: bytes.length };
}

async function* unpacked(file: string, packing: Packing): AsyncIterable<Buffer> {
  if (packing === "plain" || packing === "base64") return yield* readChunks(file);
  if (packing === "gzip") {
    return yield* pipeline(readChunks(file), createGunzip(), () => {});
  }
  const child = spawn(packing, ["-dc", "--", file], { stdio: ["ignore", "pipe", "ignore"] });
  // A program that is not installed prints nothing.
  child.on("error", () => {});
  try {
    yield* child.stdout;
  } finally {
    if (child.pid) child.kill();
  }
}

function decodedIn(bytes: Buffer): Buffer[] {
  const found = bytes.toString("latin1").match(new RegExp(`${IN_BASE64}[\\w+/\\r\\n]{0,180}`, "g")) ?? [];
  return found.map((text) => Buffer.from(text, "base64"));
}

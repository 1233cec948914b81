import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { readRange } from "../../documents/read-range.ts";

/** ripgrep holds a line in memory, so a longer one is broken in the cached copy. */
export const MAX_LINE_BYTES = 4 * 2 ** 20;
/** A text up to this long is also kept in a bundle. */
export const BUNDLED_BYTES = 8192;
/** Repeated after such a break, so that a match across it is still found. */
export const OVERLAP_BYTES = 4096;
const SCAN_BYTES = 2 ** 20;
const MAX_MARKER_BYTES = 32;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

export type PageStart = [offset: number, page: number];

/** Where a text's pages start and its long lines were broken. */
export interface Layout {
  pages: PageStart[];
  breaks: number[];
}

export const OPENING_BYTES = 256;

/** JSON is known by how it opens, since logs and notebooks have other names. */
export function formOf(opening: Buffer): "plain" | "json" {
  return /^\s*(?:\[\s*)*(?:\{\s*"|(?<=\[\s*)")/.test(opening.toString("latin1", 0, OPENING_BYTES))
    ? "json"
    : "plain";
}

export function textName({ key, paged }: { key: string; paged: boolean }): string {
  return createHash("sha256").update(`${paged} ${key}`).digest("hex").slice(0, 32);
}

export function databasePath(dir: string): string {
  return join(dir, "index.db");
}

export function textPath(dir: string, name = ""): string {
  return join(dir, "texts", name);
}

export function withoutByteOrderMark(bytes: Buffer): Buffer {
  return bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? bytes.subarray(3) : bytes;
}

/** Copies a text to `file`, and returns the offsets of the line breaks that it had to add. */
export async function spool(source: Readable, file: string): Promise<number[]> {
  const breaks: number[] = [];
  async function* pieces() {
    let written = 0;
    let lineBytes = 0;
    let tail = Buffer.alloc(0);
    for await (const chunk of source) {
      let rest: Buffer = Buffer.from(chunk);
      if (written === 0) rest = withoutByteOrderMark(rest);
      while (rest.length > 0) {
        if (lineBytes === MAX_LINE_BYTES) {
          breaks.push(written);
          written += 1 + tail.length;
          lineBytes = tail.length;
          yield* ["\n", tail];
        }
        const piece = rest.subarray(0, MAX_LINE_BYTES - lineBytes);
        const newline = piece.lastIndexOf("\n");
        lineBytes = newline < 0 ? lineBytes + piece.length : piece.length - newline - 1;
        written += piece.length;
        rest = rest.subarray(piece.length);
        tail = Buffer.concat([tail, piece.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES);
        yield piece;
      }
    }
  }
  await writeFile(file, pieces()).finally(() => source.destroy());
  return breaks;
}

/** The most line breaks that `spool` can have added to a file of this size. */
export function mostBreaks(size: number): number {
  return Math.floor(size / MAX_LINE_BYTES);
}

/** Finds the marker lines. */
export function scanPages(file: string, size: number): PageStart[] {
  const pages: PageStart[] = [];
  for (let start = 0; start < size; start += SCAN_BYTES) {
    const bytes = readRange(file, Math.max(0, start - 1), start + SCAN_BYTES + MAX_MARKER_BYTES);
    const text = (start === 0 ? "\n" : "") + bytes.toString("latin1");
    for (const marker of text.matchAll(/\n\[(?:page|slide|sheet) (\d{1,9})\]/g)) {
      if (marker.index < SCAN_BYTES) pages.push([start + marker.index, Number(marker[1])]);
    }
  }
  return pages;
}

export function pageAt(pages: PageStart[], offset: number): number | undefined {
  return pages.findLast(([start]) => start <= offset)?.[1];
}

import { isUtf8 } from "node:buffer";
import { extensionOf } from "./paths.ts";

/** Formats that always go to LFS, so that stock Git clients need no rule for each file. */
export const BINARY_EXTENSIONS: ReadonlySet<string> = new Set(
  `pdf doc docx xls xlsx xlsm xlsb ppt pptx odt ods odp epub png jpg jpeg gif webp tif tiff bmp heic ico
   mp3 mp4 m4a mov wav zip gz tgz bz2 xz zst 7z tar parquet sqlite`.split(/\s+/),
);

/** Text in UTF-8 or a legacy encoding is not binary; UTF-16 is, as it is to Git. */
export function isBinary(bytes: Buffer): boolean {
  if (bytes.includes(0) || bytes.toString("latin1", 0, 5) === "%PDF-") return true;
  return !isUtf8(bytes) && bytes.some((byte) => byte < 8 || (byte > 13 && byte < 26));
}

/** Whether a file's real bytes go to the object store, leaving a pointer in Git. */
export function belongsInLfs(path: string, bytes: Buffer, maxTextBytes: number): boolean {
  if (bytes.length === 0) return false;
  return bytes.length > maxTextBytes || BINARY_EXTENSIONS.has(extensionOf(path)) || isBinary(bytes);
}

/** Whether lines end in CR alone, as Excel for Mac has saved them. The first ending decides. */
export function endsLinesWithCr(text: string): boolean {
  return /^[^\r\n]*\r+[^\r\n]/.test(text);
}

/** Converts a text whose lines end in CR to LF, so that its lines are counted like any other's. */
export function withLineFeeds(text: string): string {
  return endsLinesWithCr(text) ? text.replace(/\r\n?/g, "\n") : text;
}

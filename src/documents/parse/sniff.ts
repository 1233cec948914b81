import { isUtf8 } from "node:buffer";
import { fileTypeFromBuffer } from "file-type";
import { endsLinesWithCr, isBinary } from "../../model/content.ts";
import { nameHint, PACKAGES } from "./name-hint.ts";
import { Unreadable } from "./reading.ts";

export type Format =
  "pdf" | "image" | "zip" | "compound" | "rtf" | "html" | "mail" | "xml-sheets" | "utf-8" | "encoded-text";

const IMAGES = new Set(["png", "apng", "jpg", "gif", "webp", "tif", "bmp"]);
const PACKAGE_PARTS = /^PK.{28}(?:\[Content_Types\]\.xml|_rels\/|docProps\/|word\/|xl\/|ppt\/)/s;
const HTML_START = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|table)[\s>]/is;
const MAIL_HEADERS = /^(?:From .*\r?\n)?(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)+/;
const MAIL_ONLY_HEADER = /^(?:MIME-Version|Message-ID|Received):/im;
const START_BYTES = 8192;
/** How much of a file `sniff` needs. */
export const SAMPLE_BYTES = 4 * 2 ** 20;

/** Names a file's format from its first bytes. The extension decides only what they leave open. */
export async function sniff(sample: Buffer, extension: string): Promise<Format> {
  const hint = nameHint(extension);
  const head = sample.subarray(0, START_BYTES);
  const start = head.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  if (start.startsWith("{\\rtf")) return "rtf";
  if (/^\s*%PDF-/.test(start) || (hint === "pdf" && start.includes("%PDF-"))) return "pdf";
  // Text comes before signatures: a table that begins with "BMI" is no bitmap.
  const isText = utf16Of(head) || !isBinary(head);
  const format = isText ? textFormat(sample, start.replace(/^[\xfe\xff]{2}|\0/g, ""), hint) : undefined;
  const claimsMore = hint === "pdf" || PACKAGES.test(hint);
  if (format && !(claimsMore && (format === "utf-8" || format === "encoded-text"))) return format;

  const type = isText ? undefined : await fileTypeFromBuffer(sample).catch(() => undefined);
  if (type?.ext === "cfb") return "compound";
  if (type && IMAGES.has(type.ext)) return "image";
  if (PACKAGES.test(type?.ext ?? "") || PACKAGE_PARTS.test(start)) return "zip";
  if (start.startsWith("PK") && PACKAGES.test(hint)) return "zip";
  if (type) throw new Unreadable("unsupported", `No parser reads ${type.mime} files.`);
  // A crash, or an export from a database, leaves NULs in what is otherwise text.
  if (hint === "text" && !isBinary(Buffer.from(head.filter(Boolean)))) return "encoded-text";
  if (claimsMore) throw new Unreadable("failed", `The file is damaged, or is no ${hint.toUpperCase()}.`);
  throw new Unreadable("unsupported", "The file is binary, in no format that Cairn knows.");
}

function textFormat(sample: Buffer, start: string, hint: string): Format {
  if (/^\s*<\?xml.*<Workbook[^>]+office:spreadsheet/s.test(start)) return "xml-sheets";
  if (HTML_START.test(start)) return "html";
  if (hint === "eml" || MAIL_ONLY_HEADER.test(MAIL_HEADERS.exec(start)?.[0] ?? "")) return "mail";
  if (hint === "html" || (hint === "office" && /^\s*</.test(start))) return "html";
  // The sample may end inside a character.
  const whole = sample.subarray(0, sample.findLastIndex((byte) => byte < 0x80) + 1 || sample.length);
  const opening = whole.toString("utf8", 0, START_BYTES);
  const isSearchable = !endsLinesWithCr(opening) && opening === opening.normalize();
  return isUtf8(whole) && !utf16Of(sample) && isSearchable ? "utf-8" : "encoded-text";
}

/** UTF-16 shows by its byte order mark, or by beginning with a run of ASCII in two bytes each. */
export function utf16Of(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  const start = bytes.toString("latin1", 0, 64);
  if (/^\xff\xfe(?!\0\0)|^(?:[\t\n\r -\xff]\0){8}/.test(start)) return "utf-16le";
  return /^\xfe\xff|^(?:\0[\t\n\r -\xff]){8}/.test(start) ? "utf-16be" : undefined;
}

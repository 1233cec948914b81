import { isUtf8 } from "node:buffer";
import { fileTypeFromBuffer } from "file-type";
import { endsLinesWithCr, isBinary } from "../../model/content.ts";
import { markupFormatOf, START_BYTES } from "../../model/markup-format.ts";
import { nameHint, PACKAGES } from "./name-hint.ts";
import { Unreadable } from "./reading.ts";

export type Format =
  | "pdf"
  | "image"
  | "metafile"
  | "svg"
  | "zip"
  | "tar"
  | "compressed"
  | "compound"
  | "rtf"
  | "flat-xml"
  | "xml-sheets"
  | "old-sheets"
  | "html"
  | "notebook"
  | "mail"
  | "mbox"
  | "tnef"
  | "utf-8"
  | "encoded-text";

const IMAGES = new Set(["png", "apng", "jpg", "gif", "webp", "tif", "bmp"]);
/** Programs and their libraries are ZIP files too. */
const PROGRAMS = /^(?:jar|apk|xpi|crx)$/;
// biome-ignore-start lint/suspicious/noControlCharactersInRegex: signatures are bytes
/** The binary formats that their first bytes give away. */
const SIGNATURES: [RegExp, Format][] = [
  [/^\xd0\xcf\x11\xe0/, "compound"],
  [/^[\s\S]{257}ustar/, "tar"],
  [/^(?:\x1f\x8b|BZh\d|\xfd7zXZ|\(\xb5\/\xfd)/, "compressed"],
  [/^x\x9f>"/, "tnef"],
  [/^(?:\x01\0{3}.{36} EMF|\xd7\xcd\xc6\x9a|[\x01\x02]\0\t\0\0[\x01\x03])/s, "metafile"],
  [/^\t[\0\x02\x04\x08][\x04-\x10]\0..[\x05\x10 @]\0/s, "old-sheets"],
];
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: signatures are bytes
const HTML_START = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|table)[\s>]/is;

/** Names a file's format from its first bytes. The extension decides only what they leave open. */
export async function sniff(sample: Buffer, extension: string): Promise<Format> {
  const hint = nameHint(extension);
  const head = sample.subarray(0, START_BYTES);
  const start = head.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  if (start.startsWith("{\\rtf")) return "rtf";
  if (/^\s*%PDF-/.test(start) || (hint === "pdf" && start.includes("%PDF-"))) return "pdf";
  const signed = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  if (signed && isBinary(head)) return signed;
  // Text comes before weaker signatures: a table that begins with "BMI" is no bitmap.
  // A mail may hold an attachment that is not encoded.
  const isText = utf16Of(head) || !isBinary(head) || (hint === "mail" && /^From|^[\w-]+: /.test(start));
  const format = isText ? textFormat(sample, start.replace(/^[\xfe\xff]{2}|\0/g, ""), hint) : undefined;
  const claimsMore = hint === "pdf" || PACKAGES.test(hint);
  if (format && !(claimsMore && (format === "utf-8" || format === "encoded-text"))) return format;

  const type = isText ? undefined : await fileTypeFromBuffer(sample).catch(() => undefined);
  if (type && IMAGES.has(type.ext)) return "image";
  if (type?.ext === "tar") return "tar";
  if (!isText && start.startsWith("PK") && !PROGRAMS.test(type?.ext ?? "")) return "zip";
  if (type) throw new Unreadable("unsupported", `No parser reads ${type.mime} files.`);
  // A crash, or an export from a database, leaves NULs in what is otherwise text.
  if (hint === "text" && !isBinary(Buffer.from(head.filter(Boolean)))) return "encoded-text";
  if (claimsMore) throw new Unreadable("failed", `The file is damaged, or is no ${hint.toUpperCase()}.`);
  throw new Unreadable("unsupported", "The file is binary, in no format that Cairn knows.");
}

function textFormat(sample: Buffer, start: string, hint: string): Format {
  const markup = markupFormatOf(start);
  if (markup) return markup;
  if (/^\s*\{\\rtf/.test(start)) return "rtf";
  if (HTML_START.test(start)) return "html";
  if (hint === "mail") return /^(?!\S*:).*From/.test(start) ? "mbox" : "mail";
  if (hint === "ipynb") return "notebook";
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

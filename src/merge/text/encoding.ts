import { isAscii, isUtf8 } from "node:buffer";
import { isBinary } from "../../model/content.ts";
import { parsePointer } from "../../model/pointer.ts";
import { allSides, mapSides, pickChanged, type Sides } from "../sides.ts";

/** A `legacy` text is read as Latin-1, a character for each byte, so that it survives whatever it really is. */
export type Encoding = "ascii" | "utf8" | "legacy" | "utf16le" | "utf16be";

export interface TextFile {
  /** Without the byte order mark. */
  text: string;
  encoding: Encoding;
  hasBom: boolean;
}

const BOM = "\ufeff";
const BEYOND_ASCII = /[^\0-\x7f]/g;
/** Latin-1 and Windows-1252 differ here. */
const UNCERTAIN = /[\x80-\x9f]/;

/** Undefined for a binary, and for the pointer to a large file. `encodeFile` gives the same bytes back. */
export function decodeFile(bytes: Buffer): TextFile | undefined {
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe" || mark === "feff") {
    if (bytes.length % 2 === 1) return undefined;
    const text = (mark === "feff" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le", 2);
    return text.includes("\0")
      ? undefined
      : { text, encoding: mark === "feff" ? "utf16be" : "utf16le", hasBom: true };
  }
  if (isBinary(bytes) || parsePointer(bytes)) return undefined;
  const hasBom = bytes.toString("hex", 0, 3) === "efbbbf";
  const encoding = isAscii(bytes) ? "ascii" : isUtf8(bytes) ? "utf8" : "legacy";
  return { text: bytes.toString(encoding === "utf8" ? "utf8" : "latin1", hasBom ? 3 : 0), encoding, hasBom };
}

export function encodeFile({ text, encoding, hasBom }: TextFile): Buffer {
  if (encoding === "legacy") return Buffer.from(hasBom ? `\xef\xbb\xbf${text}` : text, "latin1");
  const bytes = Buffer.from(hasBom ? BOM + text : text, encoding.startsWith("utf16") ? "utf16le" : "utf8");
  return encoding === "utf16be" ? bytes.swap16() : bytes;
}

/** The one encoding for the merge of three versions. Undefined if a legacy text would have to be guessed at. */
export function commonEncoding(versions: Sides<TextFile>): Omit<TextFile, "text"> | undefined {
  // A writer who emptied the file has no say.
  const files = mapSides(versions, (file) => (file.text === "" && !file.hasBom ? versions.base : file));
  const hasBom = pickChanged(mapSides(files, (file) => file.hasBom));
  const others = allSides(files).filter(({ encoding }) => encoding !== "ascii" && encoding !== "legacy");
  const legacy = allSides(files).filter(({ encoding }) => encoding === "legacy");
  if (legacy.length > 0 && others.length === 0) return { encoding: "legacy", hasBom };
  const wasConverted =
    files.base.encoding === "legacy" && others.every((other) => isConversion(legacy, other));
  if (legacy.length > 0 && !wasConverted) return undefined;
  const encoding = pickChanged(
    mapSides(files, ({ encoding }) => (encoding.startsWith("utf16") ? encoding : "utf8")),
  );
  return { encoding, hasBom: hasBom || encoding !== "utf8" };
}

/** Whether the side that left the legacy encoding shows, by having the base's letters, that Latin-1 reads it rightly. */
function isConversion(legacy: TextFile[], converted: TextFile): boolean {
  const letters = new Set(converted.text.match(BEYOND_ASCII));
  return (
    !legacy.some(({ text }) => UNCERTAIN.test(text)) &&
    (legacy[0]?.text.match(BEYOND_ASCII) ?? []).every((letter) => letters.has(letter))
  );
}

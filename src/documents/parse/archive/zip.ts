import { isUtf8 } from "node:buffer";
import { readDirectory, unpack } from "../../../merge/drivers/office/zip.ts";
import { decodeCodePage } from "../code-pages.ts";
import { Unreadable } from "../reading.ts";
import { bunzip } from "./compression.ts";

const MAX_ENTRIES = 200_000;
const METHOD = { stored: 0, deflate: 8, bzip2: 12 };
const DOS_CODE_PAGE = 437;

export interface ZipFile {
  name: string;
  size: number;
  isEncrypted: boolean;
  content(maxBytes: number): Buffer;
}

/** The files in a ZIP archive, each still packed. */
export function listZip(bytes: Buffer): ZipFile[] {
  const files = directoryOf(bytes).map(({ entry, nameBytes, isEncrypted }) => ({
    name: isUtf8(nameBytes) ? entry.name : decodeCodePage(DOS_CODE_PAGE, nameBytes),
    size: entry.size,
    isEncrypted,
    content(maxBytes: number) {
      if (isEncrypted) throw Unreadable.encrypted();
      if (entry.size > maxBytes) throw Unreadable.tooLarge();
      if (entry.compression === METHOD.bzip2) return bunzip(entry.packed, entry.size);
      if (entry.compression !== METHOD.stored && entry.compression !== METHOD.deflate)
        throw new Unreadable("unsupported", `No parser unpacks ZIP method ${entry.compression}.`);
      return unpack(entry);
    },
  }));
  return files.filter(({ name }) => !name.endsWith("/"));
}

function directoryOf(bytes: Buffer) {
  try {
    return readDirectory(bytes, MAX_ENTRIES);
  } catch (error) {
    const cause = error instanceof RangeError ? "is damaged or cut short" : `holds over ${MAX_ENTRIES} files`;
    throw new Unreadable("failed", `The file ${cause}.`);
  }
}

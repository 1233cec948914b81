import { isUtf8 } from "node:buffer";
import { readDirectory, unpack } from "../../../merge/drivers/office/zip.ts";
import { guessEncoding } from "../../../model/guess-encoding.ts";
import { decodeCodePage } from "../code-pages.ts";
import { Unreadable } from "../reading.ts";
import { bunzip } from "./compression.ts";
import { entriesByHeaders, salvage } from "./salvage-zip.ts";

const MAX_ENTRIES = 200_000;
const METHOD = { stored: 0, deflate: 8, bzip2: 12 };
const DOS_CODE_PAGE = 437;
const EAST_ASIAN_CODE_PAGES: Record<string, number> = {
  Shift_JIS: 932,
  GB18030: 936,
  "EUC-KR": 949,
  Big5: 950,
};

export interface ZipFile {
  name: string;
  size: number;
  isEncrypted: boolean;
  content(maxBytes: number): Buffer;
}

/** The files in a ZIP archive, each still packed. Without its directory, it is not whole. */
export function listZip(bytes: Buffer): { files: ZipFile[]; isWhole: boolean } {
  const directory = directoryOf(bytes);
  const entries = directory ?? entriesByHeaders(bytes, MAX_ENTRIES);
  if (!directory && entries.length === 0) throw Unreadable.damaged();
  const decodeName = nameDecoder(entries.map(({ nameBytes }) => nameBytes).filter((name) => !isUtf8(name)));
  const files = entries.map(({ entry, nameBytes, isEncrypted }) => ({
    name: isUtf8(nameBytes) ? entry.name : decodeName(nameBytes),
    size: entry.size,
    isEncrypted,
    content(maxBytes: number) {
      if (isEncrypted) throw Unreadable.encrypted();
      if (entry.size > maxBytes) throw Unreadable.tooLarge();
      if (entry.compression === METHOD.bzip2) return bunzip(entry.packed, entry.size);
      if (entry.compression !== METHOD.stored && entry.compression !== METHOD.deflate)
        throw new Unreadable("unsupported", `No parser unpacks ZIP method ${entry.compression}.`);
      return directory ? unpack(entry) : salvage(entry, maxBytes);
    },
  }));
  return { files: files.filter(({ name }) => !name.endsWith("/")), isWhole: directory !== undefined };
}

function directoryOf(bytes: Buffer) {
  try {
    return readDirectory(bytes, MAX_ENTRIES);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw new Unreadable("failed", `The file holds over ${MAX_ENTRIES} files.`);
  }
}

/** Windows stores names in the machine's code page. Statistics can tell only those of East Asia from so few bytes. */
function nameDecoder(names: Buffer[]): (name: Buffer) => string {
  const guess = names.length > 0 ? guessEncoding(Buffer.concat(names)) : undefined;
  const codePage = EAST_ASIAN_CODE_PAGES[guess ?? ""] ?? DOS_CODE_PAGE;
  return (name) => decodeCodePage(codePage, name);
}

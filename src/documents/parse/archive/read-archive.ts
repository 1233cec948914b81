import { unpackTar } from "modern-tar";
import type { InnerFile, ReadContext, Reading } from "../reading.ts";
import { decompress } from "./compression.ts";

/** What macOS and Windows add to a folder. */
const SYSTEM_FILES = /(?:^|\/)(?:__MACOSX\/|\._|\.DS_Store$|Thumbs\.db$)/;

/** Each file's path, and then its text. */
export function readArchive(files: InnerFile[], context: ReadContext): Reading {
  const own = files.filter(({ name }) => !SYSTEM_FILES.test(name));
  return { parts: [own.map((file) => context.embed(file, "File")).join("\n\n")] };
}

export async function readTar(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const entries = await unpackTar(bytes, { strict: true });
  const files = entries.flatMap(({ header, data = new Uint8Array() }) =>
    header.type === "file"
      ? { name: header.name, content: Buffer.from(data.buffer, data.byteOffset, data.length) }
      : [],
  );
  return readArchive(files, context);
}

/** A compressed file reads as the file itself. */
export function readCompressed(bytes: Buffer, context: ReadContext): Promise<Reading> {
  return context.unwrap({ name: "", content: (maxBytes) => decompress(bytes, maxBytes) });
}

import { isAscii, isUtf8 } from "node:buffer";
import { slicesOf } from "../../collections/turns.ts";
import { Job } from "../../jobs/job.ts";
import type { Pool } from "../../jobs/pool.ts";
import { formatOf, isAppendable } from "../../merge/formats.ts";
import { isBinary } from "../../model/content.ts";
import { isMostlyUtf8, utf16Of } from "../../model/encoding.ts";
import { CairnError } from "../../model/errors.ts";
import { OVERLAP_BYTES } from "../../model/secrets.ts";

/** As much of a file as an append must see. */
export interface AppendTarget {
  size: number;
  /** Its first bytes. */
  start: Buffer;
  /** Its last bytes, as many as a secret may have. */
  end: Buffer;
  /** A stretch that has its first bytes beyond ASCII, if there are any. */
  beyondAscii: Buffer;
}

const MAX_INLINE_BYTES = 256 * 1024;
const START_BYTES = 64 * 1024;
const ENCODING_SAMPLE_BYTES = 256 * 1024;
const QUOTED_CELL_OR_ENDING = /(?<![^,;\t|\r\n\ufeff])"[^"]*(?:""[^"]*)*"|\r?\n/g;
const ENDING = /\r?\n/g;

export function appendTargetOf(bytes: Buffer): AppendTarget {
  return {
    size: bytes.length,
    start: bytes.subarray(0, START_BYTES),
    end: bytes.subarray(-OVERLAP_BYTES),
    beyondAscii: bytes,
  };
}

/** The same once `chunks` follow, which are never held together. */
export async function extendedTarget(
  before: AppendTarget,
  chunks: AsyncIterable<Buffer> | Buffer[],
): Promise<AppendTarget> {
  const file = { ...before };
  for await (const chunk of chunks) {
    if (file.size < START_BYTES)
      file.start = Buffer.concat([file.start, chunk.subarray(0, START_BYTES - file.size)]);
    const isNeeded =
      file.beyondAscii.length > 0 ? file.beyondAscii.length < ENCODING_SAMPLE_BYTES : !isAscii(chunk);
    if (isNeeded) file.beyondAscii = Buffer.concat([file.beyondAscii, chunk]);
    file.end = Buffer.concat([file.end, chunk.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES);
    file.size += chunk.length;
  }
  return file;
}

/** `additionTo` for UTF-8 bytes of any length. A long text goes to a worker and back a piece at a time. */
export async function piecesToAppend(
  pool: Pool | undefined,
  path: string,
  file: AppendTarget,
  text: Buffer,
): Promise<Buffer[]> {
  if (file.size === 0) return slicesOf(text);
  if (text.length <= MAX_INLINE_BYTES) return [await additionTo(path, file, text.toString())];
  const [given, made] = [slicesOf(text), [] as Buffer[]];
  await appendJob.runInWorker(pool, [path, file], {
    take: async () => given.shift(),
    give: async (piece) => made.push(piece),
  });
  return made;
}

type Pieces = { take(): Promise<Buffer | undefined>; give(piece: Buffer): Promise<unknown> };

export const appendJob = new Job(
  "append",
  async (target: [path: string, AppendTarget], { take, give }: Pieces) => {
    const pieces: Buffer[] = [];
    for (let piece = await take(); piece; piece = await take()) pieces.push(piece);
    const addition = await additionTo(...target, Buffer.concat(pieces.splice(0)).toString());
    for (const piece of slicesOf(addition)) await give(piece);
  },
);

/** The bytes that add `text` to a file: in its encoding, and in a line-based format on a line of their own. */
async function additionTo(path: string, file: AppendTarget, text: string): Promise<Buffer> {
  if (text === "") return Buffer.from(text);
  const wide = utf16Of(file.start);
  const read = (bytes: Buffer) => new TextDecoder(wide ?? "utf-8").decode(bytes);
  const unmarked = text.replace(/^\ufeff/, "");
  const added = isAppendable(path)
    ? asLines(path, read(file.start), read(file.end.subarray(-2)), unmarked)
    : unmarked;
  if (wide)
    return wide === "utf-16le" ? Buffer.from(added, "utf16le") : Buffer.from(added, "utf16le").swap16();

  const bytes = Buffer.from(added);
  if (isAscii(bytes)) return bytes;
  // ISO 2022 switches character sets by escapes, and looks like ASCII.
  const isEscaped = file.start.includes("\x1b$");
  if (!isEscaped && (isUtf8(file.beyondAscii) || isMostlyUtf8(file.beyondAscii))) return bytes;
  const encoded = !isEscaped && (await import("./windows-1252.ts")).asWindows1252(added, file.beyondAscii);
  if (encoded) return encoded;
  throw new CairnError(
    "invalid",
    `${JSON.stringify(path)} is in an older encoding than UTF-8, which lacks some of these characters or cannot be told for sure.`,
    { hint: "Append only ASCII, or save the file as UTF-8 first." },
  );
}

export function requireText(path: string, { start, size }: Pick<AppendTarget, "start" | "size">): void {
  if (utf16Of(start) ? size % 2 === 0 : !isBinary(start)) return;
  throw new CairnError("invalid", `${JSON.stringify(path)} is not text, so nothing can be appended to it.`, {
    hint: "Download the file, edit it and send it whole.",
  });
}

/** The first line's ending counts. A line break inside a table's cell is content, and stays as it is. */
function asLines(path: string, start: string, end: string, text: string): string {
  const pattern = formatOf(path) === "table" ? QUOTED_CELL_OR_ENDING : ENDING;
  const isEnding = (match: string) => !match.startsWith('"');
  const firstEnding = (lines: string) => {
    for (const [match] of lines.matchAll(pattern)) if (isEnding(match)) return match;
    return /\r(?!\n)/.exec(lines)?.[0];
  };
  const ending = firstEnding(start) ?? firstEnding(end) ?? (text.includes("\r\n") ? "\r\n" : "\n");
  const lines = text.replace(pattern, (match) => (isEnding(match) ? ending : match));
  const hasLineStart =
    start === "" || end.endsWith(ending.slice(-1)) || end.endsWith("\n") || lines.startsWith(ending);
  return hasLineStart ? lines : ending + lines;
}

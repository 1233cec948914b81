import { createHash } from "node:crypto";
import type { ChangeSet, FileChange } from "../../model/schemas/changes.ts";

export interface ReceivedFile extends FileChange {
  /** Set where a worker has decoded `text`, `base64` or `append`. It leaves an `append` as "". */
  bytes?: Buffer;
  /** The same for `original.base64`. */
  originalBytes?: Buffer;
}

/** A change set as the service takes it. */
export interface ReceivedChangeSet extends ChangeSet {
  files: ReceivedFile[];
  /** Set where a worker has taken the contents out, since it cannot be computed afterwards. */
  digest?: string;
}

const PIECE_CHARS = 1024 ** 2;

/** The whole new content of a file, or the text to append to it, if either was sent. */
export function contentOf({ bytes, text, base64, append }: ReceivedFile): Buffer | undefined {
  if (bytes || base64 !== undefined) return bytes ?? Buffer.from(base64 as string, "base64");
  const utf8 = text ?? append;
  return utf8 === undefined ? undefined : Buffer.from(utf8);
}

export function originalOf({ original, originalBytes }: ReceivedFile): Buffer | undefined {
  return originalBytes ?? (original ? Buffer.from(original.base64, "base64") : undefined);
}

/** The SHA-256 of its JSON, by which a retry is recognised. The JSON is hashed in pieces, as it may be huge. */
export function digestOf(changeSet: ReceivedChangeSet): string {
  if (changeSet.digest) return changeSet.digest;
  const sha256 = createHash("sha256");
  const [before, after] = around(changeSet, "files");
  sha256.update(`${before}[`);
  for (const [index, file] of changeSet.files.entries()) {
    if (index > 0) sha256.update(",");
    for (const piece of jsonOf(file)) sha256.update(piece);
  }
  return sha256.update(`]${after}`).digest("base64url");
}

function* jsonOf(file: ReceivedFile): Generator<string> {
  const key = (["text", "base64", "append"] as const).find((name) => (file[name]?.length ?? 0) > PIECE_CHARS);
  if (!key) return yield JSON.stringify(file);
  const text = file[key] as string;
  const [before, after] = around(file, key);
  yield `${before}"`;
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE_CHARS;
    // Half of a surrogate pair would be escaped.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield JSON.stringify(text.slice(start, end)).slice(1, -1);
  }
  yield `"${after}`;
}

/** An object's JSON, up to the value of `key` and after it. */
function around(object: object, key: string): [string, string] {
  const [before, after] = JSON.stringify({ ...object, [key]: 0 }).split(`"${key}":0`);
  return [`${before}"${key}":`, after as string];
}

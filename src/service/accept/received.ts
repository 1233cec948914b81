import { createHash } from "node:crypto";
import type { ChangeSet, FileChange } from "../../model/schemas/changes.ts";

/** `bytes` stands in for `text` or `base64`, where a worker has decoded those. */
export type ReceivedFile = FileChange & { bytes?: Buffer };

/** A change set as the service takes it. */
export interface ReceivedChangeSet extends ChangeSet {
  files: ReceivedFile[];
  /** Of the change set as it was sent, where this is no longer that. */
  digest?: string;
}

const PIECE_CHARS = 1024 ** 2;

/** The whole new content of a file, if it was sent. */
export function contentOf({ bytes, text, base64 }: ReceivedFile): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? bytes : Buffer.from(base64, "base64");
}

/** The SHA-256 of its JSON, by which a retry is recognised. That text is never made whole. */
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

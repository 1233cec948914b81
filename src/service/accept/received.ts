import { createHash } from "node:crypto";
import type { ChangeSet, FileChange } from "../../model/schemas/changes.ts";
import { type HeldBytes, load } from "../../system/spool.ts";

export interface ReceivedFile extends FileChange {
  /** Set where `text`, `base64` or `append` has been decoded from a large request. An `append` is left as "". */
  bytes?: HeldBytes;
  /** The same for `original.base64`. */
  originalBytes?: HeldBytes;
}

/** A change set as the service takes it. */
export interface ReceivedChangeSet extends ChangeSet {
  files: ReceivedFile[];
  /** Set where the contents have been taken out, since it cannot be computed afterwards. */
  digest?: string;
}

const PIECE_CHARS = 1024 ** 2;

/** The whole new content of a file, or the text to append to it, if either was sent. */
export function contentOf({ bytes, text, base64, append }: ReceivedFile): Buffer | undefined {
  if (bytes || base64 !== undefined) return load(bytes) ?? Buffer.from(base64 as string, "base64");
  const utf8 = text ?? append;
  return utf8 === undefined ? undefined : Buffer.from(utf8);
}

export function originalOf({ original, originalBytes }: ReceivedFile): Buffer | undefined {
  return load(originalBytes) ?? (original ? Buffer.from(original.base64, "base64") : undefined);
}

/** The SHA-256 of its JSON, by which a retry is recognised. */
export function digestOf(changeSet: ReceivedChangeSet): string {
  if (changeSet.digest) return changeSet.digest;
  const digest = new ChangeDigest(changeSet);
  for (const file of changeSet.files) digest.add(file);
  return digest.finish();
}

/** Hashes a change set's JSON in pieces, as it may be huge. Its files are those that are added. */
export class ChangeDigest {
  private readonly sha256 = createHash("sha256");
  private readonly ending: string;
  private separator = "";

  constructor(changeSet: ChangeSet) {
    const [before, after] = around(changeSet, "files");
    this.sha256.update(`${before}[`);
    this.ending = `]${after}`;
  }

  add(file: ReceivedFile): void {
    this.sha256.update(this.separator);
    for (const piece of jsonOf(file)) this.sha256.update(piece);
    this.separator = ",";
  }

  finish(): string {
    return this.sha256.update(this.ending).digest("base64url");
  }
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

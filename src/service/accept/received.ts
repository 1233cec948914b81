import { createHash } from "node:crypto";
import type { ChangeSet, FileChange } from "../../model/api/changes.ts";

/** `bytes` stands in for `text` or `base64`, where a worker has decoded those. */
export type ReceivedFile = FileChange & { bytes?: Buffer };

/** A change set as the service takes it. */
export interface Received extends ChangeSet {
  files: ReceivedFile[];
  /** Of the change set as it was sent, where this is no longer that. */
  digest?: string;
}

/** The whole new content of a file, if it was sent. */
export function contentOf({ bytes, text, base64 }: ReceivedFile): Buffer | undefined {
  if (text !== undefined) return Buffer.from(text);
  return base64 === undefined ? bytes : Buffer.from(base64, "base64");
}

/** The SHA-256 of its JSON, by which a retry is recognised. That text is never made whole. */
export function digestOf(changeSet: Received): string {
  if (changeSet.digest) return changeSet.digest;
  const [before, after] = JSON.stringify({ ...changeSet, files: [] }).split('"files":[]');
  const sha256 = createHash("sha256").update(`${before}"files":[`);
  for (const [index, file] of changeSet.files.entries())
    sha256.update(index === 0 ? "" : ",").update(JSON.stringify(file));
  return sha256.update(`]${after}`).digest("base64url");
}

import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Update } from "../../api/update.ts";
import type { Marker } from "../../merge/files/markers.ts";
import { markersIn } from "../../merge/files/markers.ts";
import { MAX_TEXT_BYTES } from "../../merge/large/limits.ts";
import { isBinary } from "../../model/content.ts";
import { contractError, fileTooLarge } from "../../model/contract.ts";
import { utf16Of } from "../../model/encoding.ts";
import type { Violation } from "../../model/errors.ts";
import { linkStaysInside } from "../../model/paths.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import { secretInName, secretInText } from "../../model/secrets.ts";
import { EXECUTABLE, FILE, SYMLINK, type Version } from "../../model/version.ts";
import { quietly } from "../../system/files.ts";
import type { LocalFile, Obstacle } from "./local-file.ts";

/** A path whose working file is not its base. */
export interface LocalEdit {
  path: string;
  base?: Version;
  mine?: LocalFile;
}

export const OBSTACLES: Record<Obstacle, string> = {
  "being-written": "it is still being written",
  unreadable: "it cannot be read",
  "special-file": "a socket, pipe or device",
  "database-in-use":
    "a SQLite database that is not whole without its -wal or -journal file; close its program, or open and close it once",
};

/** Small binaries ride in the change itself, which saves two round trips. */
const MAX_INLINE_FILE_BYTES = 2 * 1024 ** 2;
const MAX_INLINE_BINARY_BYTES = 16 * 1024 ** 2;

/** Why a file must stay on this machine. The rest of a change is saved without it. */
export function whyNotSavable(
  path: string,
  file: LocalFile,
  contract: Update["contract"],
): Violation | undefined {
  if (file.version.mode === SYMLINK) {
    return linkStaysInside(path, file.blob.toString())
      ? undefined
      : { path, rule: "symlink", detail: "a link that leads outside the project" };
  }
  const secret =
    contract.secrets === "refuse" && (secretInName(path) ?? file.secret ?? secretInText(file.start));
  return secret ? { path, rule: "secrets", detail: `a secret: ${secret}` } : undefined;
}

/** Hands each edit to `take` in the form that the server takes, and returns the large files to upload first. */
export async function toFileChanges(
  root: string,
  edits: LocalEdit[],
  contract: Update["contract"],
  take: (file: FileChange) => unknown,
) {
  const tooLarge = edits.flatMap(({ path, mine }) =>
    mine?.large && mine.large.size > contract.maxFileBytes
      ? [fileTooLarge(path, mine.large.size, contract)]
      : [],
  );
  if (tooLarge.length > 0) throw contractError(tooLarge);
  const uploads: (Pointer & { file: string; path: string })[] = [];
  let inlineBytes = 0;
  const toFileChange = ({ path, base, mine }: LocalEdit): FileChange => {
    if (!mine) return { path, delete: true };
    const { version, large, blob, start } = mine;
    if (version.mode === SYMLINK) return { path, symlink: blob.toString() };
    const executable = version.mode === (base?.mode ?? FILE) ? undefined : version.mode === EXECUTABLE;
    if (!large)
      return isUtf8(blob)
        ? { path, executable, text: blob.toString() }
        : { path, executable, base64: blob.toString("base64") };
    const file = join(root, path);
    const fits = large.size <= MAX_INLINE_FILE_BYTES && inlineBytes < MAX_INLINE_BINARY_BYTES;
    const bytes = fits && isBinary(start) && (large.size === start.length ? start : readAgain(file, large));
    if (bytes) {
      inlineBytes += large.size;
      return { path, executable, base64: bytes.toString("base64") };
    }
    uploads.push({ ...large, file, path });
    return { path, executable, lfs: large };
  };
  for (const edit of edits) await take(toFileChange(edit));
  return uploads;
}

/** Undefined if the file has changed since it was hashed. */
function readAgain(file: string, { oid }: Pointer): Buffer | undefined {
  const bytes = quietly(() => readFileSync(file));
  return bytes && hash("sha256", bytes) === oid ? bytes : undefined;
}

/** The lines of a working file that open or close a conflict. No merge marks a file that is too long to merge. */
export function markersOfFile(
  root: string,
  path: string,
  { large, blob, start, mayBeMarked }: LocalFile,
): Marker[] {
  if (!large) return markersIn(blob);
  if (mayBeMarked === false || large.size > MAX_TEXT_BYTES || (isBinary(start) && !utf16Of(start))) return [];
  return markersIn(quietly(() => readFileSync(join(root, path))) ?? start);
}

export function describeMarker({ line }: Marker): string {
  return `line ${line} is a conflict marker`;
}

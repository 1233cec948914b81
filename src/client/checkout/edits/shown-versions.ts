// `cairn show log.md > log.md` brings others' lines into a file without a sync. They would pass for the agent's own,
// and be appended again. So the versions that were shown are kept until the checkout has reached them.
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isAppendable } from "../../../merge/formats.ts";
import { pathViolation } from "../../../model/paths.ts";
import { blobId, FILE } from "../../../model/version.ts";
import { quietly, readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import { markMaybeCopied } from "../git-interop/follow-restores.ts";
import { holdsAdditions } from "../git-interop/line-counts.ts";
import { ownFolder, readState } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";

/** Bounds the disk that is used by an agent which polls a file and never syncs. */
const MAX_PER_PATH = 16;

interface Shown {
  path: string;
  seq: number;
  base64: string;
}

/** Whether the working file could gain others' lines from this version of it. */
export function needsRecord(
  root: string,
  path: string,
  { seq, size }: { seq: number; size: number },
): boolean {
  const { head, bases, contract } = readState(root);
  const isNewer = seq > head.seq || (seq === head.seq && bases.some(([lagging]) => lagging === path));
  return isNewer && isAppendable(path) && size <= contract.maxTextBytes;
}

/** Takes no lock, and never fails the read: `.git` may be read-only. */
export function recordShown(root: string, path: string, seq: number, bytes: Buffer): void {
  const [dir, prefix] = [join(ownFolder(root), "shown"), hash("sha1", path)];
  const shown: Shown = { path, seq, base64: bytes.toString("base64") };
  quietly(() => {
    mkdirSync(dir, { recursive: true });
    replaceFile(join(dir, `${prefix}-${blobId(bytes)}.json`), JSON.stringify(shown));
    const files = recordsIn(dir, prefix).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    for (const file of files.slice(MAX_PER_PATH)) removeFile(file);
  });
}

/** Opens a conflict for each working file that holds the added lines of a version that was shown. */
export async function checkShown(workspace: Workspace): Promise<void> {
  const dir = workspace.own("shown");
  const records = recordsIn(dir).map((file) => ({ file, shown: readWholeJson<Shown>(file) }));
  records.sort((a, b) => (b.shown?.seq ?? 0) - (a.shown?.seq ?? 0));
  for (const { file, shown } of records) if (!shown || (await isSettled(workspace, shown))) removeFile(file);
  quietly(() => rmdirSync(dir));
}

/** Whether a record is needed no more, because the checkout has reached its version or a conflict stands for it. */
async function isSettled(workspace: Workspace, { path, seq, base64 }: Shown): Promise<boolean> {
  const { blobs, paths, state } = workspace;
  if (seq < state.head.seq || pathViolation(path) || paths.stateOf(path) === "conflicted") return true;
  const [base, theirs] = [workspace.baseOf(path), Buffer.from(base64, "base64")];
  const oid = blobs.write(theirs);
  if (oid === base?.oid) return true;
  const mine = await workspace.read(path);
  if (typeof mine !== "object" || !holdsAdditions(await blobs.bytesOf(base), theirs, mine.blob)) return false;
  await markMaybeCopied(workspace, path, mine, { oid, mode: base?.mode ?? FILE });
  await workspace.saveState();
  return true;
}

function recordsIn(dir: string, prefix = ""): string[] {
  return readdirSync(dir)
    .filter((name) => name.startsWith(prefix) && name.endsWith(".json"))
    .map((name) => join(dir, name));
}

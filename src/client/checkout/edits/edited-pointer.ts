import { isBinary } from "../../../model/content.ts";
import { isMeantAsLargeFile, quotedPointer } from "../../../model/edited-pointer.ts";
import { formatPointer, isDamagedPointer, parsePointer } from "../../../model/pointer.ts";
import { blobId } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Workspace } from "../state/workspace.ts";

/** Whether a pointer was edited as if it were the file, in its own place or in a copy. */
export async function isEditedPointer(
  workspace: Workspace,
  path: string,
  { start }: LocalFile,
): Promise<boolean> {
  if (isDamagedPointer(start)) return true;
  if (!start.includes("oid sha256:") || parsePointer(start) || isBinary(start)) return false;
  const pointer = await pointerBehind(workspace, path, start);
  if (!pointer) return false;
  const { root, index } = workspace;
  const oid = blobId(pointer);
  const holders = index.pathsOf(oid).map((other) => ({ path: other, isGone: !statInside(root, other) }));
  return workspace.baseOf(path)?.oid === oid || isMeantAsLargeFile(path, holders);
}

/** The pointer that an edited one was made from, if enough of it is left to tell. */
export async function pointerBehind(
  workspace: Workspace,
  path: string,
  bytes: Buffer,
): Promise<Buffer | undefined> {
  const base = workspace.baseOf(path);
  const own = base && parsePointer(await workspace.blobs.read(base.oid));
  const pointer = own && bytes.includes(own.oid) ? own : (quotedPointer(bytes) ?? own);
  return pointer && formatPointer(pointer);
}

// A submission is written down before it is sent, so that a lost reply can be asked for again.
import { createHash } from "node:crypto";
import { appendFileSync, closeSync, openSync, writeFileSync } from "node:fs";
import type { Pointer } from "../../../model/pointer.ts";
import type { ChangeSet } from "../../../model/schemas/changes.ts";
import type { Version } from "../../../model/version.ts";
import { quietly, readWholeJson, removeFile } from "../../../system/files.ts";
import { FileSlice } from "../../../system/spool.ts";
import { type EncodedFile, type FileEntry, isEncoded } from "../../sdk/http/json-body.ts";
import type { SavedWork } from "./state.ts";
import type { Workspace } from "./workspace.ts";

export type OutgoingChangeSet = Omit<ChangeSet, "files"> & { files: FileEntry[] };

export interface Submission {
  id: string;
  changeSet: OutgoingChangeSet;
  /** For each of the change's files, the version that it is, and the one that it was edited from. */
  sent: { version?: Version; large?: Pointer; base?: Version }[];
  savedWork: SavedWork;
}

interface Stored extends Submission {
  /** The last of a long change's `files`. Their JSON stands in `OVERFLOW`, one after the other. */
  overflow?: { files: [path: string, length: number][]; sha256: string };
}

export const SUBMISSION = "submission.json";
const OVERFLOW = "submission-files";

/** It is on the disk after the next flush. */
export function writeSubmission(workspace: Workspace, submission: Submission): void {
  const { changeSet } = submission;
  const encoded = changeSet.files.filter(isEncoded);
  const files = changeSet.files.filter((file) => !isEncoded(file));
  const overflow = encoded.length > 0 ? writeOverflow(workspace, encoded) : undefined;
  const stored: Stored = { ...submission, changeSet: { ...changeSet, files }, overflow };
  workspace.unflushed.replace(workspace.own(SUBMISSION), JSON.stringify(stored));
}

/** Undefined if there is none, or if it is torn. */
export function readSubmission(workspace: Workspace): Submission | undefined {
  const stored = readWholeJson<Stored>(workspace.own(SUBMISSION));
  if (!stored?.overflow) return stored;
  const { overflow, changeSet } = stored;
  const sha256 = createHash("sha256");
  let end = 0;
  const files = overflow.files.map(([path, length]): EncodedFile => {
    const start = end;
    end += length;
    return { path, length, read: () => readPart(workspace.own(OVERFLOW), start, length) };
  });
  for (const file of files) sha256.update(quietly(() => file.read()) ?? "");
  if (sha256.digest("hex") !== overflow.sha256) return undefined;
  return { ...stored, changeSet: { ...changeSet, files: [...changeSet.files, ...files] } };
}

export function removeSubmission(workspace: Workspace): void {
  for (const name of [SUBMISSION, OVERFLOW]) removeFile(workspace.own(name));
}

function writeOverflow(workspace: Workspace, files: EncodedFile[]): Stored["overflow"] {
  const path = workspace.own(OVERFLOW);
  const sha256 = createHash("sha256");
  writeFileSync(path, "");
  for (const file of files) {
    const json = file.read();
    sha256.update(json);
    appendFileSync(path, json);
  }
  workspace.unflushed.addWithName(workspace.own(""), OVERFLOW);
  return { files: files.map(({ path, length }) => [path, length]), sha256: sha256.digest("hex") };
}

function readPart(path: string, start: number, length: number): Buffer {
  const fd = openSync(path, "r");
  try {
    return new FileSlice({ fd }, start, length).read();
  } finally {
    closeSync(fd);
  }
}

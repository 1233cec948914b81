import { createHash } from "node:crypto";
import { eachInTurns, mapInTurns, slicesOf } from "../../collections/turns.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import { MAX_MERGE_MIB } from "../../merge/files/contents.ts";
import type { Grant } from "../../model/access.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError, type Violation } from "../../model/errors.ts";
import { pathViolation } from "../../model/paths.ts";
import { formatPointer, parsePointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { blobId } from "../../model/version.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import { CONTENT_RULES, ContentIntake, hashInTurns, type StagedFile } from "../content/intake.ts";
import type { Project } from "../project.ts";
import { contentOf, originalOf, type ReceivedChangeSet, type ReceivedFile } from "./received.ts";

export interface Submitted {
  grant: Grant;
  id?: SubmissionId;
  changeSet: ReceivedChangeSet;
  /** For an undo, the changes that it takes back. */
  undoes?: number[];
}

/** A change set with all the work done that does not depend on the head. */
export interface Submission extends Submitted {
  /** By path, the blob id of each file that is sent whole, and of each `original`. */
  blobOf: Map<string, string>;
  originalOf: Map<string, string>;
  blobs: Map<string, Buffer>;
  /** The large files among them that are not stored yet. */
  staged: Map<string, StagedFile>;
  /** Why it could not be prepared. It still queues, since it may be a retry of a change that landed. */
  refusal?: unknown;
  /** The contract that decided which files are large. */
  contract: Contract;
  /** Set where it has been merged ahead of its turn. */
  heavyWork?: HeavyWork;
}

const FILES_AT_ONCE = 16;

/** With `storeNow`, large files go to the store at once, so that no other writer waits for that. */
export async function prepare(
  project: Project,
  submitted: Submitted,
  contract: Contract,
  { storeNow = false } = {},
): Promise<Submission> {
  const content = new ContentIntake(project, contract);
  const maps = { blobOf: new Map(), originalOf: new Map(), blobs: new Map(), staged: content.staged };
  const submission: Submission = { ...submitted, ...maps, contract, refusal: undefined };
  const prepareFile = async (file: ReceivedFile) => {
    const [blob, original] = [await blobFor(file, content), originalOf(file)];
    if (blob) {
      const [oid, pointer] = [blobId(blob), parsePointer(blob)];
      submission.blobOf.set(file.path, oid);
      submission.blobs.set(oid, blob);
      if (storeNow && pointer) await content.store([pointer]);
    }
    if (original) {
      const [oid, bytes] = await originalBlob(original, contract);
      submission.originalOf.set(file.path, oid);
      submission.blobs.set(oid, bytes);
    }
  };
  try {
    await refuseBadPaths(submitted.changeSet.files);
    await refuseRepeats(submitted.changeSet.files);
    await mapInTurns(submitted.changeSet.files, prepareFile, FILES_AT_ONCE);
  } catch (refusal) {
    submission.refusal = refusal;
  }
  return submission;
}

/** Prepares a submission again if the contract has changed in a way that matters. */
export async function underContract(
  project: Project,
  submission: Submission,
  contract: Contract,
): Promise<Submission> {
  const isSame = CONTENT_RULES.every((rule) => submission.contract[rule] === contract[rule]);
  return isSame ? submission : prepare(project, submission, contract, { storeNow: true });
}

async function blobFor(file: ReceivedFile, content: ContentIntake): Promise<Buffer | undefined> {
  const { path, lfs, symlink, append } = file;
  const bytes = append === undefined && contentOf(file);
  if (bytes) return content.toBlob(path, bytes);
  if (symlink !== undefined) return Buffer.from(symlink);
  if (!lfs) return undefined;
  await content.searchAhead({ ...lfs, path });
  return lfs.size === 0 ? Buffer.alloc(0) : formatPointer(lfs);
}

/** An original that is too large to merge needs only to be compared with other versions, so its pointer will do. */
async function originalBlob(bytes: Buffer, { maxTextBytes }: Contract): Promise<[oid: string, blob: Buffer]> {
  const [size, pieces] = [bytes.length, slicesOf(bytes)];
  if (size <= Math.max(maxTextBytes, MAX_MERGE_MIB * 1024 ** 2))
    return [await hashInTurns(createHash("sha1").update(`blob ${size}\0`), pieces), bytes];
  const pointer = formatPointer({ oid: await hashInTurns(createHash("sha256"), pieces), size });
  return [blobId(pointer), pointer];
}

/** Runs before any path is looked up, since a lookup of "/a" would find the file "a". */
async function refuseBadPaths(files: ReceivedFile[]): Promise<void> {
  const violations: Violation[] = [];
  await eachInTurns(files, ({ path, from }) => {
    violations.push(
      ...(from === undefined ? [path] : [path, from]).flatMap((name) => pathViolation(name) ?? []),
    );
  });
  if (violations.length > 0) throw contractError(violations);
}

async function refuseRepeats(files: ReceivedFile[]): Promise<void> {
  const seen = new Set<string>();
  await eachInTurns(files, ({ path }) => {
    if (seen.has(path)) {
      throw new CairnError("invalid", `${JSON.stringify(path)} is in the change twice.`, {
        hint: "Name each path once.",
      });
    }
    seen.add(path);
  });
}

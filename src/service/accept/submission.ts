import { createHash } from "node:crypto";
import { atOnceBySize, eachInTurns, mapInTurns, slicesOf } from "../../collections/turns.ts";
import type { HeavyWork } from "../../merge/files/blobs.ts";
import { MAX_ENGINE_BYTES } from "../../merge/large/limits.ts";
import type { SplicedFile } from "../../merge/large/splice.ts";
import type { Actor, Grant } from "../../model/access.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError, type Violation } from "../../model/errors.ts";
import { pathViolation } from "../../model/paths.ts";
import { formatPointer, parsePointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { blobId } from "../../model/version.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import type { HeldBytes } from "../../system/spool.ts";
import { CONTENT_RULES, ContentIntake, hashInTurns } from "../content/intake.ts";
import type { StagedFile } from "../content/staged-file.ts";
import type { Project } from "../project.ts";
import { refuseTooMuchKept, withKept } from "./kept.ts";
import { contentOf, originalOf, type ReceivedChangeSet, type ReceivedFile } from "./received.ts";

/** A change set as it arrived, and who sent it. */
export interface RawSubmission {
  grant: Grant;
  id?: SubmissionId;
  changeSet: ReceivedChangeSet;
  /** For an undo, the changes that it takes back. */
  undoes?: number[];
  /** Set where `grant` is that of a person who accepts a proposal. */
  acceptance?: {
    proposal: string;
    author: Actor;
    /** The submission's key, which is the same whoever accepts. */
    key: string;
    /** Called after the head has been read. Throws if the proposal may no longer land. */
    confirm(): Promise<void>;
  };
  /** Large files that the server has made for it, which are not stored yet. */
  staged?: Map<string, StagedFile>;
}

/** A change set with all the work done that does not depend on the head. */
export interface Submission extends RawSubmission {
  /** By path, the blob id of each file that is sent whole, and of each `original`. */
  blobIds: Map<string, string>;
  originalIds: Map<string, string>;
  blobs: Map<string, HeldBytes>;
  /** The large files among them that are not stored yet. */
  staged: Map<string, StagedFile>;
  /** Why it could not be prepared. It still queues, since it may be a retry of a change that landed. */
  refusal?: unknown;
  /** The contract that decided which files are large. */
  contract: Contract;
  /** Set where it has been merged ahead of its turn. */
  heavyWork?: HeavyWork;
  /** The same for its replacements in large files, by path and version. */
  replaced?: Map<string, Promise<SplicedFile>>;
}

const FILES_AT_ONCE = 16;

/** With `storeNow`, large files go to the store at once, so that no other writer waits for that. */
export async function prepare(
  project: Project,
  raw: RawSubmission,
  contract: Contract,
  { storeNow = false } = {},
): Promise<Submission> {
  const content = new ContentIntake(project, contract, raw.staged);
  const maps = { blobIds: new Map(), originalIds: new Map(), blobs: new Map(), staged: content.staged };
  const submission: Submission = { ...raw, ...maps, contract };
  const prepareFile = async (file: ReceivedFile) => {
    const sent = file.append === undefined ? contentOf(file) : undefined;
    const [blob, original] = [
      await blobFor(file, file.keeps ? await withKept(project, file, raw.changeSet) : sent, content),
      originalOf(file),
    ];
    if (blob) {
      const [oid, pointer] = [blobId(blob), parsePointer(blob)];
      submission.blobIds.set(file.path, oid);
      submission.blobs.set(oid, (blob === sent && file.bytes) || blob);
      if (storeNow && pointer) await content.store([pointer]);
    }
    if (original) {
      const [oid, bytes] = await originalBlob(original, contract);
      submission.originalIds.set(file.path, oid);
      submission.blobs.set(oid, (bytes === original && file.originalBytes) || bytes);
    }
  };
  try {
    await refuseBadPaths(raw.changeSet.files);
    refuseTooMuchKept(raw.changeSet);
    const { files } = raw.changeSet;
    await mapInTurns(
      files,
      prepareFile,
      atOnceBySize(files, ({ bytes }) => bytes?.length, FILES_AT_ONCE),
    );
  } catch (refusal) {
    submission.refusal = refusal;
  }
  return submission;
}

/** Prepares a submission again if the contract has changed in a way that matters. */
export async function prepareAgainIfNeeded(
  project: Project,
  submission: Submission,
  contract: Contract,
): Promise<Submission> {
  const isSame = CONTENT_RULES.every((rule) => submission.contract[rule] === contract[rule]);
  return isSame ? submission : prepare(project, submission, contract, { storeNow: true });
}

async function blobFor(
  { path, lfs, symlink }: ReceivedFile,
  bytes: Buffer | undefined,
  content: ContentIntake,
): Promise<Buffer | undefined> {
  if (bytes) return content.toBlob(path, bytes);
  if (symlink !== undefined) return Buffer.from(symlink);
  if (!lfs) return undefined;
  await content.searchAhead({ ...lfs, path });
  return lfs.size === 0 ? Buffer.alloc(0) : formatPointer(lfs);
}

/** An original that is too large to merge needs only to be compared with other versions, so its pointer will do. */
async function originalBlob(bytes: Buffer, { maxTextBytes }: Contract): Promise<[oid: string, blob: Buffer]> {
  const [size, pieces] = [bytes.length, slicesOf(bytes)];
  if (size <= Math.max(maxTextBytes, MAX_ENGINE_BYTES))
    return [await hashInTurns(createHash("sha1").update(`blob ${size}\0`), pieces), bytes];
  const pointer = formatPointer({ oid: await hashInTurns(createHash("sha256"), pieces), size });
  return [blobId(pointer), pointer];
}

/** Runs before any path is looked up, since a lookup of "/a" would find the file "a". */
async function refuseBadPaths(files: ReceivedFile[]): Promise<void> {
  const violations: Violation[] = [];
  const seen = new Set<string>();
  let repeated: string | undefined;
  await eachInTurns(files, ({ path, from }) => {
    const names = from === undefined ? [path] : [path, from];
    violations.push(...names.flatMap((name) => pathViolation(name) ?? []));
    if (seen.has(path)) repeated ??= path;
    seen.add(path);
  });
  if (violations.length > 0) throw contractError(violations);
  if (repeated === undefined) return;
  const hint = "Name each path once.";
  throw new CairnError("invalid", `${JSON.stringify(repeated)} is in the change twice.`, { hint });
}

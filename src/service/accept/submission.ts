import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import type { Grant } from "../../model/access.ts";
import { contractError } from "../../model/contract.ts";
import { CairnError, type Violation } from "../../model/errors.ts";
import { pathViolation } from "../../model/paths.ts";
import { formatPointer } from "../../model/pointer.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { blobId } from "../../model/version.ts";
import type { SubmissionId } from "../../storage/ledger/ledger.ts";
import { CONTENT_RULES, ContentIntake } from "../content/intake.ts";
import type { Project } from "../project.ts";
import { contentOf, type ReceivedChangeSet, type ReceivedFile } from "./received.ts";

/** A change set made ready for the queue: all that does not depend on the head is done. */
export interface Submission {
  grant: Grant;
  id?: SubmissionId;
  changeSet: ReceivedChangeSet;
  /** For an undo, the changes that it takes back. */
  undoes?: number[];
  /** For each file that is sent whole, the id of its blob. */
  blobOf: Map<string, string>;
  blobs: Map<string, Buffer>;
  /** Why it could not be made ready. It still queues, since it may be a retry of a change that landed. */
  refusal?: unknown;
  /** What decided which files are large. */
  contract: Contract;
}

const STORE_CONCURRENCY = 16;

export async function prepare(
  project: Project,
  { grant, changeSet, id, undoes }: Pick<Submission, "grant" | "changeSet" | "id" | "undoes">,
  contract: Contract,
): Promise<Submission> {
  const prepared = await prepareBlobs(changeSet.files, new ContentIntake(project, contract)).catch(
    (refusal) => ({
      blobOf: new Map(),
      blobs: new Map(),
      refusal,
    }),
  );
  return { grant, changeSet, id, undoes, contract, ...prepared };
}

/** The contract may have changed since the submission was made ready. */
export async function underContract(
  project: Project,
  submission: Submission,
  contract: Contract,
): Promise<Submission> {
  const isSame = CONTENT_RULES.every((rule) => submission.contract[rule] === contract[rule]);
  return isSame ? submission : prepare(project, submission, contract);
}

async function prepareBlobs(
  files: ReceivedFile[],
  content: ContentIntake,
): Promise<Pick<Submission, "blobOf" | "blobs">> {
  await refuseBadPaths(files);
  await refuseRepeats(files);
  const blobOf = new Map<string, string>();
  const blobs = new Map<string, Buffer>();
  const store = async (file: ReceivedFile) => {
    const blob = await blobFor(file, content);
    if (!blob) return;
    const oid = blobId(blob);
    blobOf.set(file.path, oid);
    blobs.set(oid, blob);
  };
  await mapInTurns(files, store, STORE_CONCURRENCY);
  return { blobOf, blobs };
}

async function blobFor(file: ReceivedFile, content: ContentIntake): Promise<Buffer | undefined> {
  const { path, lfs, symlink } = file;
  const bytes = contentOf(file);
  if (bytes) return content.toBlob(path, bytes);
  if (symlink !== undefined) return Buffer.from(symlink);
  if (lfs) await content.searchAhead(lfs);
  if (lfs) return lfs.size === 0 ? Buffer.alloc(0) : formatPointer(lfs);
  return undefined;
}

/** Comes before any lookup, where "/a" would find the file "a". */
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

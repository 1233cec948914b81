// The first half of acceptance: what a change set would do to a head. It writes nothing. `Group` is the second half.

import { eachInTurns } from "../../collections/turns.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import { conflictError } from "../../model/change.ts";
import { fileAgainstFolder } from "../../model/clashes.ts";
import { contractError, type Usage } from "../../model/contract.ts";
import type { Difference } from "../../model/version.ts";
import type { HeldBytes } from "../../system/spool.ts";
import { ContentIntake } from "../content/intake.ts";
import type { ProjectView } from "../read/view.ts";
import { deriveAttributes } from "./attributes.ts";
import { type Approval, check, rulesOf } from "./check.ts";
import { type Collision, Draft } from "./draft.ts";
import { READ_AGAIN } from "./edits.ts";
import { rebase } from "./rebase.ts";
import { type BlobSource, StagedBlobs } from "./staged-blobs.ts";
import { prepare, type RawSubmission, type Submission } from "./submission.ts";

/** A head, and the changes that have been accepted on top of it but not yet committed. */
export interface PendingHead {
  /** The head as the ledger has it. */
  view: ProjectView;
  pending: Evaluation[];
  /** The tree, blobs and usage after the pending changes. */
  draft: Draft;
  blobs: BlobSource;
  usage: Usage;
}

/** A change that has passed every check, with all that its commit needs. */
export interface Evaluation extends Approval {
  /** What changes in the tree, with the server's block of `.gitattributes`. */
  files: Difference[];
  /** The paths that were merged with others' edits. */
  merged: string[];
  /** The blobs of `files` that the repository may lack. */
  blobs: Map<string, HeldBytes>;
  /** Holds those of `largeFiles` that are not stored yet. */
  content: ContentIntake;
}

/** A dry run: evaluates a change set against a view of the head, outside the write queue. */
export async function evaluateAlone(view: ProjectView, raw: RawSubmission): Promise<Evaluation | undefined> {
  return evaluateOn(view, await prepare(view.project, raw, view.head.contract));
}

export async function evaluateOn(view: ProjectView, submission: Submission): Promise<Evaluation | undefined> {
  const draft = new Draft(await view.snapshot(), view.seq);
  return evaluate(submission, { view, pending: [], draft, blobs: view, usage: view.head.usage });
}

/** Merges a submission and checks it. Undefined when it changes nothing; a conflict or a refusal is thrown. */
export async function evaluate(submission: Submission, onto: PendingHead): Promise<Evaluation | undefined> {
  if (submission.refusal) throw submission.refusal;
  const { view, draft } = onto;
  const content = new ContentIntake(view.project, view.head.contract, submission.staged);
  const { heavyWork = content.heavyWork } = submission;
  const { readLarge, blobOfParts } = content;
  const blobs = new StagedBlobs(onto.blobs, submission.blobs, { readLarge, blobOfParts, heavyWork });
  const unwritten = () => onto.pending.flatMap(({ files }) => files);
  const { differences, merged } = await rebase(view, { submission, draft, blobs, content }, unwritten);
  if (differences.length === 0) return undefined;
  // The checks need the tree as it would be, so the change is tried on the draft and then taken off again.
  try {
    const collisions = await applyUnlessConflicting(differences, draft);
    const change = {
      grant: submission.grant,
      message: submission.changeSet.message,
      isProposal: submission.changeSet.propose,
      differences,
      collisions,
    };
    const approval = await check({ ...change, ...rulesOf(view), draft, blobs, content, usage: onto.usage });
    const attributes = await deriveAttributes(differences, draft, blobs, view.project.cell.caches.lfsRules);
    const files = attributes ? await withAttributes(differences, attributes, draft) : differences;
    return { ...approval, files, merged, blobs: await blobsOf(files, blobs), content };
  } finally {
    await draft.undo();
  }
}

/** A file where someone else has put a folder, or the reverse, is a conflict. Other collisions are for the contract. */
async function applyUnlessConflicting(differences: Difference[], draft: Draft): Promise<Collision[]> {
  const wasFolder = new Set<string>();
  await eachInTurns(differences, ({ path, after }) => after && draft.isFolder(path) && wasFolder.add(path));
  const collisions = await draft.apply(differences);
  const mine = new Set(collisions.length > 0 ? differences.map(({ path }) => path) : []);
  const conflicts = collisions
    .filter(({ kind, other }) => kind === "file-and-folder" && (wasFolder.has(other) || !mine.has(other)))
    .map(({ path, other }) => ({
      path,
      reason: `One side has a file at ${JSON.stringify(other)}, the other a folder.`,
      clashes: [fileAgainstFolder(other, other === path || wasFolder.has(other) ? "mine" : "theirs")],
    }));
  if (conflicts.length > 0) throw conflictError(conflicts, READ_AGAIN);
  return collisions;
}

async function withAttributes(differences: Difference[], attributes: Difference, draft: Draft) {
  const [collision] = await draft.apply([attributes]);
  if (collision)
    throw contractError([
      { path: collision.other, rule: "reserved", detail: `it is in the way of ${ATTRIBUTES}` },
    ]);
  return [...differences.filter(({ path }) => path !== ATTRIBUTES), attributes];
}

async function blobsOf(files: Difference[], { held }: StagedBlobs): Promise<Map<string, HeldBytes>> {
  const blobs = new Map<string, HeldBytes>();
  await eachInTurns(files, ({ after }) => {
    const bytes = after && held.get(after.oid);
    if (bytes) blobs.set(after.oid, bytes);
  });
  return blobs;
}

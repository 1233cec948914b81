// From a change set to the content of a proposal.

import { mapInTurns } from "../../collections/turns.ts";
import { contractError } from "../../model/contract.ts";
import { holdsSecret } from "../../model/file-rules.ts";
import { parsePointer } from "../../model/pointer.ts";
import { secretInText } from "../../model/secrets.ts";
import { sameVersion, type Version } from "../../model/version.ts";
import { evaluateOn } from "../accept/evaluate.ts";
import { contentOf, type ReceivedFile } from "../accept/received.ts";
import { StagedBlobs } from "../accept/staged-blobs.ts";
import { prepare, type RawSubmission } from "../accept/submission.ts";
import { ProjectView } from "../read/view.ts";
import { type Content, gatherContent, type ProposedFile } from "./content.ts";
import { ownFiles } from "./landing.ts";

type Request = Pick<RawSubmission, "grant" | "changeSet">;

/** Checks a change set as if it were to land now. Undefined when it changes nothing. */
export async function contentToPropose(view: ProjectView, request: Request): Promise<Content | undefined> {
  const blobs = new StagedBlobs(view);
  const files = await (request.changeSet.keep ? unmergedFiles : mergedFiles)(view, request, blobs);
  return files.length > 0 ? gatherContent(files, (oid) => blobs.read(oid)) : undefined;
}

/** The files as they would land now, each with the head's version as its base. */
async function mergedFiles(view: ProjectView, { grant, changeSet }: Request, blobs: StagedBlobs) {
  const submission = await prepare(
    view.project,
    { grant, changeSet: { ...changeSet, propose: true } },
    view.head.contract,
  );
  const evaluation = await evaluateOn(view, submission);
  if (!evaluation) return [];
  await evaluation.content.store(evaluation.largeFiles);
  const sent = new Map(changeSet.files.map((file) => [file.path, file]));
  const movedAway = new Set(changeSet.files.map(({ from }) => from));
  const files = ownFiles(evaluation, blobs).map((difference): ProposedFile => {
    const { path } = difference;
    const file = sent.get(path);
    if (file?.create || file?.ifUnchanged) return { ...difference, isExact: true };
    const isPlainAppend = file?.append !== undefined && file.executable === undefined && !movedAway.has(path);
    return isPlainAppend ? { path, append: blobs.write(contentOf(file) as Buffer) } : difference;
  });
  return files;
}

/**
 * For work that cannot land: the files as they were written, each with the version that it was edited from.
 * Who may write them is judged when they are accepted. Secrets are refused whatever the contract says.
 */
async function unmergedFiles(view: ProjectView, { grant, changeSet }: Request, blobs: StagedBlobs) {
  const contract = { ...view.head.contract, secrets: "refuse" as const };
  const strictView = new ProjectView(view, { ...view.head, contract });
  const files = changeSet.files.map((file) => ({
    ...file,
    base: undefined,
    ifUnchanged: false,
    overwrite: true,
  }));
  const owner = { ...grant, role: "owner" as const, paths: undefined };
  const raw = {
    grant: owner,
    changeSet: { ...changeSet, base: undefined, strict: false, propose: true, files },
  };
  const submission = await prepare(view.project, raw, contract);
  await refusePurgedBases(view, submission.originalIds);
  const evaluation = await evaluateOn(strictView, submission);
  if (!evaluation) return [];
  await evaluation.content.store(evaluation.largeFiles);
  const sent = new Map(changeSet.files.map((file) => [file.path, file]));
  const baseOf = async (path: string, { original, base = changeSet.base }: Partial<ReceivedFile> = {}) => {
    if (original === null) return undefined;
    if (original)
      return sentBase(
        view,
        path,
        original.mode,
        submission.blobs.get(submission.originalIds.get(path) as string) as Buffer,
        blobs,
      );
    const earlier = view.at(base ?? view.seq);
    const version = await earlier.file(path);
    return version && { ...version, oid: blobs.write(await earlier.read(version.oid)) };
  };
  const kept = await mapInTurns(
    ownFiles(evaluation, blobs),
    async ({ path, after }): Promise<ProposedFile> => {
      const file = sent.get(path);
      return {
        path,
        before: await baseOf(path, file),
        after,
        isExact: file?.create || file?.ifUnchanged || undefined,
      };
    },
  );
  return kept.filter(({ before, after }) => !sameVersion(before, after));
}

/** A checkout holds on to its edited copy of a purged file. Keeping that would show it to every reader again. */
async function refusePurgedBases(
  { project, head }: ProjectView,
  baseIds: Map<string, string>,
): Promise<void> {
  if (!head.maintenance?.purged) return;
  const repositories = (await project.epochs()).epochs.map(({ epoch }) => project.repository(epoch));
  const found = await mapInTurns([...baseIds], async ([path, oid]) => {
    for (const { objects } of repositories) if (await objects.info(oid).catch(() => undefined)) return [];
    return [{ path, rule: "purged", detail: "it was edited from a version that may have been purged" }];
  });
  if (found.flat().length > 0) throw contractError(found.flat());
}

/** A base that its writer sent has passed no check, and everyone who reads the proposal will see it. */
async function sentBase(
  { project }: ProjectView,
  path: string,
  mode: string,
  blob: Buffer,
  blobs: StagedBlobs,
): Promise<Version | undefined> {
  const secret = holdsSecret(path, secretInText(blob));
  if (secret) throw contractError([secret]);
  const pointer = parsePointer(blob);
  if (
    pointer &&
    (await project.cell.ledger.largeFiles(project.id, [pointer.oid])).get(pointer.oid) !== pointer.size
  )
    return undefined;
  return { mode, oid: blobs.write(blob) };
}

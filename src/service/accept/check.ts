import { groupBy } from "../../collections/group-by.ts";
import { atOnceBySize, mapInTurns } from "../../collections/turns.ts";
import type { BlobFacts } from "../../git/objects.ts";
import { ownAttributes } from "../../merge/files/rebase-edits.ts";
import type { Grant } from "../../model/access.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import {
  contractError,
  damagedPointer,
  fileTooLarge,
  missingObject,
  storedBytesOf,
  type Usage,
  usageViolations,
} from "../../model/contract.ts";
import { isMeantAsLargeFile, quotedPointer } from "../../model/edited-pointer.ts";
import { CairnError, firstFew, type Violation } from "../../model/errors.ts";
import { blobViolation, holdsSecret, nameOrModeViolation } from "../../model/file-rules.ts";
import { matchGlobs } from "../../model/glob.ts";
import { formatPointer, isDamagedPointer, type Pointer } from "../../model/pointer.ts";
import { isBoundByReview, reviewNeeded } from "../../model/proposals.ts";
import { matchProtected } from "../../model/protected.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { refusedSecretIn } from "../../model/secrets.ts";
import { blobId, type Difference, sameVersion } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import type { Plugin } from "../plugin.ts";
import type { ProjectView } from "../read/view.ts";
import type { Collision, Draft } from "./draft.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

export interface Candidate {
  grant: Grant;
  message: string;
  /** It will wait for a person, so `review` does not stop it. */
  isProposal?: boolean;
  differences: Difference[];
  /** It holds the differences already, except those among `collisions`. */
  draft: Draft;
  collisions: Collision[];
  blobs: StagedBlobs;
  content: ContentIntake;
  contract: Contract;
  usage: Usage;
  plugin?: Plugin;
}

export interface Approval {
  /** What the writer changed: the server's block of `.gitattributes` does not count. */
  paths: string[];
  usage: Usage;
  largeFiles: Pointer[];
}

interface MeasuredFile extends Pick<Difference, "path" | "after"> {
  was?: BlobFacts;
  is?: BlobFacts;
}

const AT_ONCE = 32;

/** The gate that every change passes, be it a change set or a push: the writer's rights, then the contract. */
export async function check(candidate: Candidate): Promise<Approval> {
  const { grant, contract, plugin, collisions } = candidate;
  const differences = await withoutDerived(candidate);
  const paths = differences.map(({ path }) => path);
  await requirePathRights(grant, paths);

  const isProtected = grant.role === "owner" ? undefined : matchProtected(contract, plugin?.protects);
  const byName = (difference: Difference): Violation | undefined =>
    isProtected?.(difference.path)
      ? { path: difference.path, rule: "protected", detail: "only owners may change this file" }
      : nameOrModeViolation(difference, contract);
  refuseAny([...(await mapInTurns(differences, byName)), ...collisions.flatMap(collisionViolations)]);

  // Sizes come before content: a small request can name one large blob very many times.
  const files = await mapInTurns(differences, (difference) => measure(difference, candidate.blobs), AT_ONCE);
  const largeFiles = files.flatMap(({ is }) => is?.pointer ?? []);
  const storedBytes = storedBytesOf(candidate.usage) + (await candidate.content.newBytes(largeFiles));
  const usage = { ...usageAfter(candidate.usage, files), storedBytes };
  refuseAny([
    ...files.map((file) => sizeViolation(file, contract)),
    ...usageViolations(contract, candidate.usage, usage),
  ]);

  const atOnce = atOnceBySize(files, ({ is }) => is?.size, AT_ONCE);
  const isEditedPointer = editedPointerFinder(candidate);
  const secret = refusedSecretIn(candidate.message, contract);
  refuseAny([
    ...(await mapInTurns(files, (file) => contentViolation(file, candidate, isEditedPointer), atOnce)),
    secret ? { path: "", rule: "secrets", detail: `the message holds ${secret}` } : undefined,
  ]);
  await plugin?.check({ ...candidate, differences });
  const mustPropose = !candidate.isProposal && isBoundByReview(grant);
  const reviewed = mustPropose && contract.review?.length ? paths.filter(matchGlobs(contract.review)) : [];
  if (reviewed.length > 0) throw reviewNeeded(reviewed);
  return { paths, usage, largeFiles };
}

function refuseAny(found: (Violation | undefined)[]): void {
  const violations = found.filter((violation) => violation !== undefined);
  if (violations.length > 0) throw contractError(violations);
}

async function withoutDerived({ differences, blobs, contract }: Candidate): Promise<Difference[]> {
  const attributes = differences.find(({ path }) => path === ATTRIBUTES);
  if (!attributes || nameOrModeViolation(attributes, contract)) return differences;
  const [before, after] = await Promise.all(
    [attributes.before, attributes.after].map((side) => ownAttributes(side, blobs)),
  );
  const own = sameVersion(before, after) ? [] : [{ path: ATTRIBUTES, before, after }];
  return differences.flatMap((difference) => (difference === attributes ? own : [difference]));
}

async function requirePathRights({ paths: globs }: Grant, paths: string[]): Promise<void> {
  const mayWrite = globs && matchGlobs(globs);
  if (!mayWrite) return;
  const outside = (await mapInTurns(paths, (path) => (mayWrite(path) ? [] : [path]))).flat();
  if (outside.length === 0) return;
  const names = firstFew(outside.map((path) => JSON.stringify(path)));
  throw new CairnError("forbidden", `This token may write only ${globs?.join(", ")}, not ${names}.`, {
    hint: "Save the rest with `cairn submit -m MESSAGE PATH…`, or ask for a wider token.",
    violations: outside
      .slice(0, 1000)
      .map((path) => ({ path, rule: "token-paths", detail: "it is outside the token's paths" })),
  });
}

async function measure({ path, before, after }: Difference, blobs: StagedBlobs): Promise<MeasuredFile> {
  const [was, is] = await Promise.all([before, after].map((side) => side && blobs.blobFacts(side.oid)));
  return { path, after, was, is };
}

function usageAfter(before: Usage, files: MeasuredFile[]): Usage {
  const usage = { ...before };
  for (const { was, is } of files) {
    usage.files += Number(is !== undefined) - Number(was !== undefined);
    usage.treeBytes += (is?.size ?? 0) - (was?.size ?? 0);
    usage.lfsBytes += (is?.pointer?.size ?? 0) - (was?.pointer?.size ?? 0);
  }
  return usage;
}

function sizeViolation({ path, is }: MeasuredFile, contract: Contract): Violation | undefined {
  const size = is?.pointer?.size ?? is?.size ?? 0;
  if (size > contract.maxFileBytes) return fileTooLarge(path, size, contract);
  if (!is || is.size <= contract.maxTextBytes) return undefined;
  return { path, rule: "maxTextBytes", detail: `a file over ${contract.maxTextBytes} bytes belongs in LFS` };
}

async function contentViolation(
  { path, after, was, is }: MeasuredFile,
  { blobs, contract, content }: Candidate,
  isEditedPointer: IsEditedPointer,
): Promise<Violation | undefined> {
  if (!after) return undefined;
  const bytes = await blobs.read(after.oid);
  const violation = blobViolation({ path, mode: after.mode, bytes, replaced: was?.pointer }, contract);
  if (violation) return violation;
  if (!is?.pointer) return (await isEditedPointer(path, bytes)) ? damagedPointer(path) : undefined;
  const sample = await content.sampleIfHeld({ ...is.pointer, path });
  if (!sample) return missingObject(path);
  // Stock git-lfs uploads an edited pointer as if it were the new content.
  const isDamaged = isDamagedPointer(sample, was?.pointer) || (await isEditedPointer(path, sample));
  return isDamaged
    ? damagedPointer(path)
    : holdsSecret(path, await content.secretIn({ ...is.pointer, path }, sample));
}

function collisionViolations({ path, other, kind }: Collision): Violation[] {
  if (kind === "file-and-folder")
    return [{ path, rule: "path", detail: `${JSON.stringify(other)} would be both a file and a folder` }];
  const collides = (name: string, twin: string) => ({
    path: name,
    rule: "name-collision",
    detail: `it differs from ${JSON.stringify(twin)} only by letter case or Unicode form`,
  });
  return [collides(path, other), collides(other, path)];
}

/** What a change to this head must obey. */
export function rulesOf({ project, head }: Pick<ProjectView, "project" | "head">) {
  return { contract: head.contract, plugin: project.cell.plugins[head.kind] };
}

export type IsEditedPointer = (path: string, bytes: Buffer) => Promise<boolean>;

/** Spots a pointer that one change has edited and put under another name. `draft` holds the differences already. */
function editedPointerFinder(change: {
  differences: Difference[];
  draft: Draft;
  content: ContentIntake;
}): IsEditedPointer {
  let holdersByBlob: ReturnType<typeof findHolders> | undefined;
  return async (path, bytes) => {
    const pointer = quotedPointer(bytes);
    if (!pointer) return false;
    if (!(await change.content.sampleIfHeld(pointer))) return isMeantAsLargeFile(path, []);
    // The whole tree is read only for a text that quotes a large file of this very project.
    holdersByBlob ??= findHolders(change.draft, change.differences);
    return isMeantAsLargeFile(path, (await holdersByBlob).get(blobId(formatPointer(pointer))) ?? []);
  };
}

async function findHolders(draft: Draft, differences: Difference[]) {
  const kept = (await draft.allPaths()).map((path) => ({ path, isGone: false, oid: draft.file(path)?.oid }));
  const changed = differences.map(({ path, before, after }) => ({ path, isGone: !after, oid: before?.oid }));
  return groupBy([...kept, ...changed], ({ oid }) => oid);
}

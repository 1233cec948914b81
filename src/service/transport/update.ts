import type { CheckoutPosition } from "../../api/checkouts.ts";
import type { Starter, Update } from "../../api/update.ts";
import { chain } from "../../collections/chain.ts";
import type { PackContent } from "../../git/export-pack.ts";
import { listObjects } from "../../git/history.ts";
import type { Snapshot, TreeDiff } from "../../git/snapshot.ts";
import { MIN_SHORTENED_BYTES, shorten } from "../../merge/diff/shortened.ts";
import { CairnError } from "../../model/errors.ts";
import type { ObjectType } from "../../model/version.ts";
import { firstSeqOf } from "../../storage/ledger/epoch.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { submissionKey } from "../accept/submission-id.ts";
import { staleBase } from "../accept/submit.ts";
import type { Project } from "../project.ts";
import { openView, type ProjectView } from "../read/view.ts";
import type { OpenPack, PackCache } from "./pack-cache.ts";

interface UpdateReply {
  update: Update;
  body: Buffer[] | AsyncIterable<Buffer>;
  /** Must be called, whether or not the body is read. */
  close?(): void;
}

type LooseReply = UpdateReply & { body: Buffer[] };

/** Up to here, sending objects one by one beats starting Git to pack them. */
const MAX_LOOSE_OBJECTS = 200;
const MAX_LOOSE_BYTES = 16 * 1024 ** 2;

/**
 * The checkout's files, provided that its history is this project's. A restored or recreated project's is not.
 * Undefined when they have been freed, or altered by a purge.
 */
async function snapshotOf(
  project: Project,
  head: Head,
  { seq = 0, tree, lineage }: CheckoutPosition,
): Promise<Snapshot | undefined> {
  const isFreed = seq > 0 && seq < firstSeqOf(head) && seq < (await project.oldestSeq(head));
  const snapshot = seq <= head.seq && !isFreed ? await project.snapshot(head, seq) : undefined;
  if (snapshot && (tree === undefined || snapshot.tree === tree)) return snapshot;
  if (lineage === lineageOf(project, head) && (isFreed || seq <= (head.maintenance?.purged?.seq ?? 0)))
    return undefined;
  throw new CairnError("diverged", `The server's project does not have this checkout's change ${seq}.`, {
    hint: "Your files are untouched. Check the project out into a new folder, and copy your work there.",
  });
}

function lineageOf({ id }: Project, { maintenance }: Head): string {
  return id + (maintenance?.restoreId ?? "");
}

/** Refuses a submit whose base has been freed or purged, since it cannot be merged. A retry of one that landed, or was proposed, passes. */
export async function requireKnownBase(project: Project, from: CheckoutPosition, id?: string): Promise<void> {
  const head = await project.head();
  if (await snapshotOf(project, head, from)) return;
  const keys = id === undefined ? [] : [submissionKey("", id)];
  if ((await project.cell.ledger.submitted(project.id, keys)).size > 0) return;
  if (!keys[0] || !(await project.cell.proposals.requested(project.id, keys[0]))) throw staleBase(head);
}

export async function buildUpdate(
  project: Project,
  packs: PackCache,
  from: CheckoutPosition,
): Promise<UpdateReply> {
  const view = await openView({ project });
  const { head } = view;
  const [known, after] = await Promise.all([snapshotOf(project, head, from), view.snapshot()]);
  const before = known ?? (await project.snapshot(head, 0));
  const { commit, tree, objects } = after;
  const { maxTextBytes, maxFileBytes, secrets } = head.contract;
  const parent = commit && ((await objects.commit(commit)).parents[0] ?? null);
  const update: Update = {
    head: { seq: head.seq, commit, tree, lineage: lineageOf(project, head) },
    parent,
    kind: head.kind,
    contract: { maxTextBytes, maxFileBytes, secrets },
    files: [],
    objects: [],
  };
  if (!commit || commit === from.commit) return { update, body: [] };

  const repository = project.repository(head.epoch);
  const asPack = async (name: string, content: PackContent): Promise<UpdateReply> =>
    withPack({ update, body: [] }, await packs.open(repository, `${name} ${commit}`, content));
  if (from.seq === undefined) {
    if (from.history) return asPack("history", { history: commit });
    return firstUpdate(view, packs, update, from);
  }

  const diff = await after.changesSince(before);
  update.files = diff.files;
  if (!known) update.isWhole = true;
  if (from.history) {
    if (!before.commit) return asPack("history", { history: commit });
    return before.objects === objects && before.commit === from.commit
      ? asPack(`history after ${from.commit}`, { history: commit, except: from.commit })
      : asPack(`history without ${before.tree}`, await historyLacking(project, head, from, before.tree));
  }
  const lacking = objectsLacking(commit, diff);
  const loose = await asLoose(update, after, lacking);
  if (loose && from.shorten) await shortenTexts(loose, before);
  return loose ?? asPack(`since ${before.tree}`, { objects: [...lacking.keys()] });
}

/** Leaves out of each long text what the checkout's version of it begins and ends with. */
async function shortenTexts({ update, body }: LooseReply, before: Snapshot): Promise<void> {
  const earlier = new Map(update.files.map((file) => [file.after?.oid, file.before?.oid]));
  for (const [index, object] of update.objects.entries()) {
    const of = object.size >= MIN_SHORTENED_BYTES && earlier.get(object.oid);
    const short = of && shorten(await before.objects.read(of), body[index] as Buffer);
    if (!short) continue;
    body[index] = short.middle;
    Object.assign(object, { size: short.middle.length, keeps: { ...short.kept, of } });
  }
}

/** Packing a whole tree is the slow part, so a pack that the client or this replica has is used while little has changed. */
async function firstUpdate(
  view: ProjectView,
  packs: PackCache,
  update: Update,
  { starterSeq = 0, starterTree }: CheckoutPosition,
): Promise<UpdateReply> {
  const [{ project, head }, after] = [view, await view.snapshot()];
  const repository = project.repository(head.epoch);
  const commit = head.commit as string;
  const onTopOf = async ({ seq, tree }: Starter) => {
    const isLive = seq >= firstSeqOf(head) && seq <= head.seq && seq > 0;
    const snapshot = isLive ? await project.snapshot(head, seq) : undefined;
    if (snapshot?.tree !== tree) return undefined;
    const lacking = objectsLacking(commit, await after.changesSince(snapshot));
    return asLoose({ ...update, starter: { seq, tree } }, after, lacking);
  };
  const fromCache = starterTree && (await onTopOf({ seq: starterSeq, tree: starterTree }));
  if (fromCache) return fromCache;
  const packed = packs.starters.get(repository);
  const reused = packed && (await onTopOf(packed));
  const starter = reused ? packed : { seq: head.seq, tree: after.tree, commit };
  packs.starters.set(repository, starter);
  const pack = await packs.open(repository, `shallow ${starter.commit}`, { shallow: starter.commit });
  return withPack(reused ?? { update: { ...update, starter }, body: [] }, pack);
}

function objectsLacking(commit: string, { files, newTrees }: TreeDiff): Map<string, ObjectType> {
  const held = new Set(files.map(({ before }) => before?.oid));
  const lacking = new Map<string, ObjectType>([[commit, "commit"]]);
  for (const oid of newTrees) lacking.set(oid, "tree");
  for (const { after } of files) if (after && !held.has(after.oid)) lacking.set(after.oid, "blob");
  return lacking;
}

/** Undefined when they are too many, or too large, to send one by one. */
async function asLoose(
  update: Update,
  snapshot: Snapshot,
  lacking: Map<string, ObjectType>,
): Promise<LooseReply | undefined> {
  const blobs = [...lacking].flatMap(([oid, type]) => (type === "blob" ? [oid] : []));
  if (lacking.size > MAX_LOOSE_OBJECTS) return undefined;
  const facts = await Promise.all(blobs.map((oid) => snapshot.objects.blobFacts(oid)));
  if (facts.reduce((total, { size }) => total + size, 0) > MAX_LOOSE_BYTES) return undefined;
  const body = await Promise.all([...lacking.keys()].map((oid) => snapshot.objects.read(oid)));
  const objects = [...lacking].map(([oid, type], index) => ({
    oid,
    type,
    size: (body[index] as Buffer).length,
  }));
  return { update: { ...update, objects }, body };
}

function withPack({ update, body }: LooseReply, { files, ...pack }: OpenPack): UpdateReply {
  const close = () => {
    for (const file of files) file.destroy();
  };
  return { update: { ...update, pack }, body: chain<Buffer>(body, ...files), close };
}

/** The live epoch's history, less what a checkout from an earlier epoch holds in its tree. */
async function historyLacking(
  project: Project,
  head: Head,
  { seq = 0 }: CheckoutPosition,
  tree: string,
): Promise<PackContent> {
  const { epoch } = await project.epochOf(head, seq);
  const [all, held] = await Promise.all([
    listObjects(project.repository(head.epoch).context, head.commit as string),
    listObjects(project.repository(epoch).context, tree).then((oids) => new Set(oids)),
  ]);
  return { objects: all.filter((oid) => !held.has(oid)) };
}

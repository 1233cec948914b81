import { CairnError, firstFew } from "../../model/errors.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import { type Advance, firstHead, type Head } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import type { DerivedStores } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import { insertProposals, proposalsToFork } from "../proposals/copy.ts";
import { inventoryOf, usageOf } from "../read/inventory.ts";
import { ProjectView } from "../read/view.ts";
import { copyLargeFiles, copyRepositories, describeLost, type LostFile, pagesOf } from "./copy.ts";
import { recountStoredBytes } from "./stored-bytes.ts";

/** Makes `target`, which is new, a copy of `source` and its history up to `at`. They share nothing afterwards. */
export async function fork(
  source: Project,
  target: Project,
  derived: DerivedStores,
  at?: number,
): Promise<Head> {
  const { ledger } = target.cell;
  const seen = await source.head();
  const seq = at ?? seen.seq;
  const { storedBytes: _, ...usageAtHead } = seen.usage;
  const usage =
    seq === seen.seq ? usageAtHead : await usageOf(new ProjectView({ project: source }, seen, seq));
  const maintenance = seq === 0 ? undefined : { forkingSinceMs: Date.now() };
  let head: Head = { ...firstHead(seen.kind, seen.contract), usage, maintenance };
  await ledger.create(target.id, head);
  const proposals = await proposalsToFork(source, seq);
  if (seq === 0) {
    requireNoneLost(await copyLargeFiles(source, target, proposals));
    await insertProposals(target, proposals);
    return head;
  }
  const advance = async (step: Omit<Advance, "from">) => {
    head = (await ledger.advance(target.id, { ...step, from: head })) ?? interrupted();
  };

  const live = await cutAt(source, await source.epochOf(seen, seq), seq);
  const all = await source.archive();
  const position = all.findIndex(({ epoch }) => epoch === live.epoch);
  const archive = position < 0 ? all : all.slice(0, position);
  // A labelled change's epoch may have a higher number than the live one.
  const lastEpoch = Math.max(live.epoch, ...archive.map(({ epoch }) => epoch));
  await copyRepositories(source, target, [...archive, live]);
  crashPoint("fork:repositories-copied");
  const inventory = await inventoryOf(target, [...archive, live]);
  const { blobs, largeFiles } = inventory;
  const lost = await copyLargeFiles(source, target, proposals, inventory);
  await insertProposals(target, proposals);
  await derived.run("fork", source.id, target.id, [...blobs.keys(), ...largeFiles.keys()], seq);
  for await (const rows of pagesOf(source, seq))
    await advance({ to: {}, records: rows.map(({ change }) => ({ change, merged: [] })) });
  // A purge that has ended meanwhile could not report this fork.
  if (!(await source.epochs()).epochs.some(({ epoch }) => epoch === live.epoch)) interrupted();
  requireNoneLost(lost);
  await advance({
    to: { ...live, maintenance: lastEpoch > live.epoch ? { lastEpoch } : undefined },
    archive,
    largeFiles: [...largeFiles.values()],
  });
  await recountStoredBytes(target);
  target.announce();
  return head;
}

/** An epoch as it would be had it ended at `seq`. */
async function cutAt(project: Project, whole: Epoch, seq: number): Promise<Epoch & { commit: string }> {
  const commit = await project.commitAt(whole, seq);
  const { epoch, origin } = whole;
  const isCut = origin && origin.copiedSeq > seq;
  return { epoch, seq, commit, origin: isCut ? { ...origin, copiedSeq: seq, copiedCommit: commit } : origin };
}

function requireNoneLost(lost: LostFile[]): void {
  if (lost.length === 0) return;
  throw new CairnError("damaged", `The project cannot be copied: ${firstFew(lost.map(describeLost))}.`, {
    hint: "Give a sound copy of each to `cairn mend FILE`, or purge them. Then fork again.",
  });
}

function interrupted(): never {
  throw new CairnError("unavailable", "History was purged or freed while it was being copied.", {
    hint: "Fork again.",
  });
}

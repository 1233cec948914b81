import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { textFolder } from "../../documents/parses.ts";
import { CairnError } from "../../model/errors.ts";
import { copyLargeFiles, copyRepositories, pagesOf } from "../../service/compaction/copy.ts";
import { isActorsCursor } from "../../service/history/feed.ts";
import { Project } from "../../service/project.ts";
import { insertProposals, proposalsToBackUp } from "../../service/proposals/copy.ts";
import { inventoryOf } from "../../service/read/inventory.ts";
import { type ArchivedEpoch, isStillListed, type MaintenanceState } from "../../storage/ledger/epoch.ts";
import type { Advance, Head } from "../../storage/ledger/ledger.ts";
import { copyObjects } from "../../storage/objects/copy-objects.ts";
import { removeFolder } from "../../system/files.ts";

const MAX_TRIES = 4;
const PAUSE_MS = 250;

/**
 * Copies a project as of one change. Nothing is locked: if a purge, a collection or a repack
 * takes something away meanwhile, the copy starts over from a newer head. It lacks the bytes of the `lost` files.
 */
export async function copyProject(source: Project, target: Project) {
  for (let tries = 1; ; tries++) {
    try {
      return await copyOnce(source, target);
    } catch (error) {
      await target.cell.ledger.remove(target.id);
      await target.cell.proposals.delete(target.id);
      await target.close();
      await removeFolder(target.dir);
      if (tries === MAX_TRIES) throw error;
      await sleep(tries * PAUSE_MS);
    }
  }
}

async function copyOnce(source: Project, { id, cell }: Project) {
  // A project of its own, since one that was tried before remembers repositories that are gone.
  const target = new Project(id, cell);
  const { head, epochs } = await source.epochs();
  const proposals = await proposalsToBackUp(source, head.seq);
  await copyRepositories(source, target, epochs);
  const inventory = await inventoryOf(target, epochs).finally(() => target.close());
  const largeFiles = [...inventory.largeFiles.values()];
  const lost = await copyLargeFiles(source, target, proposals, inventory);
  if (lost.length > 0 && !isStillListed(epochs, (await source.epochs()).epochs))
    throw new Error("History was purged or freed while it was being copied.");
  const stillHeld = await source.cell.proposals.holds.among(
    id,
    lost.map(({ oid }) => oid),
  );
  if (lost.some(({ oid }) => !inventory.largeFiles.has(oid) && !stillHeld.has(oid)))
    throw new Error("A proposal's files were purged or collected while they were being copied.");
  await insertProposals(target, proposals);
  await source.cell.proposals.copyRequestsAndViews(id, cell.proposals);
  await copyTexts(source, target);
  await copyLedger(source, target, head, { archive: epochs.slice(0, -1) as ArchivedEpoch[], largeFiles });
  return { seq: head.seq, lost };
}

/** A text may be replaced or forgotten at any time, and can be made again. */
async function copyTexts({ cell: { store }, id }: Project, target: Project): Promise<void> {
  const copies = (await store.list(textFolder(id))).map((text) => ({ ...text, to: text.key }));
  await copyObjects(store, target.cell.store, copies);
}

async function copyLedger(
  source: Project,
  { cell: { ledger }, id }: Project,
  head: Head,
  rest: Pick<Advance, "archive" | "largeFiles">,
): Promise<void> {
  let from: Head = { ...head, revision: 0, seq: 0, commit: null, maintenance: undefined };
  const advance = async (step: Omit<Advance, "from">) => {
    from = (await ledger.advance(id, { ...step, from })) ?? disturbed();
  };
  await ledger.create(id, from);
  for await (const rows of pagesOf(source, head.seq)) {
    for (const epoch of new Set(rows.map((row) => row.epoch))) {
      const records = rows.filter((row) => row.epoch === epoch);
      await advance({ to: { epoch }, records });
    }
  }
  await advance({ to: { ...head, maintenance: lastingMaintenanceState(head) }, ...rest });
  for (const [reader, seq] of await source.cell.ledger.cursors(id)) {
    // A follower's tables are older than this head, so it starts again. People's and agents' places are kept.
    if (isActorsCursor(reader)) await ledger.moveCursor(id, reader, Math.min(seq, head.seq));
  }
}

/** Leaves out work in progress. The copied tables may mention history that has gone since, so the copy is swept again. */
function lastingMaintenanceState({ maintenance }: Head): MaintenanceState {
  // A backup may be restored for the very history that its contract would free at once.
  const anew = { restoreId: randomUUID(), shortenedAtMs: Date.now() };
  if (!maintenance?.lastEpoch) return anew;
  const { lastEpoch, purged } = maintenance;
  return { ...anew, lastEpoch, purged, unswept: purged ? "purged" : "freed" };
}

function disturbed(): never {
  throw new CairnError("failed", "Something else is writing to the copy.", {
    hint: "Stop the servers that use the new storage, and start over.",
  });
}

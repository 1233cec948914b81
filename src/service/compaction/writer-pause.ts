import { setTimeout as sleep } from "node:timers/promises";
import type { Pointer } from "../../model/pointer.ts";
import type { Advance, Head, Ledger } from "../../storage/ledger/ledger.ts";

const POLL_MS = 10;
/** The longest that writers pause, even if the machine that asked for it has a wrong clock. */
export const MAX_PAUSE_MS = 2000;

/** The announced removals that would take one of these files. */
function removalsOf({ maintenance }: Head, files: Pointer[]) {
  return (maintenance?.removals ?? []).filter(({ oids }) => files.some(({ oid }) => oids.includes(oid)));
}

/** A remover that has died is waited for until its time is up. */
function areBeingRemoved(head: Head, files: Pointer[]): boolean {
  return removalsOf(head, files).some(({ untilMs }) => untilMs > Date.now());
}

/** Takes a writer out of the write queue, so that it waits alone. `retryAfterRemovals` catches it. */
export class RemovalInTheWay extends Error {
  constructor(readonly files: Pointer[]) {
    super();
  }
}

export function requireNoRemoval(head: Head, files: Pointer[]): void {
  if (areBeingRemoved(head, files)) throw new RemovalInTheWay(files);
}

/** Redoes `write`, which queues, each time that a removal in its way has ended. */
export async function retryAfterRemovals<T>(ledger: Ledger, projectId: string, write: () => Promise<T>) {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof RemovalInTheWay)) throw error;
      let head: Head | undefined;
      do head = await sleep(POLL_MS).then(() => ledger.head(projectId));
      while (head && areBeingRemoved(head, error.files));
    }
  }
}

/** Holds a writer back while background work needs that. True when it must start again from the new head. */
export async function waitForMaintenance(
  ledger: Ledger,
  projectId: string,
  { from, largeFiles = [] }: Advance,
): Promise<boolean> {
  requireNoRemoval(from, largeFiles);
  const { pauseUntilMs = 0, removals = [] } = from.maintenance ?? {};
  const [lapsed] = removalsOf(from, largeFiles);
  if (lapsed) {
    // Its remover has died. Starting again checks afresh that the files are there.
    const maintenance = { ...from.maintenance, removals: removals.filter((other) => other !== lapsed) };
    await ledger.advance(projectId, { from, to: { maintenance } });
    return true;
  }
  const deadlineMs = Math.min(pauseUntilMs, Date.now() + MAX_PAUSE_MS);
  while (Date.now() < deadlineMs) {
    await sleep(POLL_MS);
    if ((await ledger.head(projectId))?.revision !== from.revision) return true;
  }
  return false;
}

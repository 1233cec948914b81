import { type ArchivedEpoch, firstSeqOf } from "../../storage/ledger/epoch.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { Project } from "../project.ts";
import { Rebuild } from "./rebuild.ts";

const MAX_ADDED_BYTES = 1024 ** 3;

/** Whether the live repository, which takes `bytes`, is past a threshold. */
export function isDue(head: Head, bytes: number): boolean {
  return liveCommits(head) > head.contract.compactAfter || isBloated(head, bytes);
}

/** The change whose files the next epoch starts from. */
export function nextFirstSeq(head: Head, bytes: number): number {
  const { compactAfter, compactKeep } = head.contract;
  // It must keep fewer changes than the threshold, or the new epoch would be due at once.
  const byCount = compactKeep < compactAfter ? compactKeep : compactAfter / 2;
  const keep = isBloated(head, bytes) ? Math.min(byCount, liveCommits(head) / 2 - 1) : byCount;
  return Math.max(firstSeqOf(head), head.seq - Math.max(Math.floor(keep), 0));
}

/** Starts the next epoch and archives the live one, unless another process has done so since `seen`. */
export function compact(project: Project, seen: Head): Promise<Head> {
  return Rebuild.run(project, async (rebuild) => {
    const current = await project.head();
    if (current.epoch !== seen.epoch || current.commit === null) return current;
    const start = await rebuild.claim(1);
    if (start.epoch !== seen.epoch) return start;
    const old = project.repository(start.epoch);
    const firstSeq = nextFirstSeq(start, old.bytes());
    const rootMessage = firstSeq > 1 ? `The files as of change ${firstSeq}` : undefined;
    const next = await rebuild.begin(start, { firstSeq, rootMessage });
    return rebuild.switchTo(next, async ({ epoch, seq, commit, origin }) => {
      // The last writer may have died before it updated the ref.
      old.writeMainRef(commit as string);
      const closed = {
        epoch,
        seq,
        commit,
        origin,
        bytes: old.bytes(),
        closedAtMs: Date.now(),
      } as ArchivedEpoch;
      return { to: {}, archive: [...(await project.archive()), closed] };
    });
  });
}

function liveCommits(head: Head): number {
  return head.seq - firstSeqOf(head) + 1;
}

function isBloated({ origin, usage }: Head, bytes: number): boolean {
  return bytes - Math.max(origin?.bytes ?? 0, usage.treeBytes) > MAX_ADDED_BYTES;
}

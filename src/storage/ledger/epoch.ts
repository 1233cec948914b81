/** How a repository began, when it was built from an earlier one. */
export interface Origin {
  /** The change whose files its root commit holds. */
  firstSeq: number;
  /** The last change that was copied into it. Up to here, its commit ids are not those of the outbox rows. */
  copiedSeq: number;
  copiedCommit: string;
  /** Its size then. */
  bytes: number;
}

/** One repository and the stretch of history in it, which ends at `seq`. The head describes the live one. */
export interface Epoch {
  epoch: number;
  seq: number;
  commit: string | null;
  /** Absent for a project's first repository. */
  origin?: Origin;
}

export interface ArchivedEpoch extends Epoch {
  commit: string;
  bytes: number;
  closedAtMs: number;
  /** It holds only one labelled change, out of history that has been freed. Such epochs come first in an archive. */
  isLabelled?: true;
}

/** Background work that other processes must respect, or finish after a crash. */
export interface MaintenanceState {
  /** The highest epoch number ever handed out. None is used twice. */
  lastEpoch?: number;
  /** Repositories being built. Only one that is still claimed may become the head's. */
  claims?: { epoch: number; atMs: number }[];
  /** Asks the writers of other processes to let a switch of epochs through. */
  pauseUntilMs?: number;
  /**
   * Large files and packs being removed, which no change or layout may name meanwhile.
   * Only a remover that is exclusive rewrites layouts, and there is one at a time.
   */
  removals?: { id: string; oids: string[]; untilMs: number; isExclusive?: boolean }[];
  /** New whenever `usage.storedBytes` is corrected from the object store. */
  countId?: string;
  /** History is gone, and what only it used has yet to follow. */
  unswept?: "freed" | "purged";
  /** The last purge: the epoch that it ended, and the newest change whose files it may have altered. */
  purged?: { epoch: number; seq: number };
  /** When the contract was last set to keep less history. None is freed for a while, since that may be a slip. */
  shortenedAtMs?: number;
  /** New with each restore from a backup. */
  restoreId?: string;
  /** Set until a fork is whole. */
  forkingSinceMs?: number;
}

export function firstSeqOf({ origin }: Epoch): number {
  return origin?.firstSeq ?? 1;
}

export function holdsSeq(epoch: Epoch, seq: number): boolean {
  return firstSeqOf(epoch) <= seq && seq <= epoch.seq;
}

/** The change from which on all can be read. */
export function oldestSeqOf(archive: ArchivedEpoch[], head: Epoch): number {
  return firstSeqOf(archive.find(({ isLabelled }) => !isLabelled) ?? head);
}

/** Whether none of the epochs that were `seen` has been freed or purged since. */
export function isStillListed(seen: Epoch[], now: Epoch[]): boolean {
  const listed = new Set(now.map(({ epoch }) => epoch));
  return seen.every(({ epoch }) => listed.has(epoch));
}

/** How long a closed epoch is left for the requests that were reading it. */
export const LINGER_MS = 60_000;

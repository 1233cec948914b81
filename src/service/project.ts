import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProjectState } from "../api/projects.ts";
import { getOrInsert } from "../collections/get-or-insert.ts";
import { listCommits } from "../git/history.ts";
import { latePackError, PackVisibility } from "../git/pack-visibility.ts";
import { Repository } from "../git/repository.ts";
import type { Snapshot } from "../git/snapshot.ts";
import { KeyedMutex } from "../jobs/keyed-mutex.ts";
import { projectDeleted } from "../model/deletion.ts";
import { CairnError } from "../model/errors.ts";
import { type ArchivedEpoch, type Epoch, holdsSeq, oldestSeqOf } from "../storage/ledger/epoch.ts";
import type { Advance, Head } from "../storage/ledger/ledger.ts";
import { crashPoint } from "../system/crash-point.ts";
import { removeFolder, unlessMissing } from "../system/files.ts";
import { Draft } from "./accept/draft.ts";
import { WriteQueue } from "./accept/write-queue.ts";
import { ANY_PROJECT, type Cell, LARGE_FILES_NAMED } from "./cell.ts";
import { RepackScheduler } from "./compaction/repack-scheduler.ts";
import { waitForMaintenance } from "./compaction/writer-pause.ts";

interface OpenEpoch {
  repository: Repository;
  repacks: RepackScheduler;
  visibility: PackVisibility;
  /** The commits that the repository was built with, oldest first. */
  copiedCommits?: Promise<string[]>;
}

/** NFS clients trust what they know of a folder for up to a minute. */
const LATE_PACK_MS = 65_000;

/** One project as a replica holds it open. Everything in here is a cache, and may be dropped at any time. */
export class Project {
  readonly queue = new WriteQueue();
  /** Undos that have lost a race take turns, or all but one would lose the next too. */
  readonly undoRetries = new WriteQueue();
  /** By path. */
  readonly heavyWriters = new KeyedMutex();
  /** The head as this replica last read it: a guess, which whoever acts on it must check. */
  lastSeen?: Head;
  private lastDraft?: { head: Head; draft: Draft };
  private readonly opened = new Map<number, OpenEpoch>();
  private readonly awaitsPacks: boolean;

  constructor(
    readonly id: string,
    readonly cell: Cell,
    { awaitsPacks = false } = {},
  ) {
    this.awaitsPacks = awaitsPacks;
  }

  get dir(): string {
    return join(this.cell.repositoriesDir, this.id);
  }

  /** Always asks the ledger, since another replica may have moved it, and then waits for that replica's packs. */
  async head(): Promise<Head> {
    for (let waitedMs = 0; waitedMs < LATE_PACK_MS; ) {
      const head = await this.cell.ledger.head(this.id);
      if (!head) throw projectDeleted();
      this.lastSeen = head;
      if (!this.awaitsPacks || !head.commit || (await this.open(head.epoch).visibility.canRead(head.commit)))
        return head;
      const pauseMs = Math.min(10 + waitedMs / 2, 1000);
      waitedMs += await sleep(pauseMs, pauseMs);
    }
    throw latePackError();
  }

  repository(epoch: number): Repository {
    return this.open(epoch).repository;
  }

  archive(): Promise<ArchivedEpoch[]> {
    return this.cell.ledger.archive(this.id);
  }

  /** Every epoch, oldest first and ending with the head, as of one moment. */
  async epochs(): Promise<{ head: Head; epochs: Epoch[] }> {
    for (;;) {
      const head = await this.head();
      const archive = await this.archive();
      if ((await this.head()).epoch === head.epoch) return { head, epochs: [...archive, head] };
    }
  }

  /** The oldest change whose files can still be read, apart from labelled ones. */
  async oldestSeq(head: Head): Promise<number> {
    return head.origin ? oldestSeqOf(await this.archive(), head) : 1;
  }

  async archiveSize(head: Head): Promise<ProjectState["archive"]> {
    const archive = await this.archive();
    const bytes = archive.reduce((total, epoch) => total + epoch.bytes, 0);
    return { epochs: archive.length, bytes, oldestSeq: oldestSeqOf(archive, head) };
  }

  /** The files as of `seq`, by default the head's. */
  async snapshot(head: Head, seq = head.seq): Promise<Snapshot> {
    if (seq === 0) return this.repository(head.epoch).snapshot(null);
    const epoch = await this.epochOf(head, seq);
    return this.repository(epoch.epoch).snapshot(await this.commitAt(epoch, seq));
  }

  /** The newest epoch that holds `seq`. */
  async epochOf(head: Head, seq: number): Promise<Epoch> {
    if (seq > head.seq) {
      throw new CairnError("not-found", `There is no change ${seq}; the newest is ${head.seq}.`, {
        hint: "Run `cairn changes --since 0` to list them.",
      });
    }
    const holds = (epoch: Epoch) => holdsSeq(epoch, seq);
    const epoch = holds(head) ? head : (await this.archive()).findLast(holds);
    if (epoch) return epoch;
    throw new CairnError(
      "not-found",
      `The files of change ${seq} are past archiveDays, and have been freed.`,
      {
        hint: `Use change ${await this.oldestSeq(head)} or a later one.`,
      },
    );
  }

  /** The id that a change has within one epoch. */
  async commitAt({ epoch, origin, ...last }: Epoch, seq: number): Promise<string> {
    if (seq === last.seq) return last.commit as string;
    if (!origin || seq > origin.copiedSeq)
      return (await this.cell.ledger.locate(this.id, seq))?.commit as string;
    const opened = this.open(epoch);
    opened.copiedCommits ??= listCommits(opened.repository.context, origin.copiedCommit).catch((error) => {
      opened.copiedCommits = undefined;
      throw error;
    });
    return (await opened.copiedCommits)[seq - origin.firstSeq] as string;
  }

  /** A blob of any epoch, the newest first. */
  async readBlob(oid: string): Promise<Buffer> {
    const { epochs } = await this.epochs();
    for (;;) {
      try {
        return await this.repository((epochs.pop() as Epoch).epoch).objects.read(oid);
      } catch (error) {
        if (epochs.length === 0) throw error;
      }
    }
  }

  /** A purge removes the old repositories at once, under whoever is reading them. Such a read starts again. */
  async retryAfterPurge<T>(read: () => T): Promise<Awaited<T>> {
    let lastPurge: number | undefined;
    for (;;) {
      try {
        return await read();
      } catch (error) {
        if (CairnError.from(error).code !== "failed") throw error;
        const purge = (await this.head()).maintenance?.purged?.epoch;
        if (purge === lastPurge) throw error;
        lastPurge = purge;
      }
    }
  }

  /** A draft of `head` for one writer. The last writer's is used again if it still fits, with the folders it has read. */
  async takeDraft(head: Head): Promise<Draft> {
    const last = this.lastDraft;
    this.lastDraft = undefined;
    const fits = last?.head.commit === head.commit && last.head.epoch === head.epoch;
    return fits ? last.draft : new Draft(await this.snapshot(head), head.seq);
  }

  /** Only for a draft whose changes have all been committed. */
  returnDraft(head: Head, draft: Draft): void {
    this.lastDraft = { head, draft };
  }

  /** Moves the head, once all that it names is on disk. Undefined when another replica got there first. */
  async advance(advance: Advance): Promise<Head | undefined> {
    crashPoint("accept:objects-durable");
    if (await waitForMaintenance(this.cell.ledger, this.id, advance)) return undefined;
    if (advance.to.commit) this.open(advance.from.epoch).visibility.markReadable(advance.to.commit);
    const head = await this.cell.ledger.advance(this.id, advance);
    if (!head) return undefined;
    crashPoint("accept:ledger-committed");
    if (head.commit && head.commit !== advance.from.commit)
      this.open(head.epoch).repacks.afterWrite(head.commit);
    if (advance.largeFiles?.length) this.cell.headMoves.emit(LARGE_FILES_NAMED, this.id, advance.largeFiles);
    this.announce();
    return head;
  }

  /** Tells this process that the head has moved. */
  announce(): void {
    this.cell.headMoves.emit(this.id);
    this.cell.headMoves.emit(ANY_PROJECT, this.id);
  }

  /** Removes the repositories that are neither live, archived nor claimed. None of those can ever come back. */
  async removeUnlistedRepositories(): Promise<void> {
    // In this order, a repository that moves from one of these to the next is seen in at least one.
    const folders = unlessMissing(() => readdirSync(this.dir)) ?? [];
    const head = await this.head();
    const listed = [head, ...(head.maintenance?.claims ?? []), ...(await this.archive())];
    const kept = new Set(listed.map(({ epoch }) => epoch));
    for (const folder of folders) {
      const epoch = Number(/^(\d+)\.git$/.exec(folder)?.[1]);
      if (Number.isNaN(epoch) || kept.has(epoch)) continue;
      await this.closeEpoch(epoch);
      this.opened.delete(epoch);
      await removeFolder(join(this.dir, folder));
      crashPoint("collect:repository-removed");
    }
  }

  /** Ends its Git processes. Work that still holds the project simply starts them again. */
  async close(): Promise<void> {
    for (const epoch of this.opened.keys()) await this.closeEpoch(epoch);
  }

  private async closeEpoch(epoch: number): Promise<void> {
    await this.opened.get(epoch)?.repacks.finish();
    await this.opened.get(epoch)?.repository.objects.stopReader();
  }

  private open(epoch: number): OpenEpoch {
    return getOrInsert(this.opened, epoch, () => {
      const { scratch, caches, log } = this.cell;
      const repository = new Repository(join(this.dir, `${epoch}.git`), scratch, caches.gitObjects);
      return {
        repository,
        visibility: new PackVisibility(repository),
        repacks: new RepackScheduler(repository, log),
      };
    });
  }
}

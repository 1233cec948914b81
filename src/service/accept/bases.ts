import type { Snapshot } from "../../git/snapshot.ts";
import type { AddedAndRemoved } from "../../merge/files/renames.ts";
import type { Difference, Version } from "../../model/version.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { Project } from "../project.ts";
import type { Draft } from "./draft.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

/** What one submission's writer saw: the project at earlier seqs, compared with the draft. */
export class Bases {
  private readonly project: Project;
  private readonly head: Head;
  private readonly draft: Draft;
  private readonly blobs: StagedBlobs;
  private readonly snapshots = new Map<number, Promise<Snapshot>>();
  private readonly turnovers = new Map<number, Promise<AddedAndRemoved>>();

  constructor(on: { project: Project; head: Head; draft: Draft }, blobs: StagedBlobs) {
    this.project = on.project;
    this.head = on.head;
    this.draft = on.draft;
    this.blobs = blobs;
  }

  async file(path: string, seq: number): Promise<Version | undefined> {
    if (this.draft.remembers(seq)) return this.draft.fileAt(path, seq);
    const snapshot = await this.snapshot(seq);
    const version = await snapshot.file(path);
    // The live repository may lack a blob of an earlier epoch, which a merge or a move needs.
    const isArchived = snapshot.objects !== this.project.repository(this.head.epoch).objects;
    if (version && isArchived && version.oid !== this.draft.file(path)?.oid) {
      this.blobs.write(await snapshot.objects.read(version.oid));
    }
    return version;
  }

  /** `unwritten` is what the draft holds beyond the head. */
  addedAndRemovedSince(seq: number, unwritten: () => Difference[]): Promise<AddedAndRemoved> {
    const turnover = this.turnovers.get(seq) ?? this.findTurnover(seq, unwritten());
    this.turnovers.set(seq, turnover);
    return turnover;
  }

  private async findTurnover(seq: number, unwritten: Difference[]): Promise<AddedAndRemoved> {
    const [base, head] = await Promise.all([this.snapshot(seq), this.snapshot(this.head.seq)]);
    const existed = new Map<string, boolean>();
    for (const { path, before } of [...(await head.changesSince(base)).files, ...unwritten]) {
      if (!existed.has(path)) existed.set(path, before !== undefined);
    }
    await this.draft.load(existed.keys());
    const added = new Map<string, Version>();
    const removed = new Map<string, Version>();
    for (const [path, wasThere] of existed) {
      const version = this.draft.file(path);
      if (version && !wasThere) added.set(path, version);
      const lost = !version && wasThere && (await this.file(path, seq));
      if (lost) removed.set(path, lost);
    }
    return { added, removed };
  }

  private snapshot(seq: number): Promise<Snapshot> {
    const snapshot = this.snapshots.get(seq) ?? this.project.snapshot(this.head, seq);
    this.snapshots.set(seq, snapshot);
    return snapshot;
  }
}

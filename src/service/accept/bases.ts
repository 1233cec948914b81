import type { AddedAndRemoved } from "../../merge/files/renames.ts";
import type { Difference, Version } from "../../model/version.ts";
import { firstSeqOf } from "../../storage/ledger/epoch.ts";
import type { ProjectView } from "../read/view.ts";
import type { Draft } from "./draft.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

/** What one submission's writer saw: the project at earlier seqs, compared with the draft. */
export class Bases {
  constructor(
    private readonly view: ProjectView,
    private readonly draft: Draft,
    private readonly blobs: StagedBlobs,
  ) {}

  async file(path: string, seq: number): Promise<Version | undefined> {
    if (this.draft.remembers(seq)) return this.draft.fileAt(path, seq);
    const base = this.view.at(seq);
    const version = await base.file(path);
    // The live repository may lack a blob of an archived epoch, which a merge or a move needs.
    if (version && seq < firstSeqOf(base.head) && version.oid !== this.draft.file(path)?.oid)
      this.blobs.write(await base.read(version.oid));
    return version;
  }

  /** The files added and removed since `seq`. `unwritten` is what the draft holds beyond the head. */
  async addedAndRemovedSince(seq: number, unwritten: Difference[]): Promise<AddedAndRemoved> {
    const existed = new Map<string, boolean>();
    for (const { path, before } of [...(await this.view.changesSince(this.view.at(seq))), ...unwritten]) {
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
}

import { eachInTurns, sortInTurns } from "../../collections/turns.ts";
import type { NewCommit } from "../../git/new-commits.ts";
import { rebaseEdits } from "../../merge/files/rebase-edits.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import { conflictError } from "../../model/change.ts";
import { fileAgainstFolder } from "../../model/clashes.ts";
import { contractError, type Usage } from "../../model/contract.ts";
import { CairnError } from "../../model/errors.ts";
import { byPath } from "../../model/paths.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Change } from "../../model/schemas/changes.ts";
import { type Difference, sameVersion } from "../../model/version.ts";
import type { ChangeRecord, Head } from "../../storage/ledger/ledger.ts";
import { ContentIntake } from "../content/intake.ts";
import type { Project } from "../project.ts";
import { deriveAttributes } from "./attributes.ts";
import { Bases } from "./bases.ts";
import { check } from "./check.ts";
import type { Draft } from "./draft.ts";
import { type BasedEdit, NAME_A_BASE, READ_AGAIN, StaleBase, toEdits } from "./edits.ts";
import { Replacements } from "./replacements.ts";
import { runOf } from "./run.ts";
import { StagedBlobs } from "./staged-blobs.ts";
import type { Submission } from "./submission.ts";
import { requireNoUndoSince, undoRecord } from "./undo-record.ts";

/** Submissions that will land together: one pack, one sync and one transaction, but a commit and a row each. */
export class Group {
  readonly project: Project;
  readonly head: Head;
  readonly draft: Draft;
  private readonly content: ContentIntake;
  private readonly blobs: StagedBlobs;
  private readonly commits: NewCommit[] = [];
  private readonly records: ChangeRecord[] = [];
  private readonly largeFiles: Pointer[][] = [];
  private usage: Usage;

  constructor(project: Project, head: Head, draft: Draft) {
    this.project = project;
    this.head = head;
    this.draft = draft;
    this.content = new ContentIntake(project, head.contract);
    this.blobs = new StagedBlobs(project.repository(head.epoch).objects);
    this.usage = head.usage;
  }

  /**
   * Lays a submission on the head and its accepted neighbours. Undefined when it changes nothing.
   * A refusal leaves the group as it was. The record gets its commit id from `land`.
   */
  async add(submission: Submission): Promise<ChangeRecord | undefined> {
    if (submission.refusal) throw submission.refusal;
    if (submission.undoes) await requireNoUndoSince(this, this.records, submission.changeSet.base ?? 0);
    const blobs = new StagedBlobs(this.blobs, submission.blobs, (pointer, length) =>
      this.content.readLarge(pointer, length),
    );
    const { differences, merged } = await this.rebase(submission, blobs);
    if (differences.length === 0) return undefined;
    try {
      return await this.accept(submission, differences, merged, blobs);
    } catch (error) {
      await this.draft.undo();
      throw error;
    }
  }

  /** The new head, or undefined when the compare-and-swap was lost. */
  async land(): Promise<Head | undefined> {
    if (this.commits.length === 0) return this.head;
    const ids = await this.project.repository(this.head.epoch).write(this.head.commit, this.commits);
    for (const [index, { change }] of this.records.entries()) change.commit = ids[index] as string;
    const to = { seq: this.draft.seq, commit: ids.at(-1), usage: this.usage };
    return this.project.advance({
      from: this.head,
      to,
      records: this.records,
      largeFiles: this.largeFiles.flat(),
    });
  }

  private async rebase(submission: Submission, blobs: StagedBlobs) {
    const { draft, content } = this;
    const { base, strict, files } = submission.changeSet;
    const mayReplay = !strict && this.head.contract.replay === "merge";
    for (const seq of files.map((file) => file.base ?? base)) {
      if (seq !== undefined && seq > this.head.seq) throw baseAhead(seq, this.head);
      if (seq !== undefined && seq < draft.seq && !mayReplay) throw new StaleBase();
    }
    const bases = new Bases(this, blobs);
    const replacements = new Replacements(content, blobs);
    const edits = await toEdits({ submission, draft, bases, blobs, content, replacements });
    const unwritten = () => this.commits.flatMap((commit) => commit.files);
    const upstream = {
      get: async (path: string) => draft.file(path),
      addedAndRemovedSince: async ({ seq }: BasedEdit) =>
        bases.addedAndRemovedSince(seq ?? this.head.seq, unwritten),
    };
    const withOriginal = new Set(
      files.flatMap(({ path, original }) => (original === undefined ? [] : [path])),
    );
    for (const edit of edits) edit.isBlind = edit.seq === undefined && !withOriginal.has(edit.path);
    const rebased = await rebaseEdits(edits, upstream, blobs);
    await replacements.settle(rebased, draft);
    const hasBase = edits.some(({ base, seq }) => base !== undefined || seq !== undefined);
    if (rebased.conflicts.length > 0)
      throw conflictError(rebased.conflicts, hasBase ? READ_AGAIN : NAME_A_BASE);
    if (rebased.merged.length > 0 && !mayReplay) throw new StaleBase();
    for (const path of rebased.merged) {
      // A merge gives real bytes, which may belong in the store.
      const version = rebased.files.get(path);
      if (version)
        rebased.files.set(path, {
          ...version,
          oid: blobs.write(await content.toBlob(path, await blobs.read(version.oid))),
        });
    }
    const differences: Difference[] = [];
    await eachInTurns(rebased.files, ([path, after]) => {
      const before = draft.file(path);
      if (!sameVersion(before, after)) differences.push({ path, before, after });
    });
    return { differences: await sortInTurns(differences, byPath), merged: rebased.merged };
  }

  private async accept(
    submission: Submission,
    differences: Difference[],
    merged: string[],
    blobs: StagedBlobs,
  ): Promise<ChangeRecord> {
    const { draft, content, usage } = this;
    const { grant, changeSet } = submission;
    const { message } = changeSet;
    const taken = new Set<string>();
    await eachInTurns(differences, ({ path, after }) => after && draft.isFolder(path) && taken.add(path));
    const clashes = await draft.apply(differences);
    const mine = new Set(clashes.length > 0 ? differences.map(({ path }) => path) : []);
    const conflicts = clashes
      .filter(({ kind, other }) => kind === "file-and-folder" && (taken.has(other) || !mine.has(other)))
      .map(({ path, other }) => ({
        path,
        reason: `One side has a file at ${JSON.stringify(other)}, the other a folder.`,
        clashes: [fileAgainstFolder(other, other === path || taken.has(other) ? "mine" : "theirs")],
      }));
    if (conflicts.length > 0) throw conflictError(conflicts, READ_AGAIN);

    const approval = await check({
      grant,
      message,
      differences,
      draft,
      clashes,
      blobs,
      content,
      contract: this.head.contract,
      plugin: this.project.cell.plugins[this.head.kind],
      usage,
    });
    const files = await this.withAttributes(differences, blobs);
    await draft.keep();
    const time = new Date();
    this.commits.push({
      author: grant.actor.name,
      time,
      message,
      files,
      blobs: await this.adopt(files, blobs),
    });
    this.largeFiles.push(approval.largeFiles);
    this.usage = approval.usage;
    const run = runOf(grant, changeSet.run);
    const change: Change = {
      seq: draft.seq,
      commit: "",
      actor: grant.actor,
      run,
      time: time.toISOString(),
      message,
      paths: approval.paths,
      ...undoRecord(message, submission.undoes),
    };
    const record = { change, merged, submission: submission.id };
    this.records.push(record);
    return record;
  }

  private async withAttributes(differences: Difference[], blobs: StagedBlobs): Promise<Difference[]> {
    const derived = await deriveAttributes(differences, this.draft, blobs);
    if (!derived) return differences;
    const [clash] = await this.draft.apply([derived]);
    if (clash)
      throw contractError([
        { path: clash.other, rule: "reserved", detail: `it is in the way of ${ATTRIBUTES}` },
      ]);
    return [...differences.filter(({ path }) => path !== ATTRIBUTES), derived];
  }

  /** The new blobs that a commit needs, which later members of the group may read from now on. */
  private async adopt(files: Difference[], blobs: StagedBlobs): Promise<Map<string, Buffer>> {
    const needed = new Map<string, Buffer>();
    await eachInTurns(files, ({ after }) => {
      const bytes = after && blobs.held.get(after.oid);
      if (!bytes) return;
      needed.set(after.oid, bytes);
      this.blobs.held.set(after.oid, bytes);
    });
    return needed;
  }
}

function baseAhead(seq: number, head: Head): CairnError {
  return new CairnError("invalid", `The base ${seq} is past the newest change, ${head.seq}.`, {
    hint: READ_AGAIN,
  });
}

// The second half of acceptance: evaluated changes become commits and rows of the ledger.
import { eachInTurns } from "../../collections/turns.ts";
import type { NewCommit } from "../../git/new-commits.ts";
import type { Usage } from "../../model/contract.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { ChangeRecord, Head } from "../../storage/ledger/ledger.ts";
import { requireNoRemoval } from "../compaction/writer-pause.ts";
import { findChange } from "../history/feed.ts";
import type { ProjectView } from "../read/view.ts";
import { changeRow } from "./change-row.ts";
import type { Draft } from "./draft.ts";
import { StaleBase } from "./edits.ts";
import { type Evaluation, evaluate, type PendingHead } from "./evaluate.ts";
import { StagedBlobs } from "./staged-blobs.ts";
import type { Submission } from "./submission.ts";

/** Submissions that land together: one pack, one disk sync and one transaction, but a commit and a row each. */
export class Group implements PendingHead {
  readonly blobs: StagedBlobs;
  readonly pending: (Evaluation & NewCommit & { record: ChangeRecord })[] = [];
  usage: Usage;

  constructor(
    readonly view: ProjectView,
    readonly draft: Draft,
  ) {
    this.blobs = new StagedBlobs(view.project.repository(view.head.epoch).objects);
    this.usage = view.head.usage;
  }

  /**
   * Evaluates a submission after the members before it. Undefined when it changes nothing.
   * A refusal leaves the group as it was. The record gets its commit id from `commit`.
   */
  async add(submission: Submission): Promise<ChangeRecord | undefined> {
    const { grant, id, undoes, changeSet, refusal, acceptance } = submission;
    if (undoes && !refusal) await this.requireNoUndoSince(changeSet.base ?? 0);
    const evaluation = await evaluate(submission, this);
    if (!evaluation) return undefined;
    requireNoRemoval(this.view.head, evaluation.largeFiles);
    // Later members may read what this one made.
    await evaluation.content.store(evaluation.largeFiles);
    await eachInTurns(evaluation.blobs, (blob) => this.blobs.held.set(...blob));
    await this.draft.apply(evaluation.files, { isChecked: true });
    await this.draft.keep();
    this.usage = evaluation.usage;

    const { message, run } = changeSet;
    const { paths, merged } = evaluation;
    const facts = { seq: this.draft.seq, commit: "", run, message, paths, undoes };
    const change = changeRow({ ...grant, actor: acceptance?.author ?? grant.actor }, facts);
    if (acceptance) Object.assign(change, { proposal: acceptance.proposal, acceptedBy: grant.actor });
    const record = { change, merged, submission: id };
    const commit = { author: change.actor.name, time: new Date(change.time), message };
    this.pending.push({ ...evaluation, ...commit, record });
    return record;
  }

  /** The new head, or undefined when the compare-and-swap was lost. */
  async commit(): Promise<Head | undefined> {
    const { project, head } = this.view;
    if (this.pending.length === 0) return head;
    const ids = await project.repository(head.epoch).write(head.commit, this.pending);
    const records = this.pending.map(({ record }) => record);
    for (const [index, { change }] of records.entries()) change.commit = ids[index] as string;
    const to = { seq: this.draft.seq, commit: ids.at(-1), usage: this.usage };
    const largeFiles = this.pending.flatMap((member) => member.largeFiles);
    return project.advance({ from: head, to, records, largeFiles });
  }

  /** An undo was planned from what had been undone at its base, so any later undo spoils the plan. */
  private async requireNoUndoSince(base: number): Promise<void> {
    const isUndo = ({ undoes = [] }: Change) => undoes.length > 0;
    if (this.pending.some(({ record }) => isUndo(record.change))) throw new StaleBase();
    if (await findChange(this.view, base, isUndo)) throw new StaleBase();
  }
}

import type { Update } from "../../../api/update.ts";
import { contractError } from "../../../model/contract.ts";
import { CairnError, type Conflict, hasCode } from "../../../model/errors.ts";
import { foldersAbove, pathViolation, withinAny } from "../../../model/paths.ts";
import { needsReview, proposedError } from "../../../model/proposals.ts";
import { noSuchPath, statInside } from "../../folder/disk.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { Skipped } from "../../folder/skip-rules.ts";
import { backOff } from "../../sdk/http/retry.ts";
import { listConflicts, touchingConflicts, unresolved } from "../conflicts/list.ts";
import { showConflicts } from "../conflicts/side-files.ts";
import { fetchDerivedFiles } from "../derived/derived-files.ts";
import { fetchTexts } from "../derived/parsed-text.ts";
import { findAccidents } from "../edits/accidents.ts";
import { scanToSave } from "../edits/left-out-moves.ts";
import type { Scan } from "../edits/scan.ts";
import type { Batch } from "../proposals/batches.ts";
import type { Workspace } from "../state/workspace.ts";
import type { AppliedUpdate } from "./apply-update.ts";
import { followRename } from "./follow-rename.ts";
import { ChangedDuringUpload, send } from "./send.ts";
import type { Landed } from "./submission.ts";
import { finishDownloads, incomingIn, proposalsAfter, type Synced, summarize, updateToHead } from "./sync.ts";

export interface SubmitOptions {
  message: string;
  /** Files or folders, from the project root; by default everything. Naming an ignored one saves it. */
  paths?: string[];
  /** Files to leave out. */
  except?: string[];
  /** Has the server refuse a stale base, so that every merge happens here first. */
  strict?: boolean;
  /** Saves the other files when some are in conflict. */
  skipConflicts?: boolean;
  /** Saves the work as a proposal, which waits for a person. Without this, work that has to wait rejects with `proposed`. */
  propose?: boolean;
  /** Nobody reads this reply, so the next one lists `repaired` and `discarded` again, and a proposal is no error. */
  unattended?: boolean;
}

export interface Submitted extends Omit<Synced, "pending"> {
  commit: string | null;
  paths: string[];
  skipped: Skipped[];
  /** Among the files that were left out. */
  conflicts: Conflict[];
  attempts: number;
  /** The id of the proposal that holds the work, or a part of it. `paths` has only what has landed. */
  proposal?: string;
}

const MAX_ATTEMPTS = 60;
const MAX_UPLOAD_TRIES = 3;

/** `resumed` is an earlier command's submission, which this command has sent again and found accepted. */
export function submit(workspace: Workspace, options: SubmitOptions, resumed?: Landed): Promise<Submitted> {
  return new Submit(workspace, options, resumed).run();
}

/** One submit. It takes several requests if the head moves meanwhile, or if it also revises proposals. */
class Submit {
  private readonly scopes: string[];
  private readonly except: Set<string>;
  private readonly isChosen: (path: string) => boolean;
  private readonly rounds: AppliedUpdate[];
  private readonly sent = new Set<string>();
  /** The batches whose proposals have been withdrawn. */
  private readonly withdrawn: Batch[] = [];
  /** The files that an open proposal holds as they are. */
  private waiting = new Set<string>();
  private isUnderReview = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly options: SubmitOptions,
    private readonly resumed?: Landed,
  ) {
    this.scopes = options.paths?.length ? options.paths : [""];
    this.except = new Set(options.except);
    const isWithin = withinAny(this.scopes);
    // If a folder has replaced a file, saving a path inside the folder must also save that file's deletion.
    const above = new Set(
      this.scopes.flatMap(foldersAbove).filter((path) => statInside(workspace.root, path)?.isDirectory()),
    );
    this.isChosen = (path) => (isWithin(path) || above.has(path)) && !this.except.has(path);
    this.rounds = resumed ? [resumed] : [];
  }

  async run(): Promise<Submitted> {
    try {
      for (let attempts = 1; ; attempts++) {
        const found = await scanToSave(this.workspace, this.scopes);
        const [batch = { edits: [] }, ...later] = await this.plan(found);
        if (this.isBlocked()) throw await this.conflictError(found);
        if (attempts === 1 && !this.resumed) requireSavable(this.workspace, this.scopes, found);
        const isDone = await this.exchange(batch).catch((error) => this.prepareRetry(error, batch, attempts));
        if (isDone && later.length === 0) return await this.result(found, attempts);
      }
    } catch (error) {
      // If this fails too, the refusal is still what the writer has to hear of.
      if (this.withdrawn.length > 0 && hasCode(error, "conflict", "contract", "forbidden"))
        await (await import("../proposals/keep.ts"))
          .keepAgain(this.workspace, this.withdrawn)
          .catch(() => {});
      throw error;
    }
  }

  /** What is still to be sent. Without proposals, all the chosen edits are one batch. */
  private async plan(found: Scan): Promise<Batch[]> {
    const { workspace, options, isChosen } = this;
    const isInConflict = options.skipConflicts
      ? touchingConflicts(workspace)
      : (path: string) => workspace.paths.stateOf(path) === "conflicted";
    const isSendable = (path: string) => !this.except.has(path) && !isInConflict(path);
    const propose = options.propose || this.isUnderReview;
    this.waiting.clear();
    if (!workspace.state.proposals)
      return [{ edits: found.edits.filter(({ path }) => isChosen(path) && isSendable(path)), propose }];
    const { planBatches } = await import("../proposals/batches.ts");
    const { batches, waiting } = await planBatches(workspace, found, {
      ...options,
      isChosen,
      isSendable,
      propose,
    });
    this.waiting = waiting;
    return batches.filter(({ edits }) => !edits.some(({ path }) => this.sent.has(path)));
  }

  /** Sends a batch, or else only syncs. False if that has closed a proposal, whose edits may now be sent. */
  private async exchange(batch: Batch): Promise<boolean> {
    const { workspace } = this;
    const { edits, withdraws = [] } = batch;
    const known = proposalsOf(workspace);
    if (withdraws.length > 0) {
      await (await import("../proposals/batches.ts")).withdraw(workspace, withdraws);
      this.withdrawn.push(batch);
    }
    const round = await (edits.length > 0 ? send(workspace, batch, this.options) : updateToHead(workspace));
    this.rounds.push(round);
    await writeSideFiles(workspace, round.update);
    for (const { path } of edits) this.sent.add(path);
    return edits.length > 0 || proposalsOf(workspace) === known;
  }

  /** Throws the error on, unless another attempt may succeed. */
  private async prepareRetry(error: unknown, { edits }: Batch, attempts: number): Promise<undefined> {
    const { workspace } = this;
    if (needsReview(error) && !this.isUnderReview) {
      this.isUnderReview = true;
      return;
    }
    if (error instanceof ChangedDuringUpload && attempts < MAX_UPLOAD_TRIES) return;
    if (!hasCode(error, "conflict", "stale-base") || attempts >= MAX_ATTEMPTS) throw error;
    if (attempts > 1) await backOff(attempts - 1);
    const before = progress(workspace);
    this.rounds.push(await updateToHead(workspace));
    if (progress(workspace) === before && !this.isBlocked()) throw explainIfOpen(workspace, edits, error);
  }

  private readonly isToSave = ({ path }: { path: string }) => this.isChosen(path) && !this.waiting.has(path);

  private isBlocked(): boolean {
    return !this.options.skipConflicts && this.workspace.paths.conflicts.some(this.isToSave);
  }

  private async conflictError({ edits }: Scan): Promise<CairnError> {
    const { workspace } = this;
    const touchesConflict = touchingConflicts(workspace);
    const unconflicted = edits.filter((edit) => this.isToSave(edit) && !touchesConflict(edit.path));
    await showConflicts(workspace);
    const conflicts = listConflicts(workspace).filter(this.isToSave);
    // The hint tells the writer to name these files, and naming one would also save its conflict markers.
    const refused = new Set(
      (await findAccidents(workspace, unconflicted, this.scopes)).map(({ path }) => path),
    );
    const heldBack = unconflicted.map(({ path }) => path).filter((path) => !refused.has(path));
    return unresolved(conflicts, {
      incoming: incomingIn(this.rounds),
      heldBack,
      ...proposalsAfter(workspace, this.rounds),
    });
  }

  private async result({ skipped, sameLarge }: Scan, attempts: number): Promise<Submitted> {
    const { workspace, options, rounds, isChosen } = this;
    const updates = rounds.map(({ update }) => update);
    const { seq, commit, paths } = updates.findLast(({ receipt }) => receipt)?.receipt ?? {
      ...workspace.state.head,
      paths: [],
    };
    const proposed = updates.findLast(({ proposed }) => proposed)?.proposed;
    if (proposed && !options.propose && !options.unattended)
      throw proposedError(proposed, { saved: { seq, commit, paths }, incoming: incomingIn(rounds) });
    // Proposing the same work again names the proposal that holds it.
    const holder = workspace.state.proposals?.findLast(({ files }) =>
      files.some(({ path }) => isChosen(path) && this.waiting.has(path)),
    );
    return {
      seq,
      commit,
      paths,
      proposal: proposed?.id ?? (options.propose ? holder?.id : undefined),
      ...(await summarize(workspace, rounds)),
      skipped: [...skipped, ...(this.sent.size > 0 ? [] : sameLarge.filter(isChosen).map(mendHint))],
      conflicts: listConflicts(workspace),
      attempts,
      ...(options.unattended ? workspace.repairs.list() : workspace.repairs.take()),
    };
  }
}

/** A merge that has to happen here cannot reach a file that Office has open. */
function explainIfOpen({ paths, isOpenInOffice }: Workspace, edits: LocalEdit[], error: unknown): unknown {
  const open = edits.find(({ path }) => paths.stateOf(path) === "behind" && isOpenInOffice(path));
  if (!open) return error;
  const detail = `${JSON.stringify(open.path)} is open in a program, so others' edits cannot be merged into it.`;
  return new CairnError(CairnError.from(error).code, detail, {
    hint: "Close it, then submit again.",
    cause: error,
  });
}

/** Updates `_conflicts/`, `_parsed/` and downloaded folders. The change has landed even if this fails, and the next sync makes up for it. */
async function writeSideFiles(workspace: Workspace, update: Update): Promise<void> {
  const parsed = update.documents?.flatMap(({ path, isParsed }) => (isParsed ? [path] : [])) ?? [];
  await followRename(workspace, update).catch(() => {});
  await showConflicts(workspace).catch(() => {});
  await fetchTexts(workspace, update.parserVersion, parsed).catch(() => {});
  await fetchDerivedFiles(workspace, update, { recheck: false }).catch(() => {});
  await finishDownloads(workspace).catch(() => {});
  workspace.repairs.save();
}

/** The checkout cannot tell whether the server's copy is damaged, but that is a likely reason to put the same bytes here. */
function mendHint(path: string): Skipped {
  const reason = "the project has these bytes; if its copy is damaged, run `cairn mend` with this file";
  return { path, reason };
}

/** Another attempt can succeed only after this has changed. */
function progress(workspace: Workspace): string {
  const { state, paths } = workspace;
  return `${state.head.commit} ${paths.bases.size} ${paths.conflicts.length} ${proposalsOf(workspace)}`;
}

function proposalsOf({ state }: Workspace): string {
  return (state.proposals ?? []).map(({ id, revision, status }) => `${id} ${revision} ${status}`).join();
}

/** Fails if a path that the writer named cannot be saved, or does not exist. */
function requireSavable(workspace: Workspace, scopes: string[], { skipped, refused, edits }: Scan): void {
  const named = new Set(scopes.filter((path) => path !== ""));
  if (named.size === 0) return;
  const violations = [
    ...refused.filter(({ path }) => named.has(path)),
    ...[...named].flatMap((path) => pathViolation(path) ?? []),
  ];
  if (violations.length > 0) throw contractError(violations);
  const left = skipped.find(
    ({ path }) => named.has(path) && !statInside(workspace.root, path)?.isDirectory(),
  );
  if (left) {
    throw new CairnError("failed", `${JSON.stringify(left.path)} cannot be saved: ${left.reason}.`, {
      hint: "Fix that, then submit again.",
    });
  }
  const edited = new Set([...edits, ...skipped].flatMap(({ path }) => [path, ...foldersAbove(path)]));
  const typo = [...named].find((path) => !edited.has(path) && !statInside(workspace.root, path));
  if (typo !== undefined) throw noSuchPath(typo);
}

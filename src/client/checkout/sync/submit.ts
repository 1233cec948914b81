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
import type { Batch, Choice } from "../proposals/batches.ts";
import type { Workspace } from "../state/workspace.ts";
import type { AppliedUpdate } from "./apply-update.ts";
import { followRename } from "./follow-rename.ts";
import { ChangedDuringUpload, send } from "./send.ts";
import type { Landed } from "./submission.ts";
import { finishDownloads, incomingIn, type Synced, summarize, updateToHead } from "./sync.ts";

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
export async function submit(
  workspace: Workspace,
  options: SubmitOptions,
  resumed?: Landed,
): Promise<Submitted> {
  const withdrawn: Batch[] = [];
  try {
    return await sendAll(workspace, options, withdrawn, resumed);
  } catch (error) {
    const wasRefused = withdrawn.length > 0 && hasCode(error, "conflict", "contract", "forbidden");
    // The refusal is what the writer has to hear of.
    if (wasRefused)
      await (await import("../proposals/keep.ts")).keepAgain(workspace, withdrawn).catch(() => {});
    throw error;
  }
}

/** Adds to `withdrawn` each batch whose proposals it has withdrawn. */
async function sendAll(
  workspace: Workspace,
  options: SubmitOptions,
  withdrawn: Batch[],
  resumed?: Landed,
): Promise<Submitted> {
  const scopes = options.paths?.length ? options.paths : [""];
  const isWithin = withinAny(scopes);
  // If a folder has replaced a file, saving a path inside the folder must also save that file's deletion.
  const above = new Set(
    scopes.flatMap(foldersAbove).filter((path) => statInside(workspace.root, path)?.isDirectory()),
  );
  const except = new Set(options.except);
  const isChosen = (path: string) => (isWithin(path) || above.has(path)) && !except.has(path);
  let [propose, waiting] = [options.propose, new Set<string>()];
  const isInTheWay = ({ path }: { path: string }) => isChosen(path) && !waiting.has(path);
  const isBlocked = () => !options.skipConflicts && workspace.paths.conflicts.some(isInTheWay);
  const sent = new Set<string>();
  const rounds: AppliedUpdate[] = resumed ? [resumed] : [];
  for (let attempts = 1; ; attempts++) {
    const found = await scanToSave(workspace, scopes);
    const touchesConflict = touchingConflicts(workspace);
    const isSendable = (path: string) =>
      !except.has(path) &&
      !(options.skipConflicts ? touchesConflict(path) : workspace.paths.stateOf(path) === "conflicted");
    const plan = await planFor(workspace, found, { ...options, isChosen, isSendable, propose });
    waiting = plan.waiting;
    if (isBlocked()) {
      const unconflicted = found.edits.filter((edit) => isInTheWay(edit) && !touchesConflict(edit.path));
      await showConflicts(workspace);
      const conflicts = listConflicts(workspace).filter(isInTheWay);
      // The hint tells the writer to name these files, and naming one would also save its conflict markers.
      const refused = new Set((await findAccidents(workspace, unconflicted, scopes)).map(({ path }) => path));
      const heldBack = unconflicted.map(({ path }) => path).filter((path) => !refused.has(path));
      throw unresolved(conflicts, { incoming: incomingIn(rounds), heldBack });
    }
    const [batch = { edits: [] }, ...later] = plan.batches.filter(
      ({ edits }) => !edits.some(({ path }) => sent.has(path)),
    );
    const { edits } = batch;
    if (attempts === 1 && !resumed) requireSavable(workspace, scopes, found);
    try {
      const known = proposalsOf(workspace);
      if (batch.withdraws?.length) {
        await (await import("../proposals/batches.ts")).withdraw(workspace, batch.withdraws);
        withdrawn.push(batch);
      }
      const landed = edits.length > 0 ? await send(workspace, batch, options) : undefined;
      const last = landed ?? (await updateToHead(workspace));
      rounds.push(last);
      await writeSideFiles(workspace, last.update);
      for (const { path } of edits) sent.add(path);
      // A proposal may just have turned out to be closed, which frees its edits.
      if (later.length > 0 || (!landed && proposalsOf(workspace) !== known)) continue;
      const { seq, commit, paths } = rounds.findLast(({ update }) => update.receipt)?.update.receipt ?? {
        ...last.update.head,
        paths: [],
      };
      const proposed = rounds.findLast(({ update }) => update.proposed)?.update.proposed;
      if (proposed && !options.propose && !options.unattended)
        throw proposedError(proposed, { saved: { seq, commit, paths }, incoming: incomingIn(rounds) });
      const unchanged =
        options.propose &&
        workspace.state.proposals?.findLast(({ files }) =>
          files.some(({ path }) => isChosen(path) && waiting.has(path)),
        );
      return {
        seq,
        commit,
        paths,
        proposal: (proposed || unchanged || undefined)?.id,
        ...(await summarize(workspace, rounds)),
        skipped: [...found.skipped, ...(landed ? [] : found.sameLarge.filter(isChosen).map(mendHint))],
        conflicts: listConflicts(workspace),
        attempts,
        ...(options.unattended ? workspace.repairs.list() : workspace.repairs.take()),
      };
    } catch (error) {
      if (needsReview(error) && !propose) {
        propose = true;
        continue;
      }
      if (error instanceof ChangedDuringUpload && attempts < MAX_UPLOAD_TRIES) continue;
      if (!hasCode(error, "conflict", "stale-base") || attempts === MAX_ATTEMPTS) throw error;
      if (attempts > 1) await backOff(attempts - 1);
      const before = progress(workspace);
      rounds.push(await updateToHead(workspace));
      if (progress(workspace) === before && !isBlocked()) throw explainIfOpen(workspace, edits, error);
    }
  }
}

/** Without proposals, all the chosen edits are one batch. */
async function planFor(
  workspace: Workspace,
  found: Scan,
  choice: Choice,
): Promise<{ batches: Batch[]; waiting: Set<string> }> {
  if (workspace.state.proposals)
    return (await import("../proposals/batches.ts")).planBatches(workspace, found, choice);
  const edits = found.edits.filter(({ path }) => choice.isChosen(path) && choice.isSendable(path));
  return { batches: [{ edits, propose: choice.propose }], waiting: new Set() };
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
      hint: "Mend that, then submit again.",
    });
  }
  const edited = new Set([...edits, ...skipped].flatMap(({ path }) => [path, ...foldersAbove(path)]));
  const typo = [...named].find((path) => !edited.has(path) && !statInside(workspace.root, path));
  if (typo !== undefined) throw noSuchPath(typo);
}

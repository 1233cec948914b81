import type { Update } from "../../../api/update.ts";
import { contractError } from "../../../model/contract.ts";
import { CairnError, type Conflict, hasCode } from "../../../model/errors.ts";
import { foldersAbove, pathViolation, withinAny } from "../../../model/paths.ts";
import type { FileChange } from "../../../model/schemas/changes.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { noSuchPath, statInside } from "../../folder/disk.ts";
import { type LocalEdit, toFileChanges } from "../../folder/local-edit.ts";
import type { Skipped } from "../../folder/skip-rules.ts";
import { backOff } from "../../sdk/http/retry.ts";
import { listConflicts, touchingConflicts, unresolved } from "../conflicts/list.ts";
import { showConflicts } from "../conflicts/side-files.ts";
import { fetchDerivedFiles } from "../derived/derived-files.ts";
import { fetchTexts } from "../derived/parsed-text.ts";
import { findAccidents, refuseAccidents } from "../edits/accidents.ts";
import { scanToSave } from "../edits/left-out-moves.ts";
import type { Scan } from "../edits/scan.ts";
import { claimRun } from "../state/runs.ts";
import type { Workspace } from "../state/workspace.ts";
import type { AppliedUpdate } from "./apply-update.ts";
import { type Landed, sendSubmission } from "./submission.ts";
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
  /** Nobody reads this reply, so the next one lists `repaired` and `discarded` again. */
  unattended?: boolean;
}

export interface Submitted extends Omit<Synced, "pending"> {
  commit: string | null;
  paths: string[];
  skipped: Skipped[];
  /** Among the files that were left out. */
  conflicts: Conflict[];
  attempts: number;
}

const MAX_ATTEMPTS = 60;
const MAX_UPLOAD_TRIES = 3;

/** `resumed` is an earlier command's submission, which this command has sent again and found accepted. */
export async function submit(
  workspace: Workspace,
  options: SubmitOptions,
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
  const isBlocked = () =>
    !options.skipConflicts && workspace.paths.conflicts.some(({ path }) => isChosen(path));
  const rounds: AppliedUpdate[] = resumed ? [resumed] : [];
  for (let attempts = 1; ; attempts++) {
    const found = await scanToSave(workspace, scopes);
    const touchesConflict = touchingConflicts(workspace);
    const chosen = found.edits.filter(({ path }) => isChosen(path));
    const unconflicted = chosen.filter(({ path }) => !touchesConflict(path));
    if (isBlocked()) {
      await showConflicts(workspace);
      const conflicts = listConflicts(workspace).filter(({ path }) => isChosen(path));
      // The hint tells the writer to name these files, and naming one would also save its conflict markers.
      const refused = new Set((await findAccidents(workspace, unconflicted, scopes)).map(({ path }) => path));
      const heldBack = unconflicted.map(({ path }) => path).filter((path) => !refused.has(path));
      throw unresolved(conflicts, { incoming: incomingIn(rounds), heldBack });
    }
    const edits = options.skipConflicts ? unconflicted : chosen;
    if (attempts === 1 && !resumed) requireSavable(workspace, scopes, found);
    try {
      const landed = edits.length > 0 ? await send(workspace, edits, options) : undefined;
      const last = landed ?? (await updateToHead(workspace));
      rounds.push(last);
      await writeSideFiles(workspace, last.update);
      const { seq, commit, paths } = (landed ?? resumed)?.receipt ?? { ...last.update.head, paths: [] };
      return {
        seq,
        commit,
        paths,
        ...(await summarize(workspace, rounds)),
        skipped: [...found.skipped, ...(landed ? [] : found.sameLarge.filter(isChosen).map(mendHint))],
        conflicts: listConflicts(workspace),
        attempts,
        ...(options.unattended ? workspace.repairs.list() : workspace.repairs.take()),
      };
    } catch (error) {
      if (error instanceof ChangedDuringUpload && attempts < MAX_UPLOAD_TRIES) continue;
      if (!hasCode(error, "conflict", "stale-base") || attempts === MAX_ATTEMPTS) throw error;
      if (attempts > 1) await backOff(attempts - 1);
      const before = progress(workspace);
      rounds.push(await updateToHead(workspace));
      if (progress(workspace) === before && !isBlocked()) throw explainIfOpen(workspace, edits, error);
    }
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
function progress({ state, paths }: Workspace): string {
  return `${state.head.commit} ${paths.bases.size} ${paths.conflicts.length}`;
}

/** A large file changed between being hashed and being uploaded. */
class ChangedDuringUpload extends CairnError {}

async function send(
  workspace: Workspace,
  edits: LocalEdit[],
  { message, strict, paths = [] }: SubmitOptions,
): Promise<Landed> {
  const { root, state, blobs } = workspace;
  await refuseAccidents(workspace, edits, paths);
  const { files, uploads } = toFileChanges(root, edits, state.contract);
  await workspace.largeFiles.upload(uploads).catch((cause) => {
    if (!hasCode(cause, "invalid", "ENOENT")) throw cause;
    throw new ChangedDuringUpload("unavailable", "A large file keeps changing while it is uploaded.", {
      hint: "Submit again once it is written.",
      cause,
    });
  });
  crashPoint("submit:uploaded");
  // The server may never have held a path's own base, so that is sent too.
  const withOriginal = async (edited: FileChange): Promise<FileChange> => {
    const file = workspace.paths.isUnrelated(edited.path) ? { ...edited, ifUnchanged: true } : edited;
    const base = workspace.paths.bases.get(file.path);
    if (base === undefined) return file;
    return {
      ...file,
      original: base && { mode: base.mode, base64: (await blobs.read(base.oid)).toString("base64") },
    };
  };
  const changeSet = {
    message,
    strict,
    base: state.head.seq,
    run: await claimRun(workspace),
    files: await Promise.all(files.map(withOriginal)),
  };
  return sendSubmission(workspace, changeSet, edits);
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

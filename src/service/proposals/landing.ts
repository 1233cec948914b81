// How a proposal would land on a head. It is for showing: an acceptance goes through the usual pipeline.
import { mapInTurns } from "../../collections/turns.ts";
import { wholeFileClash } from "../../merge/files/whole-file.ts";
import type { Grant } from "../../model/access.ts";
import { CairnError, type Conflict } from "../../model/errors.ts";
import { byPath } from "../../model/paths.ts";
import { type Difference, FILE, sameVersion } from "../../model/version.ts";
import { Draft } from "../accept/draft.ts";
import { rebase } from "../accept/rebase.ts";
import { StagedBlobs } from "../accept/staged-blobs.ts";
import { prepare } from "../accept/submission.ts";
import { ContentIntake } from "../content/intake.ts";
import type { ProjectView } from "../read/view.ts";
import { type Content, toFileChanges } from "./content.ts";
import type { StoredProposal } from "./store.ts";

export interface Landing {
  /** From the head for the files that can land, and from their own base for the others. */
  differences: Difference[];
  conflicts: Conflict[];
  blobs: StagedBlobs;
  /** Holds the large files that merges have made. */
  intake: ContentIntake;
}

export async function landingOf(
  view: ProjectView,
  proposal: StoredProposal,
  content: Content,
): Promise<Landing> {
  const landing = asWritten(view, content);
  const { blobs, intake } = landing;
  const conflicts = await unmergeable(view, content);
  const base = await usableBase(view, proposal);
  for (;;) {
    const blocked = new Set(conflicts.map(({ path }) => path));
    const files = toFileChanges(
      { ...content, files: content.files.filter(({ path }) => !blocked.has(path)) },
      base,
    );
    const raw = { grant: view.grant as Grant, changeSet: { message: proposal.message, files } };
    const submission = await prepare(view.project, raw, view.head.contract);
    try {
      if (submission.refusal) throw submission.refusal;
      for (const blob of submission.blobs) blobs.held.set(...blob);
      for (const staged of submission.staged) intake.staged.set(...staged);
      const draft = new Draft(await view.snapshot(), view.seq);
      const { differences } = await rebase(view, { submission, draft, blobs, content: intake }, () => []);
      const stuck = landing.differences.filter(({ path }) => blocked.has(path));
      return { ...landing, conflicts, differences: [...differences, ...stuck].sort(byPath) };
    } catch (error) {
      const found = obstaclesIn(error).filter(({ path }) => files.some((file) => file.path === path));
      // Whatever cannot be put down to one file stands in the way of them all.
      if (found.length === 0 && !(error instanceof CairnError && error.status < 500)) throw error;
      const reason = (error as Error).message;
      conflicts.push(
        ...(found.length > 0 ? found : files.map(({ path }) => ({ path, reason, clashes: [] }))),
      );
    }
  }
}

/** The files as their author wrote them, whatever the head holds. */
export function asWritten(view: ProjectView, { files, blobs: held }: Content): Landing {
  const intake = new ContentIntake(view.project, view.head.contract);
  const differences = files.map(({ path, before, after, append }) =>
    append ? { path, after: { mode: FILE, oid: append } } : { path, before, after },
  );
  return { differences, conflicts: [], blobs: new StagedBlobs(view, held, intake), intake };
}

/** The proposal's base, where it can still show which files have been moved since. */
export async function usableBase(view: ProjectView, { base }: StoredProposal): Promise<number | undefined> {
  const isReadable = base <= view.seq && base >= (await view.oldestSeq());
  return isReadable && view.head.contract.replay === "merge" ? base : undefined;
}

/** The files that have changed since they were proposed, and may not be merged. */
export async function unmergeable(view: ProjectView, content: Content): Promise<Conflict[]> {
  const { blobs } = asWritten(view, content);
  const neverMerges = view.head.contract.replay === "never";
  const exact = content.files.filter(({ isExact, append }) => isExact || (neverMerges && !append));
  const found = await mapInTurns(exact, async ({ path, before: base, after: mine }) => {
    const theirs = await view.file(path);
    if (sameVersion(base, theirs)) return [];
    const reason = base
      ? "It has changed since it was proposed, and may not be merged."
      : "It already exists.";
    return [{ path, reason, clashes: [await wholeFileClash({ base, theirs, mine }, blobs)] }];
  });
  return found.flat();
}

function obstaclesIn(error: unknown): Conflict[] {
  if (!(error instanceof CairnError)) return [];
  const { conflicts = [], violations = [] } = error;
  return [
    ...conflicts,
    ...violations.map(({ path, detail }) => ({ path, reason: `Refused: ${detail}.`, clashes: [] })),
  ];
}

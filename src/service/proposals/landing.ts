// How a proposal would land on a head. It is for showing: an acceptance is evaluated again, in its turn.
import { mapInTurns } from "../../collections/turns.ts";
import { wholeFileClash } from "../../merge/files/whole-file.ts";
import type { Grant } from "../../model/access.ts";
import { CairnError, type Conflict } from "../../model/errors.ts";
import { byPath } from "../../model/paths.ts";
import { type Difference, FILE, sameVersion } from "../../model/version.ts";
import { type Evaluation, evaluateAlone } from "../accept/evaluate.ts";
import { StagedBlobs } from "../accept/staged-blobs.ts";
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
  const written = asWritten(view, content);
  const conflicts = await unmergeable(view, content);
  const base = await usableBase(view, proposal);
  // Who may write what is judged when somebody accepts.
  const grant: Grant = { ...(view.grant as Grant), role: "owner", paths: undefined };
  for (;;) {
    const blocked = new Set(conflicts.map(({ path }) => path));
    const files = toFileChanges(
      { ...content, files: content.files.filter(({ path }) => !blocked.has(path)) },
      base,
    );
    const stuck = written.differences.filter(({ path }) => blocked.has(path));
    try {
      const evaluation = await evaluateAlone(view, {
        grant,
        changeSet: { message: proposal.message, propose: true, files },
      });
      const differences = [...(evaluation ? ownFiles(evaluation, written.blobs) : []), ...stuck].sort(byPath);
      return { ...written, intake: evaluation?.content ?? written.intake, conflicts, differences };
    } catch (error) {
      const found = obstaclesIn(error).filter(({ path }) => files.some((file) => file.path === path));
      // Whatever cannot be put down to one file stands in the way of them all.
      if (found.length === 0 && !(error instanceof CairnError && error.status < 500 && files.length > 0))
        throw error;
      const reason = (error as Error).message;
      conflicts.push(
        ...(found.length > 0 ? found : files.map(({ path }) => ({ path, reason, clashes: [] }))),
      );
    }
  }
}

/** What the writer changed, without the server's `.gitattributes`. Its new blobs go into `blobs`. */
export function ownFiles(evaluation: Evaluation, blobs: StagedBlobs): Difference[] {
  for (const blob of evaluation.blobs) blobs.held.set(...blob);
  const own = new Set(evaluation.paths);
  return evaluation.files.filter(({ path }) => own.has(path));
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

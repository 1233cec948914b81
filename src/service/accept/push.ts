import { unreachable } from "../../git/fetch.ts";
import { Quarantine } from "../../git/quarantine.ts";
import { Snapshot } from "../../git/snapshot.ts";
import { actorKey, type Grant } from "../../model/access.ts";
import { hasCode } from "../../model/errors.ts";
import { needsReview } from "../../model/proposals.ts";
import type { Advance, ChangeRecord, Head, SubmissionId } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { requireNoRemoval, retryAfterRemovals } from "../compaction/writer-pause.ts";
import { ContentIntake } from "../content/intake.ts";
import type { Project } from "../project.ts";
import { ProjectView } from "../read/view.ts";
import { requireAgreeingAttributes } from "./attributes.ts";
import { changeRow } from "./change-row.ts";
import { check, rulesOf } from "./check.ts";
import type { Draft } from "./draft.ts";
import { withMetrics } from "./metrics.ts";
import { pushRefusal } from "./push-advice.ts";
import { MAX_OBJECT_BYTES, type PushedCommit, REBASE, readPushedCommits } from "./pushed-commits.ts";
import { retryOnNewHead } from "./retry.ts";
import { StagedBlobs } from "./staged-blobs.ts";
import { submissionKey } from "./submission-id.ts";
import { staleBase } from "./submit.ts";

export interface Push {
  grant: Grant;
  /** The head that the pusher saw. */
  from: string | null;
  to: string;
  pack: AsyncIterable<Buffer>;
}

const MAX_MESSAGE_CHARS = 64 * 1024;
/** How long after a compaction a repeat of an earlier push is still recognised. */
const REPEAT_MS = 10 * 60_000;

/** Accepts a straight line of commits on the head, each as a change of its own, keeping their ids. */
export const push = withMetrics("push", acceptOnce);

/** A proxy sends a push again when a replica fails, and must not hear that what has landed is stale. */
async function acceptOnce(project: Project, request: Push): Promise<void> {
  await acceptPush(project, request).catch(async (error) => {
    if (!hasCode(error, "stale-base")) throw error;
    if ((await project.cell.ledger.submitted(project.id, [idOf(request).key])).size === 0) throw error;
  });
}

function idOf({ grant, from, to }: Push): SubmissionId {
  return { key: submissionKey(`push ${actorKey(grant.actor)}`, `${from}..${to}`), digest: to };
}

async function acceptPush(project: Project, request: Push): Promise<void> {
  const seen = await project.head();
  if (seen.commit !== request.from) return requireLanded(project, seen, request.to);
  const maxBytes = 2 * seen.contract.maxTreeBytes + MAX_OBJECT_BYTES;
  const quarantine = await Quarantine.receive(project.repository(seen.epoch), request.pack, maxBytes);
  try {
    const commits = await readPushedCommits(project, seen, quarantine, request.to);
    await land(project, request, quarantine, commits);
  } finally {
    await quarantine.discard();
  }
}

/** When a reply is lost, Git's HTTP library sends the push again. That repeat is not stale, even after a compaction. */
async function requireLanded(project: Project, head: Head, tip: string): Promise<void> {
  const justArchived = (await project.archive()).filter(
    ({ closedAtMs }) => Date.now() - closedAtMs < REPEAT_MS,
  );
  for (const { epoch, commit } of [head, ...justArchived]) {
    const repository = project.repository(epoch);
    const held = await repository.objects.info(tip).catch(() => undefined);
    if (held?.type === "commit" && (await unreachable(repository, commit, [tip])).length === 0) return;
  }
  throw staleBase(head, REBASE);
}

function land(
  project: Project,
  request: Push,
  quarantine: Quarantine,
  commits: PushedCommit[],
): Promise<Head> {
  let isAdmitted = false;
  const attempt = async (from: Head) => {
    if (from.commit !== request.from) return requireLanded(project, from, request.to).then(() => from);
    const [view, draft] = [new ProjectView({ project }, from), await project.takeDraft(from)];
    const advance = await checkEach(commits, view, draft, request, quarantine).catch((error) => {
      throw hasCode(error, "contract") && !needsReview(error) ? pushRefusal(error.violations) : error;
    });
    requireNoRemoval(from, advance.largeFiles ?? []);
    const pushed = await Snapshot.at(quarantine.objects, request.to);
    await requireAgreeingAttributes(await project.snapshot(from), pushed, project.cell.caches.lfsRules);
    if (!isAdmitted) await quarantine.admit();
    isAdmitted = true;
    crashPoint("accept:push-admitted");
    const head = await project.advance(advance);
    if (head) project.returnDraft(head, draft);
    return head;
  };
  return retryAfterRemovals(project.cell.ledger, project.id, () =>
    project.queue.alone(() => retryOnNewHead(project, attempt)),
  );
}

/** Checks the commits one by one on the draft, and returns the move of the head that they make. */
async function checkEach(
  commits: PushedCommit[],
  { project, head: from }: ProjectView,
  draft: Draft,
  request: Push,
  quarantine: Quarantine,
): Promise<Advance> {
  const { grant } = request;
  const content = new ContentIntake(project, from.contract);
  const common = { grant, draft, content, ...rulesOf({ project, head: from }) };
  const records: ChangeRecord[] = [];
  const largeFiles = [];
  let { usage } = from;
  for (const { id, message, differences } of commits) {
    await draft.load(differences.map(({ path }) => path));
    const collisions = await draft.apply(differences);
    const blobs = new StagedBlobs(quarantine.objects);
    const approval = await check({ ...common, message, differences, collisions, blobs, usage });
    await draft.keep();
    usage = approval.usage;
    largeFiles.push(approval.largeFiles);
    const shown = message.trimEnd().slice(0, MAX_MESSAGE_CHARS).toWellFormed();
    const change = changeRow(grant, { seq: draft.seq, commit: id, message: shown, paths: approval.paths });
    records.push({ change, merged: [], submission: id === request.to ? idOf(request) : undefined });
  }
  return { from, to: { seq: draft.seq, commit: request.to, usage }, records, largeFiles: largeFiles.flat() };
}

import { groupBy } from "../../collections/group-by.ts";
import { withinAny } from "../../model/paths.ts";
import { eraseLargeFiles } from "../compaction/garbage.ts";
import { SERVER } from "../events.ts";
import type { Project } from "../project.ts";
import { retryOnNewVersion, saveUnclaimed } from "./claims.ts";
import { gatherContent, readContent, storeContent } from "./content.ts";
import type { StoredProposal } from "./store.ts";

const PURGED = "Its files were purged.";

/** The paths at or inside `path` that any proposal names. */
export async function proposedPathsIn(project: Project, path: string): Promise<Set<string>> {
  const [found, isInside] = [new Set<string>(), withinAny([path])];
  for await (const proposal of project.cell.proposals.list(project.id))
    for (const name of proposal.content ? namesIn(proposal).filter(isInside) : []) found.add(name);
  return found;
}

/** Takes `path` out of every proposal, and removes at once all content that no proposal shows any more. */
export async function purgeProposals(project: Project, path: string): Promise<void> {
  const { proposals } = project.cell;
  const isPurged = withinAny([path]);
  const shown = new Set<string>();
  for await (const listed of proposals.list(project.id)) {
    const hasWords = listed.content || (listed.reason && listed.reason !== PURGED);
    const { id, content } =
      hasWords && namesIn(listed).some(isPurged)
        ? await retryOnNewVersion(project, listed.id, (seen) => purgeOne(project, seen, isPurged))
        : listed;
    if (content) shown.add(`${id} ${content.oid}`);
  }
  // Nothing records which paths an earlier revision had, so they all go.
  const released = (await proposals.holds.all(project.id)).filter(({ released_at }) => released_at !== null);
  const contents = groupBy(released, ({ proposal, content }) => `${proposal} ${content}`);
  const ended = [...contents].flatMap(([key, holds]) => (shown.has(key) ? [] : [holds]));
  for (const [first] of ended) if (first) await proposals.holds.end(project.id, first);
  await eraseLargeFiles(project, [...new Set(ended.flat().map(({ oid }) => oid))], 0);
}

/** A proposal's content also holds the paths that have been accepted. */
function namesIn({ paths, accepted }: StoredProposal): string[] {
  return [...paths, ...accepted.flatMap(({ paths }) => paths)];
}

async function purgeOne(
  project: Project,
  seen: StoredProposal,
  isPurged: (path: string) => boolean,
): Promise<StoredProposal | undefined> {
  if (seen.status !== "open") {
    // A reason may repeat what the file said, and so may its event.
    const reason = seen.reason && PURGED;
    return saveUnclaimed(project, seen, { content: undefined, reason }, { forgetsEvents: Boolean(reason) });
  }
  const paths = seen.paths.filter((path) => !isPurged(path));
  const about = { actor: SERVER, subject: seen.id, paths };
  if (paths.length === 0) {
    const event = { type: "proposal.withdrawn" as const, ...about, text: PURGED };
    return saveUnclaimed(
      project,
      seen,
      { content: undefined, status: "withdrawn", reason: PURGED },
      { event },
    );
  }
  const { files, blobs } = await readContent(project, { ...seen, paths });
  const rest = await gatherContent(files, async (oid) => blobs.get(oid) as Buffer);
  const content = await storeContent(project, seen.id, rest);
  // The purged path may be one that was accepted earlier, which leaves what waits as it is.
  if (paths.length === seen.paths.length) return saveUnclaimed(project, seen, { content });
  const event = { type: "proposal.revised" as const, ...about, text: seen.message };
  return saveUnclaimed(project, seen, { paths, revision: seen.revision + 1, content }, { event });
}

import { groupBy } from "../../collections/group-by.ts";
import { withinAny } from "../../model/paths.ts";
import { eraseLargeFiles } from "../compaction/garbage.ts";
import type { Project } from "../project.ts";
import { retryOnNewVersion, saveUnclaimed } from "./claims.ts";
import { gatherContent, readContent, storeContent } from "./content.ts";
import type { StoredProposal } from "./store.ts";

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
    const isHit = listed.content && namesIn(listed).some(isPurged);
    const { id, content } = isHit
      ? await retryOnNewVersion(project, listed.id, async (seen) =>
          saveUnclaimed(project, seen, await without(project, seen, isPurged)),
        )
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

async function without(
  project: Project,
  proposal: StoredProposal,
  isPurged: (path: string) => boolean,
): Promise<Partial<StoredProposal>> {
  if (proposal.status !== "open") return { content: undefined };
  const paths = proposal.paths.filter((path) => !isPurged(path));
  if (paths.length === 0)
    return { content: undefined, status: "withdrawn", reason: "Its files were purged." };
  const { files, blobs } = await readContent(project, { ...proposal, paths });
  const rest = await gatherContent(files, async (oid) => blobs.get(oid) as Buffer);
  const revision = proposal.revision + Number(paths.length < proposal.paths.length);
  return { paths, revision, content: await storeContent(project, proposal.id, rest) };
}

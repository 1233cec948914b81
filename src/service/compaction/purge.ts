import type { PurgePreview } from "../../api/epochs.ts";
import { listBlobs, pathsOfBlobs } from "../../git/history.ts";
import type { GitContext } from "../../git/run.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import { storedBytesOf } from "../../model/contract.ts";
import { CairnError } from "../../model/errors.ts";
import { pathViolation } from "../../model/paths.ts";
import { EMPTY_BLOB } from "../../model/version.ts";
import { type ArchivedEpoch, firstSeqOf, isStillListed } from "../../storage/ledger/epoch.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { DerivedStores } from "../derived-stores.ts";
import type { Project } from "../project.ts";
import { proposedPathsIn, purgeProposals } from "../proposals/purge.ts";
import { usageOf } from "../read/inventory.ts";
import { ProjectView } from "../read/view.ts";
import { Rebuild } from "./rebuild.ts";

/** The blob of every version of a file, or of the files in a folder, that any epoch holds. */
export function versionsOf(project: Project, path: string): Promise<Set<string>> {
  return inEveryEpoch(project, async (context, tip) => (await listBlobs(context, tip, path)).keys());
}

async function inEveryEpoch(
  project: Project,
  list: (context: GitContext, tip: string) => Promise<Iterable<string>>,
): Promise<Set<string>> {
  const all = new Set<string>();
  for (const { epoch, commit } of (await project.epochs()).epochs) {
    for (const item of commit ? await list(project.repository(epoch).context, commit) : []) all.add(item);
  }
  return all;
}

async function versionsToPurge(project: Project, path: string): Promise<Set<string>> {
  const flaw = path === ATTRIBUTES ? "it tells Git which files are in LFS" : pathViolation(path)?.detail;
  if (flaw)
    throw new CairnError("invalid", `That cannot be purged: ${flaw}.`, { hint: "Name a file or a folder." });
  const purged = await versionsOf(project, path);
  if (purged.size === 0 && (await proposedPathsIn(project, path)).size === 0) {
    throw new CairnError("not-found", `No change of this project holds ${JSON.stringify(path)}.`, {
      hint: "If it has not been purged already, check its spelling: letter case counts.",
    });
  }
  return purged;
}

export async function previewPurge(project: Project, path: string): Promise<PurgePreview> {
  const versions = await versionsToPurge(project, path);
  const holders = await inEveryEpoch(project, (context, tip) => pathsOfBlobs(context, tip, versions));
  const proposed = await proposedPathsIn(project, path);
  const paths = [...new Set([...holders, ...proposed])]
    .filter((name) => `${name}/`.startsWith(`${path}/`))
    .sort();
  return { paths: paths.slice(0, 1000), files: paths.length, versions: versions.size };
}

/** Replaces every repository with one that never held `path`. Also gives other paths that hold the same bytes. */
export async function purge(
  project: Project,
  derived: DerivedStores,
  path: string,
): Promise<{ head: Head; copies: string[] }> {
  const purged = await versionsToPurge(project, path);
  // First, since nothing remembers the path if this is cut short. Again, for what was proposed meanwhile.
  await purgeProposals(project, path);
  await derived.run("forgetPath", project, path);
  const head = await Rebuild.run(project, (rebuild) => rebuildWithout(project, rebuild, path));
  await purgeProposals(project, path);
  purged.delete(EMPTY_BLOB);
  const copies = await inEveryEpoch(project, (context, tip) => pathsOfBlobs(context, tip, purged));
  return { head, copies: [...copies].sort() };
}

async function rebuildWithout(
  project: Project,
  rebuild: Rebuild,
  without: string,
): Promise<Head | undefined> {
  const seen = await project.head();
  const archive = await project.archive();
  const start = await rebuild.claim(archive.length + 1);
  if (start.epoch !== seen.epoch || !isStillListed(archive, await project.archive())) return undefined;
  const replacements = new Map<number, ArchivedEpoch>();
  for (const old of archive) {
    const catchUp = await rebuild.begin(old, { firstSeq: firstSeqOf(old), without });
    const copy = await catchUp(old);
    replacements.set(old.epoch, { ...old, ...copy, bytes: project.repository(copy.epoch).bytes() });
  }
  const live = await rebuild.begin(start, { firstSeq: firstSeqOf(start), without });
  return rebuild.switchTo(live, async (from) => {
    const [usage, gone] = [
      { ...from.usage, storedBytes: storedBytesOf(from.usage) },
      await usageOf(new ProjectView({ project }, from), without),
    ];
    for (const measure of ["files", "treeBytes", "lfsBytes"] as const) usage[measure] -= gone[measure];
    return {
      to: { usage, maintenance: { unswept: "purged", purged: { epoch: from.epoch, seq: from.seq } } },
      // Some may have been freed meanwhile.
      archive: (await project.archive()).map(({ epoch }) => replacements.get(epoch) as ArchivedEpoch),
    };
  });
}

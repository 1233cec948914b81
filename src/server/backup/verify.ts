import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { Parses } from "../../documents/parses.ts";
import { listCommits } from "../../git/history.ts";
import { runGit } from "../../git/run.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { describeLost, FILES_AT_ONCE, pagesOf, withEachLargeFile } from "../../service/compaction/copy.ts";
import { checkerOf } from "../../service/content/sharing/whole-projects.ts";
import type { Project } from "../../service/project.ts";
import { proposalsToBackUp } from "../../service/proposals/copy.ts";
import { inventoryOf, usageOf } from "../../service/read/inventory.ts";
import { ProjectView } from "../../service/read/view.ts";
import { type Epoch, firstSeqOf } from "../../storage/ledger/epoch.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { Config } from "../config.ts";
import { readManifest } from "./manifest.ts";
import { withBackup } from "./open-backup.ts";
import { isErased, PROJECTS_AT_ONCE, projectsIn, type Storage, withServersStorage } from "./storage.ts";

interface Fault {
  project: string;
  store: "ledger" | "repository" | "objects";
  detail: string;
}
type Found = Omit<Fault, "project">;

const LOOKS = 3;
const PAUSE_MS = 250;

/** Reads every byte that a cell's projects use, and changes none. Servers hear of the damaged files that it finds. */
export function verify(config: Config): Promise<{ projects: number; faults: Fault[] }> {
  const backup = readManifest(config.data);
  const checkAll = async (storage: Storage) => {
    const projects = await projectsIn(storage).execute();
    const check = async ({ id, name }: { id: string; name: string }) => {
      // A repack, purge or deletion in progress can look like damage, so a fault must show several times.
      for (let look = 1; ; look++) {
        const found = await storage.withProject(id, (project) => faultsOf(storage, project));
        if (found.length === 0 || (await isErased(storage, id))) return [];
        if (look === LOOKS) return found.map((fault) => ({ project: name, ...fault }));
        await sleep(PAUSE_MS);
      }
    };
    const faults = await pMap(projects, check, { concurrency: PROJECTS_AT_ONCE });
    return { projects: projects.length, faults: faults.flat() };
  };
  return backup ? withBackup(config.data, backup.cell, checkAll) : withServersStorage(config, checkAll);
}

async function faultsOf(storage: Storage, project: Project): Promise<Found[]> {
  if (!(await storage.ledger.head(project.id))) return [{ store: "ledger", detail: "It has no head." }];
  const found: Found[] = [];
  /** An outage is no damage, and ends the run. */
  const attempt = <T>(store: Fault["store"], check: () => Promise<T>, context = "") =>
    check().catch((thrown) => {
      if (hasCode(thrown, "unavailable")) throw thrown;
      found.push({ store, detail: context + CairnError.from(thrown).message });
    });
  const { head, epochs } = await project.epochs();
  const lines = new Map<Epoch, string[]>();
  for (const epoch of epochs) {
    const line = await attempt("repository", () => soundLine(project, epoch), `Epoch ${epoch.epoch}: `);
    if (line) lines.set(epoch, line);
  }
  await attempt("ledger", () => requireRows(project, head, lines));
  if (lines.has(head)) await attempt("ledger", () => requireUsage(project, head));
  const inventory = await attempt("repository", () => inventoryOf(project, [...lines.keys()]));
  const files = [...(inventory?.largeFiles.values() ?? [])];
  const named = await storage.ledger.largeFiles(project.id, [...(inventory?.largeFiles.keys() ?? [])]);
  for (const { oid } of files.filter(({ oid, size }) => named.get(oid) !== size))
    found.push({ store: "ledger", detail: `It does not list the large file ${oid}.` });
  const check = checkerOf(project);
  const held = await attempt("ledger", () => proposalsToBackUp(project, head.seq));
  const largeFiles = new Map([...(held?.largeFiles ?? []), ...(inventory?.largeFiles ?? [])]);
  const lost = await attempt("objects", () => withEachLargeFile(largeFiles.values(), check));
  for (const file of lost ?? []) found.push({ store: "objects", detail: `${describeLost(file)}.` });
  for (const source of await lostTexts(storage, project.id))
    found.push({ store: "objects", detail: `The parsed text of ${source} is missing or cut short.` });
  return found;
}

/** An epoch's commits, oldest first, once Git has checked every object. */
async function soundLine(project: Project, epoch: Epoch): Promise<string[]> {
  if (!epoch.commit) return [];
  const { context } = project.repository(epoch.epoch);
  await runGit(context, ["rev-list", "--objects", "--quiet", epoch.commit]);
  await runGit(context, ["fsck", "--no-dangling", "--no-progress", epoch.commit]);
  return listCommits(context, epoch.commit);
}

async function requireRows(project: Project, head: Head, lines: Map<Epoch, string[]>): Promise<void> {
  for (const [epoch, { length }] of lines) {
    if (length !== epoch.seq - firstSeqOf(epoch) + 1)
      throw new Error(
        `Epoch ${epoch.epoch} has ${length} commits for changes ${firstSeqOf(epoch)} to ${epoch.seq}.`,
      );
  }
  for await (const rows of pagesOf(project, head.seq)) {
    for (const { seq, commit } of rows.map(({ change }) => change)) {
      for (const [epoch, line] of lines) {
        const keepsItsId = seq > (epoch.origin?.copiedSeq ?? 0) && seq <= epoch.seq;
        if (keepsItsId && line[seq - firstSeqOf(epoch)] !== commit)
          throw new Error(`Change ${seq} names the commit ${commit}, and the repository has another.`);
      }
    }
  }
}

async function requireUsage(project: Project, head: Head): Promise<void> {
  const usage = await usageOf(new ProjectView({ project }, head));
  // What is stored changes in the background, and each sweep counts it again.
  const { storedBytes: _, ...counted } = head.usage;
  if (!isDeepStrictEqual(usage, counted))
    throw new Error(`It counts ${JSON.stringify(counted)}, and the files are ${JSON.stringify(usage)}.`);
}

/** The sources whose row promises a text that the store does not have. */
export async function lostTexts({ cellDatabase, store }: Storage, id: string): Promise<string[]> {
  const parses = new Parses(cellDatabase);
  const results = [...(await parses.results(id, await parses.sources(id)))];
  const ifLost = async ([source, { text }]: (typeof results)[number]) => {
    if (!text || (await store.size(text.key)) === text.size) return [];
    // A running server may have dropped or replaced it since.
    return (await parses.results(id, [source])).get(source)?.text?.key === text.key ? [source] : [];
  };
  return (await pMap(results, ifLost, { concurrency: FILES_AT_ONCE })).flat();
}

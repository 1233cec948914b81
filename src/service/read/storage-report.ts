import type { StorageReport } from "../../api/epochs.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { eachInTurns, sortInTurns } from "../../collections/turns.ts";
import { sizesOnDisk } from "../../git/history.ts";
import { storedBytesOf } from "../../model/contract.ts";
import { sourcesOf } from "../content/sharing/layout.ts";
import type { Project } from "../project.ts";
import { inventoryOf } from "./inventory.ts";

const LISTED_FILES = 50;

/** What a project takes with all its history, and the files that take most of that. */
export async function reportStorage(project: Project): Promise<StorageReport> {
  const { head, epochs } = await project.epochs();
  const { blobs, largeFiles } = await inventoryOf(project, epochs);
  const costs = new Map<string, StorageReport["files"][number]>();
  const costOf = (path: string) => getOrInsert(costs, path, () => ({ path, bytes: 0, versions: 0 }));

  const [oids, paths] = [[...blobs.keys()], [...blobs.values()]];
  await eachInTurns(paths, (path) => costOf(path).versions++);
  let repositoryBytes = 0;
  for (const { epoch } of epochs.filter(({ commit }) => commit)) {
    const repository = project.repository(epoch);
    repositoryBytes += repository.bytes();
    await eachInTurns(await sizesOnDisk(repository.context, oids), (bytes, index) => {
      costOf(paths[index] as string).bytes += bytes;
    });
  }

  const objects = project.cell.largeFiles.objectsOf(project.id);
  const [wholes, packs, layouts] = [
    await objects.list("lfs"),
    await objects.list("packs"),
    await objects.allLayouts(),
  ];
  await eachInTurns(largeFiles.values(), ({ oid, path }) => {
    costOf(path).bytes += wholes.get(oid)?.size ?? 0;
    for (const { pack = "" } of sourcesOf(layouts.get(oid)?.extents ?? [])) {
      costOf(path).bytes += packs.get(pack)?.size ?? 0;
      packs.delete(pack);
    }
  });
  const files = (await sortInTurns([...costs.values()], (a, b) => b.bytes - a.bytes)).slice(0, LISTED_FILES);
  return { largeFileBytes: storedBytesOf(head.usage), repositoryBytes, files };
}

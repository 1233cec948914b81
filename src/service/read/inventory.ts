import pMap from "p-map";
import { eachInTurns } from "../../collections/turns.ts";
import { listBlobs, sizesOf } from "../../git/history.ts";
import { ownAttributes } from "../../merge/files/rebase-edits.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import type { Usage } from "../../model/contract.ts";
import { couldBePointer, parsePointer } from "../../model/pointer.ts";
import type { Difference } from "../../model/version.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import { StagedBlobs } from "../accept/staged-blobs.ts";
import type { LargeFile } from "../content/damage.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "./view.ts";

const BLOBS_AT_ONCE = 256;

/** What a history uses. */
export interface Inventory {
  /** Each blob, with one of its paths. */
  blobs: Map<string, string>;
  /** Each large file by its hash, also with one of its paths. */
  largeFiles: Map<string, Required<LargeFile>>;
}

/** All that these epochs hold. */
export async function inventoryOf(project: Project, epochs: Epoch[]): Promise<Inventory> {
  const { blobs, largeFiles }: Inventory = { blobs: new Map(), largeFiles: new Map() };
  for (const { epoch, commit } of epochs) {
    if (!commit) continue;
    const { context, objects } = project.repository(epoch);
    const fresh: string[] = [];
    await eachInTurns(await listBlobs(context, commit), ([oid, path]) => {
      if (blobs.has(oid)) return;
      blobs.set(oid, path);
      fresh.push(oid);
    });
    const sizes = await sizesOf(context, fresh);
    const notePointer = async (oid: string) => {
      const pointer = parsePointer(await objects.readOnce(oid));
      if (pointer) largeFiles.set(pointer.oid, { ...pointer, path: blobs.get(oid) as string });
    };
    // A blob that is absent has the size 0, and reading it fails. Otherwise its large file would count as unused.
    const small = fresh.filter((_, index) => !sizes[index] || couldBePointer(sizes[index]));
    await pMap(small, notePointer, { concurrency: BLOBS_AT_ONCE });
    await objects.stopReader();
  }
  return { blobs, largeFiles };
}

/** What the files at or below `path` count towards the contract's limits. The server's own attributes do not. */
export async function usageOf(view: ProjectView, path = ""): Promise<Usage> {
  const usage = { files: 0, treeBytes: 0, lfsBytes: 0 };
  const blobs = new StagedBlobs(view);
  const file = path === "" ? undefined : await view.file(path);
  const files = file ? [{ path, after: file }] : await view.changesSince(view.at(0), path);
  const count = async ({ path: name, after }: Difference) => {
    const version = path === "" && name === ATTRIBUTES ? await ownAttributes(after, blobs) : after;
    if (!version) return;
    const { size, pointer } = await blobs.blobFacts(version.oid);
    usage.files++;
    usage.treeBytes += size;
    usage.lfsBytes += pointer?.size ?? 0;
  };
  await pMap(files, count, { concurrency: BLOBS_AT_ONCE });
  return usage;
}

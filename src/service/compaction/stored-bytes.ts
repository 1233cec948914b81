// What a project's large files really take, with every version. Acceptance adds to the count, and this corrects it.

import { randomUUID } from "node:crypto";
import { storedBytesOf } from "../../model/contract.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import { type Listing, ownerOfPack } from "../content/sharing/file-objects.ts";
import type { Project } from "../project.ts";

/** A project's objects, and its head from just before they were listed. */
export interface Survey extends Listing {
  before: Head;
}

export async function survey(project: Project): Promise<Survey> {
  const before = await project.head();
  return { before, ...(await project.cell.largeFiles.objectsOf(project.id).listAll()) };
}

export async function recountStoredBytes(project: Project, seen?: Survey): Promise<void> {
  const { ledger } = project.cell;
  const { before, lfs: wholes, layouts, packs } = seen ?? (await survey(project));
  const named = await ledger.largeFiles(project.id, [...wholes.keys(), ...layouts.keys()]);
  let counted = 0;
  for (const [oid, { size }] of wholes) if (named.has(oid)) counted += size;
  for (const [name, { size }] of packs) {
    const isUnsubmitted = layouts.has(ownerOfPack(name)) && !named.has(ownerOfPack(name));
    if (!isUnsubmitted) counted += size;
  }
  await retryOnNewHead(project, async (from) => {
    // A change that landed during the count may be counted twice, until the next count.
    const landedSince = storedBytesOf(from.usage) - storedBytesOf(before.usage);
    const storedBytes = counted + Math.max(landedSince, 0);
    const wasRecounted = from.maintenance?.countId !== before.maintenance?.countId;
    if (wasRecounted || storedBytes === storedBytesOf(from.usage)) return from;
    const maintenance = { ...from.maintenance, countId: randomUUID() };
    return ledger.advance(project.id, { from, to: { usage: { ...from.usage, storedBytes }, maintenance } });
  });
}

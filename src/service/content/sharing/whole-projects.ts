// Checks and copies all of a project's large files, reading bytes that they share only once.

import pLimit from "p-limit";
import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { fallBackTo } from "../../../model/errors.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { Project } from "../../project.ts";
import type { LargeFile } from "../damage.ts";
import type { Pace } from "../large-file-store.ts";
import { type Move, nameOf, type Source, sourcesOf, withMoves } from "./layout.ts";
import { copyToPack, usedSpans } from "./rewrite-layouts.ts";

/** A check for one file after another. A layout was checked when it was written, so it is sound while its sources are. */
export function checkerOf({ cell, id: project }: Project, pace?: Pace): (file: LargeFile) => Promise<void> {
  const store = cell.largeFiles;
  const objects = store.objectsOf(project);
  const verdicts = new Map<string, Promise<boolean>>();
  return async (file) => {
    const { layout } = await store.requireStored(project, file);
    let isSound = layout !== undefined && !store.damage.has(project, file);
    for (const source of sourcesOf(layout?.extents ?? [])) {
      const check = () => objects.isSound(source, pace).catch(fallBackTo(false, "EIO", "EBADMSG"));
      isSound &&= await getOrInsert(verdicts, nameOf(source), check);
    }
    // The damage to a source may lie outside what this file uses.
    if (!isSound) await store.check(project, file, pace);
  };
}

/** Copies one of `files` after another, still sharing. No byte is copied that none of them holds. */
export async function copierOf(from: Project, to: Project, files: ReadonlyMap<string, Pointer>) {
  const [objects, targets] = [from.cell.largeFiles.objectsOf(from.id), to.cell.largeFiles.objectsOf(to.id)];
  const layouts = new Map([...(await objects.allLayouts())].filter(([oid]) => files.has(oid)));
  // A layout beside a whole copy may never have been read back.
  for (const oid of (await objects.list("lfs")).keys()) layouts.delete(oid);
  const used = await usedSpans(layouts);
  const wholeCopies = new Map<string, Promise<void>>();
  const moves = new Map<string, Move>();
  const sourceCopies = new Map<string, Promise<boolean>>();
  const limit = pLimit(4);

  const copyWhole = (file: LargeFile) =>
    getOrInsert(wholeCopies, file.oid, async () => {
      const bytes = await from.cell.largeFiles.read(from.id, file);
      await to.cell.largeFiles.put(to.id, file, bytes, { isTrusted: true }).finally(() => bytes.destroy());
    });

  const copySource = async (source: Source) => {
    const file = source.pack ? undefined : files.get(source.oid);
    if (file) return copyWhole(file).then(() => true, fallBackTo(false, "damaged", "not-found"));
    const copy = await copyToPack(objects, source, used.get(nameOf(source))?.spans ?? [], targets);
    if (copy) moves.set(nameOf(source), copy.move);
    return copy?.isSound ?? false;
  };

  return async (file: LargeFile): Promise<void> => {
    const layout = layouts.get(file.oid);
    const copies = sourcesOf(layout?.extents ?? []).map((source) =>
      getOrInsert(sourceCopies, nameOf(source), () => limit(copySource, source)),
    );
    // A whole copy tells for sure whether this file is damaged, and finds bytes that have been moved meanwhile.
    if (!layout || !(await Promise.all(copies)).every(Boolean)) return copyWhole(file);
    await targets.putLayout({ ...withMoves(layout, moves), own: undefined });
  };
}

// Takes objects away from under layouts, without changing what any remaining file reads as.

import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { cutterOf, pickSpans, unionOf } from "../../../collections/spans.ts";
import { eachInTurns } from "../../../collections/turns.ts";
import { fallBackTo } from "../../../model/errors.ts";
import { lengthOf, type Span } from "../../../model/parts.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { type FileObjects, type Folder, type Listing, OBJECTS_AT_ONCE, ownerOfPack } from "./file-objects.ts";
import { type Layout, type Move, moveToPack, nameOf, type Source, sourcesOf, withMoves } from "./layout.ts";
import { PACK_LEASE_MS } from "./write-layout.ts";

/** The right to remove objects, from an announcement in the project's head. */
export interface Removal {
  /** From when this returns, no writer starts to rely on these files and packs, and nobody else rewrites a layout. */
  announce(names: string[], options: { isExclusive: boolean }): Promise<void>;
  /** Throws if the announcement has lapsed. */
  requireHeld(): void;
}

const POLL_MS = 25;
/** Unless history was purged, a pack is left alone while it wastes less of its size than this. */
const WASTE = 0.25;
/** The hash of a pack that was copied from a damaged source, which no bytes have. */
const UNSOUND = "";
/** Starts the name of a pack that was not written for one file. */
const NO_OWNER = "shared";

/** Removes files that have been announced. What others share of their bytes moves to packs. */
export async function removeFiles(objects: FileObjects, removal: Removal, oids: string[]): Promise<void> {
  if (oids.length === 0) return;
  // Every layout's writer makes a pack first, so without one nothing is shared or about to be.
  if ((await objects.list("packs")).size > 0 || (await objects.list("layouts")).size > 0) {
    await removal.announce(oids, { isExclusive: true });
    const layouts = await settledLayouts(objects);
    for (const oid of oids) layouts.delete(oid);
    await removeAll(objects, removal, oids, "layouts");
    await moveOut(objects, removal, layouts, oids);
  }
  for (const folder of ["lfs", "sums", "chunks"] as const) await removeAll(objects, removal, oids, folder);
}

/** Removes the bytes in packs that no layout uses: with `isExact`, every one of them. */
export async function removeUnusedBytes(
  objects: FileObjects,
  removal: Removal,
  { isExact }: { isExact: boolean },
) {
  const packs = await objects.list("packs");
  if (packs.size === 0) return;
  const layouts = await settledLayouts(objects);
  const [used, named] = [await usedSpans(layouts), await packsNamedBy(layouts)];
  const wasteful = [...packs].flatMap(([name, { size, modifiedMs }]) => {
    if (isDraft(name)) return Date.now() - modifiedMs > PACK_LEASE_MS ? name : [];
    const unusedBytes = size - lengthOf(used.get(name)?.spans ?? []);
    return !named.has(name) || unusedBytes > (isExact ? 0 : size * WASTE) ? name : [];
  });
  for (let start = 0; start < wasteful.length; start += 500) {
    const batch = wasteful.slice(start, start + 500);
    await removal.announce(batch, { isExclusive: true });
    await moveOut(objects, removal, await settledLayouts(objects), batch);
    await removeAll(objects, removal, batch, "packs");
  }
}

/** Whether a writer that died since `sinceMs` may have left a pack. This reads no layout. */
export function mayHaveStrayPacks({ packs, layouts }: Listing, sinceMs: number): boolean {
  const hasNoLayout = (owner: string) => owner !== NO_OWNER && !layouts.has(owner);
  return [...packs].some(([name, { modifiedMs }]) => modifiedMs > sinceMs && hasNoLayout(ownerOfPack(name)));
}

/** Removes the whole copies of files whose layouts have been checked. Whatever reads from one follows its layout. */
export async function removeWholeCopies(objects: FileObjects, removal: Removal, oids: string[]) {
  await removal.announce(oids, { isExclusive: true });
  const layouts = await settledLayouts(objects);
  const [changed, freed] = [new Set<string>(), [] as string[]];
  for (const oid of oids) {
    const layout = layouts.get(oid);
    // Two servers may each have laid one of two files out on the other. Then one of them stays whole.
    if (!layout || layout.extents.some(({ source }) => nameOf(source) === oid)) continue;
    const moves = new Map([[oid, cutterOf(layout.extents)]]);
    for (const other of await applyMoves(layouts, moves)) changed.add(other);
    freed.push(oid);
  }
  await putAll(objects, removal, layouts, [...changed]);
  await removeAll(objects, removal, freed, "lfs");
}

/** By the name of each source, the spans of it that these layouts use. */
export async function usedSpans(layouts: Map<string, Layout>) {
  const used = new Map<string, { source: Source; spans: Span[] }>();
  await eachInTurns(layouts.values(), ({ extents }) => {
    for (const { source, start, length } of extents)
      getOrInsert(used, nameOf(source), () => ({ source, spans: [] })).spans.push({ start, length });
  });
  await eachInTurns(used.values(), (use) => Object.assign(use, { spans: unionOf(use.spans) }));
  return used;
}

/** Copies spans of a source to a new pack, which may be another project's. Undefined if the source is gone. */
export async function copyToPack(from: FileObjects, source: Source, spans: Span[], to: FileObjects) {
  const isSound = await from.isSound(source);
  const bytes = await from.store.read(from.keyOf(source)).catch(fallBackTo(undefined, "not-found"));
  const pack = bytes && (await to.putPack(NO_OWNER, pickSpans(bytes, spans)).finally(() => bytes.destroy()));
  return pack && { isSound, move: moveToPack(spans, isSound ? pack : { ...pack, oid: UNSOUND }) };
}

/** Afterwards none of `layouts` uses the sources with these names. */
async function moveOut(
  objects: FileObjects,
  removal: Removal,
  layouts: Map<string, Layout>,
  names: string[],
) {
  const [used, moves] = [await usedSpans(layouts), new Map<string, Move>()];
  for (const { source, spans } of names.flatMap((name) => used.get(name) ?? [])) {
    const copy = await copyToPack(objects, source, spans, objects);
    if (copy) moves.set(nameOf(source), copy.move);
  }
  crashPoint("share:bytes-moved");
  await putAll(objects, removal, layouts, await applyMoves(layouts, moves));
}

/** Changes `layouts` in memory, and gives the hashes of those that it changed. */
async function applyMoves(layouts: Map<string, Layout>, moves: Map<string, Move>): Promise<string[]> {
  const changed: string[] = [];
  await eachInTurns(layouts.values(), (layout) => {
    if (!layout.extents.some(({ source }) => moves.has(nameOf(source)))) return;
    layouts.set(layout.oid, withMoves(layout, moves));
    changed.push(layout.oid);
  });
  return changed;
}

/** Every layout, once those that are being written have been, or their writers have run out of time. */
async function settledLayouts(objects: FileObjects): Promise<Map<string, Layout>> {
  let awaited = [...(await objects.list("packs")).keys()].filter((name) => !isDraft(name));
  for (;;) {
    const packs = await objects.list("packs");
    const layouts = await objects.allLayouts();
    const { settledPacks } = objects.caches;
    // One that a layout has named has no writer to wait for, even once that layout is gone.
    for (const name of await packsNamedBy(layouts)) settledPacks.set(name, true);
    const isLeased = (name: string) => Date.now() - (packs.get(name)?.modifiedMs ?? 0) < PACK_LEASE_MS;
    awaited = awaited.filter((name) => isLeased(name) && !settledPacks.has(name));
    if (awaited.length === 0) return layouts;
    await sleep(POLL_MS);
  }
}

async function packsNamedBy(layouts: Map<string, Layout>): Promise<Set<string>> {
  const names = new Set<string>();
  await eachInTurns(layouts.values(), ({ own, extents }) => {
    for (const source of [own, ...sourcesOf(extents)]) if (source?.pack) names.add(source.pack);
  });
  return names;
}

/** What an unfinished write has left on a disk. */
const isDraft = (name: string) => name.endsWith(".part");

async function putAll(objects: FileObjects, removal: Removal, layouts: Map<string, Layout>, oids: string[]) {
  const put = (oid: string) => {
    removal.requireHeld();
    return objects.putLayout(layouts.get(oid) as Layout);
  };
  await pMap(oids, put, { concurrency: OBJECTS_AT_ONCE });
  crashPoint("share:layouts-rewritten");
}

async function removeAll(objects: FileObjects, removal: Removal, names: string[], folder: Folder) {
  const remove = (name: string) => {
    removal.requireHeld();
    return objects.store.remove(objects.key(folder, name));
  };
  await pMap(names, remove, { concurrency: OBJECTS_AT_ONCE });
}

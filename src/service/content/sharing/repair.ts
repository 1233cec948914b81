import { hasCode } from "../../../model/errors.ts";
import { EndedEarly } from "../../../system/byte-reader.ts";
import type { FileObjects } from "./file-objects.ts";
import { bySource, type Extent, wholeExtent } from "./layout.ts";
import type { Removal } from "./rewrite-layouts.ts";

/**
 * Uses the whole copy with which a file was mended to repair the objects that its layout reads. That mends the other
 * versions that share them. An object is replaced only by bytes that have its hash.
 */
export async function repairSources(objects: FileObjects, removal: Removal, oid: string): Promise<void> {
  // So that nothing which is being purged is written again.
  await removal.announce([], { isExclusive: true });
  const layout = (await objects.locateLayout(oid))?.layout;
  if (!layout) return;
  const whole = wholeExtent(layout).source;
  const offsets = new Map<Extent, number>();
  let offset = 0;
  for (const extent of layout.extents) {
    offsets.set(extent, offset);
    offset += extent.length;
  }
  for (const extents of bySource(layout.extents).values()) {
    const { source } = extents[0] as Extent;
    if (await objects.isSound(source)) continue;
    const repaired: Extent[] = [];
    let at = 0;
    for (const extent of extents.toSorted((a, b) => a.start - b.start)) {
      const [start, end] = [Math.max(extent.start, at), extent.start + extent.length];
      if (start >= end) continue;
      repaired.push({ source, start: at, length: start - at });
      repaired.push({
        source: whole,
        start: (offsets.get(extent) ?? 0) + start - extent.start,
        length: end - start,
      });
      at = end;
    }
    repaired.push({ source, start: at, length: source.size - at });
    removal.requireHeld();
    await objects.store.put(objects.keyOf(source), objects.readExtents(repaired), source).catch((error) => {
      // The damage also lies where this file has nothing.
      if (!hasCode(error, "invalid", "not-found") && !(error instanceof EndedEarly)) throw error;
    });
  }
}

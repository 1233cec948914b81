import { DEFAULT_BYTES, DEFAULT_FILES, type DiffBounds } from "../../merge/diff/diff.ts";
import { patchOf } from "../../merge/diff/patch.ts";
import type { Diff, FileDiff } from "../../model/schemas/diff.ts";
import type { Checkout } from "../checkout/checkout.ts";
import { partsOf } from "./loaded.ts";
import { inPart, partContaining, splitByPart } from "./prefixed.ts";

/** The edits that a submit would save in a checkout, and then those in the knowledge loaded there. */
export async function diffAcross(root: Checkout, bounds: DiffBounds = {}): Promise<Diff> {
  const { path = "", after = "", limit = DEFAULT_FILES, maxBytes = DEFAULT_BYTES } = bounds;
  const parts = splitByPart(partsOf(root), [path]);
  const first = partContaining(parts, after) ?? parts[0];
  const files: FileDiff[] = [];
  let [total, patch, hasBegun, isFull, hasMore] = [0, "", false, false, false];
  for (const part of parts) {
    hasBegun ||= part === first;
    const room = Math.max(maxBytes - patch.length, 1);
    const wanted = hasBegun && !isFull ? limit - files.length : 0;
    const own = { path: part.paths[0], after: part === first ? after.slice(part.prefix.length) : "" };
    const page = await inPart(part, () =>
      part.checkout.diff({ ...own, limit: wanted, maxBytes: room, edits: bounds.edits }),
    );
    // A file is cut short only when it fills a page by itself.
    const shown = files.length > 0 && page.files[0]?.truncated ? [] : page.files;
    total += page.total;
    files.push(...shown);
    patch += shown.map(patchOf).join("");
    hasMore ||= page.next !== undefined || (hasBegun && part !== first && shown.length < page.total);
    isFull = hasMore || Boolean(files.at(-1)?.truncated);
  }
  const from = (parts[0]?.checkout ?? root).position().seq;
  return { from, total, files, patch, next: hasMore ? files.at(-1)?.path : undefined };
}

import type { Span } from "../../model/parts.ts";
import { lengthOf } from "../../model/parts.ts";
import { OVERLAP_BYTES, secretInChunks } from "../../model/secrets.ts";
import type { Project } from "../project.ts";
import type { LargeFile } from "./damage.ts";
import { type Layout, nameOf } from "./sharing/layout.ts";

/** No secret runs across this, in any encoding. */
const BREAK = Buffer.from("\x01\x01");

/**
 * The secret in a stored text that begins with `start`. What it copies from other files is in the history already, so
 * only its new bytes are read, and the seams between copies.
 */
export async function secretInUpload({ cell, id }: Project, file: LargeFile, start: Buffer) {
  const { layout } = await cell.largeFiles.requireStored(id, file);
  const { cleanSeams } = cell.caches;
  const unseen = layout && unseenIn(layout, (seam) => cleanSeams.has(`${id}/${seam}`));
  if (!unseen) return secretInChunks(await cell.largeFiles.read(id, file));
  async function* chunks(spans: Span[]) {
    yield start;
    for (const span of spans) {
      yield BREAK;
      yield* await cell.largeFiles.read(id, file, { start: span.start, end: span.start + span.length - 1 });
    }
  }
  const secret = await secretInChunks(chunks(unseen.spans));
  if (!secret) for (const seam of unseen.seams) cleanSeams.set(`${id}/${seam}`, true);
  return secret;
}

/** Undefined where the new bytes can no longer be told from the others. */
function unseenIn({ own, extents, size }: Layout, isClean: (seam: string) => boolean) {
  const fresh = new Set(extents.filter(({ source }) => own && nameOf(source) === nameOf(own)));
  if (!own || lengthOf([...fresh]) !== own.size) return undefined;
  const [spans, seams] = [[] as Span[], [] as string[]];
  let at = 0;
  for (const [index, extent] of extents.entries()) {
    const last = extents[index - 1];
    const seam =
      last && [nameOf(last.source), last.start, last.length, nameOf(extent.source), extent.start].join();
    if (fresh.has(extent) || (seam && !isClean(seam))) {
      const end = Math.min(size, at + (fresh.has(extent) ? extent.length : 0) + OVERLAP_BYTES);
      const open = spans.at(-1);
      const start = Math.max(0, at - OVERLAP_BYTES);
      if (open && open.start + open.length >= start) open.length = end - open.start;
      else spans.push({ start, length: end - start });
      if (seam) seams.push(seam);
    }
    at += extent.length;
  }
  return { spans, seams };
}

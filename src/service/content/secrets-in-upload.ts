import { hash } from "node:crypto";
import { cutterOf, unionOf } from "../../collections/spans.ts";
import { utf16Of } from "../../model/encoding.ts";
import { lengthOf, type Span } from "../../model/parts.ts";
import { BREAK, OVERLAP_BYTES, secretInChunks } from "../../model/secrets.ts";
import { ByteReader } from "../../system/byte-reader.ts";
import type { Project } from "../project.ts";
import type { LargeFile } from "./damage.ts";
import { bytesOfSpans } from "./read-spans.ts";
import { type Extent, type Layout, nameOf } from "./sharing/layout.ts";

/** The most extents on each side of a seam that its name may list. */
const NAMED_EXTENTS = 8;

/**
 * The secret in a stored text that begins with `start`. What it copies from other files is in the history already, so
 * only its new bytes are read, and the seams: the places where two extents meet.
 */
export async function secretInUpload(project: Project, file: LargeFile, start: Buffer) {
  const { largeFiles, caches } = project.cell;
  const { layout } = await largeFiles.requireStored(project.id, file);
  const prefix = `${project.id}/${utf16Of(start) ?? ""}/`;
  const unseen = layout && unseenIn(layout, (seam) => caches.cleanSeams.has(prefix + seam));
  if (!unseen) return secretInChunks(await largeFiles.read(project.id, file));
  async function* chunks(spans: Span[]) {
    const bytes = bytesOfSpans(project, file, spans);
    const reader = new ByteReader(bytes);
    try {
      yield start;
      for (const { length } of spans) {
        yield BREAK;
        yield* reader.stream(length);
      }
    } finally {
      await bytes.return(undefined);
    }
  }
  const secret = await secretInChunks(chunks(unseen.spans));
  if (!secret) for (const seam of unseen.seams) caches.cleanSeams.set(prefix + seam, true);
  return secret;
}

/** Undefined where the new bytes can no longer be told from the others. */
function unseenIn({ own, extents, size }: Layout, isClean: (seam: string) => boolean) {
  const fresh = new Set(extents.filter(({ source }) => own && nameOf(source) === nameOf(own)));
  if (!own || lengthOf([...fresh]) !== own.size) return undefined;
  const [spans, seams] = [[] as Span[], [] as string[]];
  let at = 0;
  for (const [index, extent] of extents.entries()) {
    const seam = nameOfSeam(extents, index);
    if (fresh.has(extent) || (index > 0 && !(seam && isClean(seam)))) {
      const start = Math.max(0, at - OVERLAP_BYTES);
      const end = Math.min(size, at + (fresh.has(extent) ? extent.length : 0) + OVERLAP_BYTES);
      spans.push({ start, length: end - start });
      if (seam) seams.push(seam);
    }
    at += extent.length;
  }
  return { spans: unionOf(spans), seams };
}

/** Says where all the bytes around the start of an extent lie. Undefined among tiny extents, and near the file's ends. */
function nameOfSeam(extents: Extent[], index: number): string | undefined {
  const before = extents.slice(Math.max(0, index - NAMED_EXTENTS), index);
  const after = extents.slice(index, index + NAMED_EXTENTS);
  if (Math.min(lengthOf(before), lengthOf(after)) < OVERLAP_BYTES) return undefined;
  const around = { start: lengthOf(before) - OVERLAP_BYTES, length: 2 * OVERLAP_BYTES };
  const near = cutterOf([...before, ...after])(around);
  const places = near.map(({ source, start, length }) => [nameOf(source), start, length]);
  return hash("sha256", places.join(), "base64");
}

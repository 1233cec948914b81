import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { cutterOf } from "../../../collections/spans.ts";
import { listChunks } from "../../../model/chunks.ts";
import { CairnError, fallBackTo, hasCode } from "../../../model/errors.ts";
import { isWorthSharing, lengthOf, MAX_PARTS, MIN_SHARED_BYTES, type Part } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { type Bytes, wrongUpload } from "../../../storage/objects/object-store.ts";
import { EndedEarly } from "../../../system/byte-reader.ts";
import type { Project } from "../../project.ts";
import { type Digest, emptyDigest, withBlockSums } from "../blocks.ts";
import type { LargeFile } from "../damage.ts";
import { noteChunkList } from "./chunk-lists.ts";
import { wholeExtent } from "./layout.ts";
import { bytesOf, type Piece, writeLayout } from "./write-layout.ts";

const MAX_TRIES = 4;
/** A file whose pieces are shorter on average, or more, is stored whole: every read decodes its layout. */
const USUAL_PIECE_BYTES = 1024;
const MAX_PIECES = 200_000;

/**
 * Stores a file that copies spans of stored ones, and checks its hash. Where it can, it writes only the `added` bytes,
 * and for an append it reads no others.
 */
export async function putParts(
  project: Project,
  file: Pointer,
  parts: Part<LargeFile>[],
  added: () => Bytes,
): Promise<void> {
  const [id, { largeFiles: store, ledger }] = [project.id, project.cell];
  const isOutside = (part: Part) => part.from !== undefined && part.start + part.length > part.from.size;
  if (lengthOf(parts) !== file.size || parts.some(isOutside)) throw wrongUpload();
  const objects = store.objectsOf(id);
  // A layout that exists is never replaced by a writer: it may be sound, and if not, a whole copy mends the file.
  const isStored = (await objects.locate(file)) !== undefined;
  if (isStored && (await store.digestOf(id, file).catch(fallBackTo(undefined, "damaged", "not-found"))))
    return store.touch(id, file.oid);
  const mayShare = file.size >= MIN_SHARED_BYTES && isWorthSharing(parts) && !isStored;
  for (let tries = 1; ; tries++) {
    const pieces = await piecesOf(project, parts);
    if (!pieces)
      throw new CairnError("invalid", "The patch copies scattered bytes too many times over.", {
        hint: "Upload the whole file instead.",
      });
    const assembled = () => bytesOf(objects, pieces, added());
    try {
      if (mayShare && tries === 1 && pieces.length <= Math.min(file.size / USUAL_PIECE_BYTES, MAX_PIECES)) {
        const base = appendedBase(parts);
        const digest = await verify(project, file, base, base ? added() : assembled());
        if (await writeLayout(objects, ledger, file, pieces, added()))
          return await store.noteLaidOut(id, file, digest);
      }
      return await store.put(id, file, assembled());
    } catch (error) {
      if (!hasCode(error, "not-found", "invalid") && !(error instanceof EndedEarly)) throw error;
      // The fault may be in what the server holds, and then the writer must send the whole file.
      for (const base of basesOf(parts)) await store.digestOf(id, base);
      // Otherwise an object that is not found has just been moved.
      if (!hasCode(error, "not-found")) throw wrongUpload();
      if (tries === MAX_TRIES) throw error;
    }
  }
}

/** Where the bytes that `parts` copy lie now. Undefined if copying scattered bytes again and again multiplies them. */
export async function piecesOf({ cell, id }: Project, parts: Part<LargeFile>[]) {
  const cutters = new Map<string, ReturnType<typeof cutterOf<Piece>>>();
  let mostPieces = parts.length + MAX_PARTS;
  for (const base of basesOf(parts)) {
    const extents = (await cell.largeFiles.requireStored(id, base)).layout?.extents ?? [wholeExtent(base)];
    cutters.set(base.oid, cutterOf<Piece>(extents));
    mostPieces += extents.length;
  }
  const pieces: Piece[] = [];
  for (const part of parts) {
    for (const piece of part.from ? (cutters.get(part.from.oid)?.(part) ?? []) : [part]) pieces.push(piece);
    if (pieces.length > mostPieces) return undefined;
  }
  return pieces;
}

/** For an append to `base`, `bytes` are only the added ones: the hash carries on from the end of the old. */
async function verify(
  project: Project,
  file: Pointer,
  base: LargeFile | undefined,
  bytes: Bytes,
): Promise<Digest> {
  const digest = base ? await project.cell.largeFiles.digestOf(project.id, base) : emptyDigest();
  let size = base?.size ?? 0;
  async function* hashed() {
    for await (const piece of withBlockSums(bytes, digest.sums, size)) {
      digest.hash.update(piece);
      size += piece.length;
      yield piece;
    }
    if (size !== file.size || digest.hash.copy().digest("hex") !== file.oid) throw wrongUpload();
  }
  if (base) await finished(Readable.from(hashed()).resume());
  // The next sync and the next edit ask for its chunks, which would take another read of all of it.
  else noteChunkList(project, file, await listChunks(hashed()));
  return digest;
}

/** The file that `parts` only add to, if they do. */
function appendedBase([first, ...rest]: Part<LargeFile>[]): LargeFile | undefined {
  return first?.length === first?.from?.size && rest.every(({ from }) => !from) ? first?.from : undefined;
}

function basesOf(parts: Part<LargeFile>[]): LargeFile[] {
  return [...new Map(parts.flatMap(({ from }) => (from ? [[from.oid, from] as const] : []))).values()];
}

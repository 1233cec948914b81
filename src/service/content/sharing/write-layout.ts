import pMap from "p-map";
import { chain } from "../../../collections/chain.ts";
import { groupBy } from "../../../collections/group-by.ts";
import { lengthOf } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { Ledger } from "../../../storage/ledger/ledger.ts";
import type { Bytes } from "../../../storage/objects/object-store.ts";
import { ByteReader } from "../../../system/byte-reader.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { type FileObjects, OBJECTS_AT_ONCE } from "./file-objects.ts";
import { bySource, type Extent, joinExtents, nameOf, type Source, sourcesOf } from "./layout.ts";

/** A stretch of a file that is about to be stored: bytes that an object holds, or else the next new ones. */
export type Piece = Extent | { length: number; source?: undefined };

/** A pack that no layout names is taken to be a running writer's for this long. */
export const PACK_LEASE_MS = 30_000;
/** A writer starts on its layout within this much of that time, which leaves room for slow calls and clocks. */
const WRITER_MS = 10_000;
/** This many packs of about one size are combined, so that a log that grew by appends is read from few objects. */
const PACKS_PER_TIER = 16;
const MAX_COMBINED_BYTES = 16 * 1024 ** 2;

/** The bytes of `pieces`, in order. */
export async function* bytesOf(objects: FileObjects, pieces: Piece[], added: Bytes): AsyncGenerator<Buffer> {
  const streams = [objects.readExtents(pieces.filter((piece) => piece.source !== undefined)), chain(added)];
  const [stored, fresh] = streams.map((stream) => new ByteReader(stream)) as [ByteReader, ByteReader];
  try {
    for (const { source, length } of pieces) yield* (source ? stored : fresh).stream(length);
  } finally {
    for (const stream of streams) await stream.return(undefined);
  }
}

/**
 * Stores a file as a pack of its new bytes and a layout. False, with nothing stored, if it or a source is being removed.
 * A remover announces its sources in the head and then waits for the layouts of the new packs that it finds. So
 * either it sees this layout and spares its bytes, or this sees the announcement.
 */
export async function writeLayout(
  objects: FileObjects,
  ledger: Ledger,
  { oid, size }: Pointer,
  pieces: Piece[],
  added: Bytes,
  alsoNeeded: Source[] = [],
): Promise<boolean> {
  const combined = await packsToCombine(objects, pieces);
  const isPacked = ({ source }: Piece) => !source || combined.has(nameOf(source));
  let leasedAtMs = Date.now();
  const own = await objects.putPack(oid, bytesOf(objects, pieces.filter(isPacked), added));
  crashPoint("share:pack-written");
  let packed = 0;
  const extents = pieces.map((piece) => {
    if (!isPacked(piece)) return piece as Extent;
    packed += piece.length;
    return { source: own, start: packed - piece.length, length: piece.length };
  });
  for (let tries = 0; tries < 3; tries++) {
    if (Date.now() - leasedAtMs > WRITER_MS / 2) {
      leasedAtMs = Date.now();
      await objects.store.touch(objects.keyOf(own));
    }
    if (!(await areStaying(objects, ledger, oid, [own, ...alsoNeeded, ...sourcesOf(extents)]))) break;
    if (Date.now() - leasedAtMs > WRITER_MS) continue;
    await objects.putLayout({ oid, size, own, extents: joinExtents(extents) });
    crashPoint("share:layout-written");
    return true;
  }
  await objects.store.remove(objects.keyOf(own));
  return false;
}

async function areStaying(objects: FileObjects, ledger: Ledger, oid: string, sources: Source[]) {
  const { removals = [] } = (await ledger.head(objects.project))?.maintenance ?? {};
  const leaving = new Set(removals.flatMap(({ oids, untilMs }) => (untilMs > Date.now() ? oids : [])));
  if (leaving.has(oid) || sources.some((source) => leaving.has(nameOf(source)))) return false;
  const isThere = async (source: Source) => (await objects.store.size(objects.keyOf(source))) === source.size;
  return (await pMap(sources, isThere, { concurrency: OBJECTS_AT_ONCE })).every(Boolean);
}

/** Each tier is sixteen times the size of the last, so a byte is copied a few times at most. */
async function packsToCombine(objects: FileObjects, pieces: Piece[]): Promise<Set<string>> {
  const small = [...bySource(pieces.filter((piece) => piece.source !== undefined)).values()]
    .map((extents) => ({ source: (extents[0] as Extent).source, usedBytes: lengthOf(extents) }))
    .filter(({ source }) => source.pack && source.size < MAX_COMBINED_BYTES);
  const tiers = groupBy(small, ({ usedBytes }) => Math.floor(Math.log2(usedBytes) / 4));
  const packs = [...tiers.values()].flatMap((tier) => (tier.length < PACKS_PER_TIER ? [] : tier));
  // A copy gets a hash of its own, which would hide damage.
  const sound = await pMap(packs, ({ source }) => objects.isSound(source), { concurrency: 4 });
  return new Set(packs.filter((_, index) => sound[index]).map(({ source }) => nameOf(source)));
}

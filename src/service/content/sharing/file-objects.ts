import { createHash, randomBytes } from "node:crypto";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import pMap, { pMapIterable } from "p-map";
import { cutterOf, groupsOf } from "../../../collections/spans.ts";
import { fallBackTo, hasCode } from "../../../model/errors.ts";
import { lengthOf, MIN_SHARED_BYTES, type Span } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import {
  type Bytes,
  type Listed,
  type ObjectStore,
  WrongSize,
} from "../../../storage/objects/object-store.ts";
import { EndedEarly } from "../../../system/byte-reader.ts";
import {
  bySource,
  decodeLayout,
  type Extent,
  encodeLayout,
  type Layout,
  type Source,
  sourcesOf,
} from "./layout.ts";

/** Whole files and layouts are named by the file's hash, and so are the sums and chunk lists that can be made again. */
export type Folder = "lfs" | "layouts" | "packs" | "sums" | "chunks";

/** The objects that hold a project's bytes, each by its name. */
export type Listing = Record<"lfs" | "layouts" | "packs", Map<string, Listed>>;

/** How a file is stored. A whole copy counts before a layout, so uploading one mends the file. */
export interface Stored {
  /** -1 for a layout that is damaged. */
  size: number;
  layout?: Layout;
}

export const OBJECTS_AT_ONCE = 16;
const WINDOW_BYTES = 4 * 1024 ** 2;
/** Reading this much in vain is cheaper than another request. */
const GAP_BYTES = 256 * 1024;

const ifGone = fallBackTo(undefined, "not-found");

/** What one process remembers of the objects of all projects. */
export class ObjectCaches {
  /** By key and revision. */
  readonly layouts = new LRUCache<string, Layout>({
    maxSize: 64 * 1024 ** 2,
    sizeCalculation: ({ extents }) => 500 + 200 * extents.length,
  });
  readonly settledPacks = new LRUCache<string, true>({ maxSize: 100_000, sizeCalculation: () => 1 });
}

/** The objects that hold a project's large files. Nothing that is read here has been checked against a hash. */
export class FileObjects {
  constructor(
    readonly store: ObjectStore,
    readonly project: string,
    readonly caches: ObjectCaches,
  ) {}

  key(folder: Folder, name: string): string {
    return `${this.project}/${folder}/${name}`;
  }

  keyOf({ oid, pack }: Source): string {
    return pack ? this.key("packs", pack) : this.key("lfs", oid);
  }

  /** By name. */
  async list(folder: Folder): Promise<Map<string, Listed>> {
    const listed = await this.store.list(this.key(folder, ""));
    return new Map(listed.map((object) => [basename(object.key), object]));
  }

  /** In this order, a file that is being deduplicated is in at least one folder. */
  async listAll(): Promise<Listing> {
    return {
      lfs: await this.list("lfs"),
      layouts: await this.list("layouts"),
      packs: await this.list("packs"),
    };
  }

  async locate(file: Pointer): Promise<Stored | undefined> {
    const size = await this.store.size(this.key("lfs", file.oid));
    return size === undefined ? this.locateShared(file) : { size };
  }

  private async locateShared(file: Pointer): Promise<Stored | undefined> {
    return file.size < MIN_SHARED_BYTES ? undefined : this.locateLayout(file.oid);
  }

  async locateLayout(oid: string): Promise<Stored | undefined> {
    const bytes = await this.readAll(this.key("layouts", oid)).catch(ifGone);
    const layout = bytes && decodeLayout(oid, bytes);
    return bytes && { size: layout?.size ?? -1, layout };
  }

  /** Every sound layout, by its file's hash. */
  async allLayouts(): Promise<Map<string, Layout>> {
    const read = async ([oid, { key, revision }]: [string, Listed]) => {
      const { layouts } = this.caches;
      const layout = layouts.get(`${key} ${revision}`) ?? (await this.locateLayout(oid))?.layout;
      layouts.set(`${key} ${revision}`, layout);
      return layout ? [[oid, layout] as const] : [];
    };
    return new Map((await pMap(await this.list("layouts"), read, { concurrency: OBJECTS_AT_ONCE })).flat());
  }

  putLayout(layout: Layout): Promise<void> {
    return this.store.put(this.key("layouts", layout.oid), [encodeLayout(layout)]);
  }

  /** No name is used twice, so a pack that is being removed never comes back. `owner` starts its name. */
  async putPack(owner: string, bytes: Bytes): Promise<Required<Source>> {
    const [pack, sha256] = [`${owner}-${randomBytes(8).toString("hex")}`, createHash("sha256")];
    let size = 0;
    async function* counted() {
      for await (const piece of bytes) {
        sha256.update(piece);
        size += piece.length;
        yield piece;
      }
    }
    await this.store.put(this.key("packs", pack), counted());
    return { oid: sha256.digest("hex"), size, pack };
  }

  /** Changes whenever an object that holds the file's bytes is rewritten or lost. */
  async revision(file: Pointer): Promise<string | undefined> {
    const whole = await this.store.revision(this.key("lfs", file.oid));
    if (whole !== undefined || file.size < MIN_SHARED_BYTES) return whole;
    const sources = sourcesOf((await this.locateLayout(file.oid))?.layout?.extents ?? []);
    const keys = [this.key("layouts", file.oid), ...sources.map((source) => this.keyOf(source))];
    return (await pMap(keys, (key) => this.store.revision(key), { concurrency: OBJECTS_AT_ONCE })).join();
  }

  /**
   * Carries on from wherever the bytes are now, if collection or deduplication moves them meanwhile.
   * Fails with `not-found` or `WrongSize` unless the file is stored, but an empty span is never looked for.
   */
  async *read(file: Pointer, { start, length }: Span): AsyncGenerator<Buffer> {
    let now: Stored = { size: file.size };
    for (let left = length; left > 0; ) {
      const span = { start: start + length - left, length: left };
      try {
        const pieces = now.layout
          ? this.readExtents(cutterOf(now.layout.extents)(span))
          : await this.store.read(this.key("lfs", file.oid), rangeOf(span), file.size);
        for await (const piece of pieces) {
          left -= piece.length;
          yield piece;
        }
        return;
      } catch (error) {
        if (!hasCode(error, "not-found")) throw error;
        const moved = await (now.layout ? this.locate(file) : this.locateShared(file));
        if (!moved || isDeepStrictEqual(moved, now)) throw error;
        if (moved.size !== file.size) throw new WrongSize();
        now = moved;
      }
    }
  }

  /** Fails with `not-found` if a source is gone, and with `EndedEarly` if one is too short. */
  async *readExtents(extents: Extent[]): AsyncGenerator<Buffer> {
    const cut = cutterOf(extents);
    const count = Math.ceil(lengthOf(extents) / WINDOW_BYTES);
    const starts = Array.from({ length: count }, (_, index) => index * WINDOW_BYTES);
    const read = (start: number) => this.readWindow(cut({ start, length: WINDOW_BYTES }));
    for await (const pieces of pMapIterable(starts, read, { concurrency: 2 })) yield* pieces;
  }

  /** Whether all of a source has its hash. */
  async isSound(source: Source, pace?: (bytes: number) => unknown): Promise<boolean> {
    const sha256 = createHash("sha256");
    for await (const piece of (await this.store.read(this.keyOf(source)).catch(ifGone)) ?? []) {
      sha256.update(piece);
      await pace?.(piece.length);
    }
    return sha256.digest("hex") === source.oid;
  }

  async readAll(key: string, span?: Span): Promise<Buffer> {
    return Buffer.concat(await (await this.store.read(key, span && rangeOf(span))).toArray());
  }

  /** One request serves all the extents that lie near each other in a source. */
  private async readWindow(extents: Extent[]): Promise<Buffer[]> {
    // However scattered the extents are, no more than a few windows are read in vain.
    const gap = Math.min(GAP_BYTES, (4 * WINDOW_BYTES) / extents.length);
    const requests = [...bySource(extents).values()].flatMap((own) => [...groupsOf(own, gap)]);
    const pieces = new Map<Extent, Buffer>();
    const fetch = async ([span, served]: (typeof requests)[number]) => {
      const bytes = await this.readAll(this.keyOf((served[0] as Extent).source), span);
      if (bytes.length < span.length) throw new EndedEarly("An object is too short.");
      for (const extent of served)
        pieces.set(extent, bytes.subarray(extent.start - span.start).subarray(0, extent.length));
    };
    await pMap(requests, fetch, { concurrency: OBJECTS_AT_ONCE });
    return extents.map((extent) => pieces.get(extent) as Buffer);
  }
}

/** The hash of the file that a pack was written for. */
export function ownerOfPack(name: string): string {
  return name.slice(0, name.indexOf("-"));
}

function rangeOf({ start, length }: Span) {
  return { start, end: start + length - 1 };
}

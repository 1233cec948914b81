// A file that shares bytes with others is stored as a layout: a list of spans of objects that never change.

import { gunzipSync, gzipSync } from "node:zlib";
import { groupBy } from "../../../collections/group-by.ts";
import { cutterOf } from "../../../collections/spans.ts";
import { lengthOf, type Span } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { quietly } from "../../../system/files.ts";

/** An object that layouts take bytes from, with the hash and size of all of it: a whole file, or else a pack. */
export interface Source extends Pointer {
  pack?: string;
}

export interface Extent extends Span {
  source: Source;
}

export interface Layout extends Pointer {
  /** The pack that was written with it, for its new bytes. That may be empty, or have been replaced since. */
  own?: Source;
  extents: Extent[];
}

/** Unique within a project. */
export function nameOf({ pack, oid }: Source): string {
  return pack ?? oid;
}

export function wholeExtent({ oid, size }: Pointer): Extent {
  return { source: { oid, size }, start: 0, length: size };
}

/** By the name of each source, the extents that lie in it. */
export function bySource(extents: Extent[]): Map<string, Extent[]> {
  return groupBy(extents, ({ source }) => nameOf(source));
}

export function sourcesOf(extents: Extent[]): Source[] {
  return [...new Map(extents.map(({ source }) => [nameOf(source), source])).values()];
}

/** The other files whose layouts take bytes from where any of `oids` does. */
export function filesSharingWith(layouts: Map<string, Layout>, oids: string[]): string[] {
  const namesIn = (oid: string) => sourcesOf(layouts.get(oid)?.extents ?? []).map(nameOf);
  const names = new Set([...oids, ...oids.flatMap(namesIn)]);
  return [...layouts.keys()].filter((oid) => !names.has(oid) && namesIn(oid).some((name) => names.has(name)));
}

/** Makes one extent of neighbours that follow each other in one source. */
export function joinExtents(extents: Extent[]): Extent[] {
  const joined: Extent[] = [];
  for (const extent of extents) {
    const last = joined.at(-1);
    if (last && nameOf(last.source) === nameOf(extent.source) && last.start + last.length === extent.start)
      last.length += extent.length;
    else joined.push({ ...extent });
  }
  return joined;
}

/** Says where the bytes of a span of some source are to be found instead. */
export type Move = (span: Span) => Extent[];

/** For a source of which `kept` were copied, in order, to `pack`. */
export function moveToPack(kept: Span[], pack: Source): Move {
  let [end, packed] = [0, 0];
  const stretches = kept.flatMap(({ start, length }) => {
    // No extent lies in a gap, so where its bytes would be does not matter.
    const gap = { source: pack, start: 0, length: start - end };
    [end, packed] = [start + length, packed + length];
    return [gap, { source: pack, start: packed - length, length }];
  });
  return cutterOf(stretches);
}

/** The same file, read from other objects. `moves` are by the names of sources. */
export function withMoves(layout: Layout, moves: Map<string, Move>): Layout {
  const extents = layout.extents.flatMap((extent) => moves.get(nameOf(extent.source))?.(extent) ?? extent);
  return { ...layout, extents: joinExtents(extents) };
}

/** JSON in gzip, whose checksum tells a damaged layout from a sound one. */
export function encodeLayout({ oid, size, own, extents }: Layout): Buffer {
  const sources = sourcesOf(extents);
  const numbers = new Map(sources.map((source, number) => [nameOf(source), number]));
  const rows = extents.map(({ source, start, length }) => [numbers.get(nameOf(source)), start, length]);
  return gzipSync(JSON.stringify({ oid, size, own, sources, extents: rows }), { level: 1 });
}

/** Undefined unless these bytes are a sound layout of the file `oid`. */
export function decodeLayout(oid: string, bytes: Buffer): Layout | undefined {
  return quietly(() => {
    const { sources, extents: rows, ...file } = JSON.parse(gunzipSync(bytes).toString());
    const extents = (rows as [number, number, number][]).map(([number, start, length]) => ({
      source: sources[number],
      start,
      length,
    }));
    return file.oid === oid && lengthOf(extents) === file.size ? { ...file, extents } : undefined;
  });
}

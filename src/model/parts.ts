// How one large file is described in terms of others.

import type { Pointer } from "./pointer.ts";

/** A smaller file is always moved and stored whole. */
export const MIN_SHARED_BYTES = 256 * 1024;
/** Starts a link that holds its file's bytes. */
export const INLINE_PREFIX = "data:;base64,";
/** A shorter upload simply starts again when it breaks off. */
export const MIN_RESUMED_BYTES = 8 * 1024 ** 2;
/** A file that has the last bytes of another in the same place is probably that file with more at its end. */
export const END_BYTES = 256;
export const CHUNK_RECORD_BYTES = 16;
/** In one patch. */
export const MAX_PARTS = 50_000;
/** In one request for spans of a file. */
export const MAX_SPANS = 10_000;

export interface Span {
  start: number;
  length: number;
}

/** A stretch of a file: a copy of a span of another file, or else the next of its new bytes. */
export type Part<From = Pointer> = (Span & { from: From }) | { length: number; from?: undefined };

export function lengthOf(stretches: { length: number }[]): number {
  return stretches.reduce((total, { length }) => total + length, 0);
}

/** With less in common, a whole file is simpler to read and costs about the same. */
export function isWorthSharing(parts: Part<unknown>[]): boolean {
  return lengthOf(parts.filter(({ from }) => from !== undefined)) >= lengthOf(parts) / 8;
}

export function appendedTo<From extends { size: number }>(from: From, size: number): Part<From>[] {
  return [{ from, start: 0, length: from.size }, { length: size - from.size }];
}

/** Where the new bytes lie in the file that `parts` make. */
export function newSpans(parts: Part<unknown>[]): Span[] {
  let end = 0;
  return parts.flatMap(({ from, length }) => {
    end += length;
    return from === undefined ? { start: end - length, length } : [];
  });
}

interface Chunk<From> extends Span {
  key: string;
  from: From;
  next?: Chunk<From>;
}

/** The parts of the file with the chunk list `list`. Whatever one of `others` has is copied from the first that does. */
export function partsFrom<From>(list: Uint8Array, others: { from: From; list: Uint8Array }[]): Part<From>[] {
  const held = others.flatMap((other) => chunksIn(other.list, other.from));
  const byKey = new Map(held.reverse().map((chunk) => [chunk.key, chunk]));
  const parts: Part<From>[] = [];
  let match: Chunk<From> | undefined;
  for (const { key, length } of chunksIn(list, undefined)) {
    // Where a chunk occurs more than once, the one that continues the last part keeps the parts few.
    const isNext = match?.next?.key === key;
    match = isNext ? match?.next : byKey.get(key);
    const last = parts.at(-1);
    if (last && (isNext || (!match && last.from === undefined))) last.length += length;
    else parts.push(match ? { from: match.from, start: match.start, length } : { length });
  }
  return parts;
}

function chunksIn<From>(list: Uint8Array, from: From): Chunk<From>[] {
  const view = new DataView(list.buffer, list.byteOffset, list.length);
  const chunks: Chunk<From>[] = [];
  for (let at = 0; at + CHUNK_RECORD_BYTES <= list.length; at += CHUNK_RECORD_BYTES) {
    const key = String.fromCharCode(...list.subarray(at, at + CHUNK_RECORD_BYTES));
    const last = chunks.at(-1);
    const chunk = { key, from, start: last ? last.start + last.length : 0, length: view.getUint32(at) };
    if (last) last.next = chunk;
    chunks.push(chunk);
  }
  return chunks;
}

/** A sample is the start of a chunk's hash, as a number. Files with one in common probably have much else in common. */
function samplesIn(list: Uint8Array): number[] {
  const view = new DataView(list.buffer, list.byteOffset, list.length);
  return Array.from({ length: list.length / CHUNK_RECORD_BYTES }, (_, index) => {
    const at = index * CHUNK_RECORD_BYTES + 4;
    return view.getUint32(at) * 2 ** 16 + view.getUint16(at + 4);
  });
}

/** The first `MIN_SHARED_BYTES` of a file are enough for these. */
export function firstSamples(list: Uint8Array): number[] {
  return samplesIn(list.subarray(0, 4 * CHUNK_RECORD_BYTES));
}

/** The first samples, and the smallest. Similar files agree on most of the smallest, wherever they differ. */
export function samplesOf(list: Uint8Array): number[] {
  return [...new Set([...firstSamples(list), ...Float64Array.from(samplesIn(list)).sort().subarray(0, 12)])];
}

import type { Span } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";

/** How long a server may say nothing before a request fails. */
export const SILENCE_MS = 120_000;

export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string | Uint8Array | Blob | AsyncIterable<Uint8Array>;
  signal?: AbortSignal;
  /** Told how much of a blob or a stream has gone out. */
  onSent?(bytes: number): void;
}

export interface HttpResponse {
  status: number;
  header(name: string): string | undefined;
  body: AsyncIterable<Uint8Array>;
  /** Names a proxy that may have made this reply itself. */
  proxy?: string;
}

/** Sends one request. It, and the reply's body, fail with `NetworkFailure` when the network does. */
export type Transport = (request: HttpRequest) => Promise<HttpResponse>;

/** Bytes whose hash is known, and which can be sent more than once. */
export interface Sendable extends Pointer {
  body(span?: Span): Blob | AsyncIterable<Uint8Array>;
  /** The chunk list of its first `length` bytes, or of all. Absent in a browser, which sends files whole. */
  listChunks?(length?: number): Promise<Uint8Array>;
}

export interface Spooled extends Sendable {
  close(): Promise<void>;
}

/** Reads `chunks` once, in constant memory. `original` is the blob that they come from, if there is one. */
export type Spool = (chunks: AsyncIterable<Uint8Array>, original?: Blob) => Promise<Spooled>;

/** Not every browser can iterate a `ReadableStream`. */
export async function* chunksOf<T = Uint8Array>(
  source: Blob | ReadableStream<T> | AsyncIterable<T>,
): AsyncGenerator<T, void> {
  if (Symbol.asyncIterator in source) return yield* source;
  const reader = ("stream" in source ? source.stream() : (source as ReadableStream)).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

export async function bytesOf({ body }: Pick<HttpResponse, "body">): Promise<Uint8Array> {
  const chunks = [];
  for await (const chunk of body) chunks.push(chunk);
  return joined(chunks);
}

export function joined(chunks: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}

export async function jsonOf<T>(response: HttpResponse): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await bytesOf(response)));
}

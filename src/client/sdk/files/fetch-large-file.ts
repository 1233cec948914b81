import { createHash } from "node:crypto";
import { closeSync, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import type { Link } from "../../../api/lfs.ts";
import { cutterOf } from "../../../collections/spans.ts";
import { listChunks } from "../../../model/chunks.ts";
import { CairnError, hasCode } from "../../../model/errors.ts";
import {
  appendedTo,
  END_BYTES,
  INLINE_PREFIX,
  isWorthSharing,
  MAX_SPANS,
  MIN_SHARED_BYTES,
  newSpans,
  type Part,
  partsFrom,
  type Span,
} from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { ByteReader, EndedEarly } from "../../../system/byte-reader.ts";
import { quietly } from "../../../system/files.ts";
import { writeStream } from "../../../system/write-stream.ts";
import type { ApiClient } from "../api-client.ts";
import { bytesOf } from "../http/transport.ts";
import { readChunks, readSpan } from "./disk-file.ts";

interface Fetching {
  project: ApiClient;
  pointer: Pointer;
  link: Link;
  /** Where it goes. What an earlier try left there is continued. */
  file: string;
  /** A file on this machine that may have much in common with it. */
  similar?: string;
  moved(bytes: number): void;
}

/** Gives a file's bytes from an offset on. */
type Source = (offset: number) => AsyncIterable<Uint8Array>;
type Local = { file: string; size: number };

/** Fetches what this machine lacks of a file. The hash is checked, so a wrong guess costs only another try. */
export async function fetchLargeFile(fetching: Fetching): Promise<void> {
  const { project, pointer, link } = fetching;
  if (link.href.startsWith(INLINE_PREFIX)) return saveInline(fetching);
  try {
    for await (const parts of partsOnDisk(fetching))
      if (await fill(fetching, (offset) => assemble(fetching, parts, offset))) return;
  } catch (error) {
    // The similar file has changed, or the server gives no parts of this one.
    if (!(error instanceof EndedEarly) && !hasCode(error, "ENOENT", "EACCES", "EISDIR", "not-found"))
      throw error;
  }
  async function* whole(offset: number) {
    const headers = { ...link.header, ...(offset > 0 && { range: `bytes=${offset}-` }) };
    yield* (await project.connection.send({ method: "GET", url: link.href, headers })).body;
  }
  // A partial file from an earlier try may be damaged, so a wrong hash is retried once from the start.
  if ((await fill(fetching, whole)) || (await fill(fetching, whole))) return;
  throw wrongHash(pointer);
}

function saveInline({ pointer, link, file }: Fetching): void {
  const bytes = Buffer.from(link.href.slice(INLINE_PREFIX.length), "base64");
  if (createHash("sha256").update(bytes).digest("hex") !== pointer.oid) throw wrongHash(pointer);
  writeFileSync(file, bytes);
}

function wrongHash({ oid }: Pointer): CairnError {
  return new CairnError("damaged", `The download of the large file ${oid} has the wrong hash.`, {
    hint: "Give a sound copy to `cairn mend FILE`, and have the operator run `cairn verify`.",
  });
}

/** Completes the file. One that then has the wrong hash is removed. */
async function fill({ file, pointer, moved }: Fetching, source: Source): Promise<boolean> {
  const hash = createHash("sha256");
  let held = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (held > 0) for await (const chunk of readChunks(file)) hash.update(chunk);
  async function* counted() {
    for await (const chunk of source(held)) {
      hash.update(chunk);
      held += chunk.length;
      moved(held);
      yield chunk;
    }
  }
  if (held < pointer.size) {
    const descriptor = openSync(file, "a");
    await writeStream(descriptor, counted()).finally(() => closeSync(descriptor));
  }
  const isRight = hash.digest("hex") === pointer.oid;
  if (!isRight) rmSync(file, { force: true });
  return isRight;
}

/** Ways to make the file from the similar one. The cheapest to find comes first. */
async function* partsOnDisk(fetching: Fetching): AsyncGenerator<Part<Local>[]> {
  const { project, pointer, similar: file } = fetching;
  const stats = file === undefined ? undefined : quietly(() => statSync(file));
  if (!file || !stats?.isFile() || Math.min(stats.size, pointer.size) < MIN_SHARED_BYTES) return;
  const from = { file, size: stats.size };
  if (from.size < pointer.size) {
    const end = { start: from.size - END_BYTES, length: END_BYTES };
    const [theirs, own] = [fetchSpans(fetching, [end]), readSpan(file, end)].map((body) => bytesOf({ body }));
    const ends = await Promise.all([theirs, own] as Promise<Uint8Array>[]);
    if (Buffer.compare(...(ends as [Uint8Array, Uint8Array])) === 0) yield appendedTo(from, pointer.size);
  }
  const request = project.requestFor("listChunks", { params: { oid: pointer.oid } });
  const [wanted, list] = await Promise.all([
    project.connection.request(request, bytesOf),
    listChunks(readChunks(file)),
  ]);
  const parts = partsFrom(wanted, [{ from, list }]);
  if (isWorthSharing(parts)) yield parts;
}

async function* assemble(fetching: Fetching, parts: Part<Local>[], offset: number) {
  const rest = cutterOf(parts)({ start: offset, length: fetching.pointer.size - offset });
  const spans = newSpans(rest).map(({ start, length }) => ({ start: start + offset, length }));
  const replies = fetchSpans(fetching, spans);
  const fetched = new ByteReader(replies);
  try {
    for (const part of rest) yield* part.from ? readSpan(part.from.file, part) : fetched.stream(part.length);
    await fetched.atEnd();
  } finally {
    await replies.return();
  }
}

async function* fetchSpans({ project, pointer }: Fetching, all: Span[]): AsyncGenerator<Uint8Array, void> {
  for (let first = 0; first < all.length; first += MAX_SPANS) {
    const input = { params: { oid: pointer.oid }, body: { spans: all.slice(first, first + MAX_SPANS) } };
    yield* await project.connection.request(project.requestFor("readSpans", input), async ({ body }) => body);
  }
}

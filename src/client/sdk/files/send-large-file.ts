import type { PatchBase } from "../../../api/lfs.ts";
import { hasCode } from "../../../model/errors.ts";
import {
  appendedTo,
  END_BYTES,
  isWorthSharing,
  lengthOf,
  MAX_PARTS,
  MIN_RESUMED_BYTES,
  newSpans,
  type Part,
  partsFrom,
  type Span,
} from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { ApiClient } from "../api-client.ts";
import { type LfsLinks, type OfferedLink, TooSlow } from "../http/lfs-links.ts";
import { bytesOf, chunksOf, type Sendable } from "../http/transport.ts";

interface Sending {
  project: ApiClient;
  links: LfsLinks;
  file: Sendable & { path?: string };
  /** Told how many of the file's bytes need no more sending. */
  onSent(bytes: number): void;
  signal?: AbortSignal;
}

interface Patch {
  base: Pointer;
  parts: Part[];
}

/** An upload straight to the object store is judged by its pace after this long. */
const TRIAL_MS = 2000;
/** That store keeps nothing of a broken upload, so one that would take longer than this goes through the server. */
const MAX_DIRECT_MS = 15_000;

/** Sends what the server lacks of a file. It checks the hash, so a wrong guess at what it has costs only another try. */
export async function sendLargeFile(sending: Sending, link: OfferedLink | undefined): Promise<void> {
  const { links, file } = sending;
  const isSent = (first: OfferedLink | undefined, patch: Patch) =>
    send(sending, first, patch).then(() => true, notIfRefused);
  for await (const patch of patchesFor(sending, link?.base)) if (await isSent(link, patch)) return;
  const [whole] = link?.base ? await links.request([file], { isWhole: true }) : [link];
  const isResumed = whole?.partial?.length;
  // What an earlier try left may be torn, and the server has then dropped it.
  await send(sending, whole).catch(async (error) => {
    if (!isResumed || !hasCode(error, "invalid")) throw error;
    await send(sending, (await links.request([file], { isWhole: true }))[0]);
  });
}

function notIfRefused(error: unknown): false {
  if (hasCode(error, "invalid", "damaged", "not-found")) return false;
  throw error;
}

/** The cheapest to make comes first. */
async function* patchesFor({ project, file, signal }: Sending, base?: PatchBase): AsyncGenerator<Patch> {
  if (!base || !file.listChunks) return;
  if (file.size > base.size) {
    const end = await bytesOf({
      body: chunksOf(file.body({ start: base.size - END_BYTES, length: END_BYTES })),
    });
    if (btoa(String.fromCharCode(...end)) === base.end) yield { base, parts: appendedTo(base, file.size) };
  }
  const request = project.requestFor("listChunks", { params: { oid: base.oid }, signal });
  const [own, list] = await Promise.all([
    file.listChunks(),
    project.connection.request(request, bytesOf).catch(notIfRefused),
  ]);
  const parts = list && partsFrom<Pointer>(own, [{ from: base, list }]);
  if (parts && isWorthSharing(parts) && parts.length <= MAX_PARTS) yield { base, parts };
}

function send(sending: Sending, first: OfferedLink | undefined, patch?: Patch): Promise<void> {
  const { project, links, file, onSent, signal } = sending;
  const rows = patch?.parts.map((part) => (part.from ? [part.length, part.start] : [part.length]));
  const header = new TextEncoder().encode(rows ? `${JSON.stringify(rows)}\n` : "");
  const spans = patch ? newSpans(patch.parts) : [{ start: 0, length: file.size }];
  const length = header.length + lengthOf(spans);
  let tries = 0;
  return links.use(file, first, async (given, isDirect) => {
    // After a break, the server says how much it has.
    const isRenewed = tries++ > 0 && length >= MIN_RESUMED_BYTES;
    const [link] = isRenewed ? await links.request([file], { direct: false, isWhole: true }) : [given];
    if (!link) return;
    const received = link.partial?.find((partial) => partial.length === length)?.received ?? 0;
    const offset = Math.min(received, length - 1);
    const query = (patch ? `&base=${patch.base.oid}` : "") + (offset > 0 ? `&offset=${offset}` : "");
    const isTimed = isDirect && !isRenewed && length >= MIN_RESUMED_BYTES;
    const startedMs = performance.now();
    const request = {
      method: "PUT",
      url: link.href + query,
      headers: { ...link.header, "content-length": String(length - offset) },
      body: patch
        ? patchBody(file, header, spans, offset)
        : file.body({ start: offset, length: length - offset }),
      onSent(bytes: number) {
        onSent(Math.max(file.size - length + offset + bytes, 0));
        if (isTimed && isTooSlow(performance.now() - startedMs, bytes / length)) throw new TooSlow();
      },
      signal,
    };
    await bytesOf(await project.connection.send(request));
  });
}

/** Once half has gone, starting again would cost more than a break could. */
function isTooSlow(spentMs: number, share: number): boolean {
  return spentMs > TRIAL_MS && share < 0.5 && spentMs / share > MAX_DIRECT_MS;
}

async function* patchBody(file: Sendable, header: Uint8Array, spans: Span[], offset: number) {
  yield header.subarray(offset);
  let skipped = Math.max(offset - header.length, 0);
  for (const { start, length } of spans) {
    if (skipped < length) yield* chunksOf(file.body({ start: start + skipped, length: length - skipped }));
    skipped = Math.max(skipped - length, 0);
  }
}

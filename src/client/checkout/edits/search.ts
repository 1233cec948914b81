import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { excerptOf } from "../../../api/excerpt.ts";
import type {
  Coverage,
  FindReply,
  FindRequest,
  GrepReply,
  GrepRequest,
  Unsearched,
} from "../../../api/search.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { belongsInLfs } from "../../../model/content.ts";
import { DEFAULT_CONTRACT } from "../../../model/contract.ts";
import { isMarkupDocument } from "../../../model/document.ts";
import { CairnError } from "../../../model/errors.ts";
import { byPath, withinAny } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import type { Excerpt, ExcerptQuery } from "../../../model/schemas/excerpt.ts";
import { statInside } from "../../folder/disk.ts";
import type { Checkout, Status } from "../checkout.ts";
import { isUntouched } from "./untouched.ts";

const MAX_EDITS_NAMED = 100;
const MAX_DRAFTS = 1000;
const MAX_DRAFT_BYTES = 8 * 1024 ** 2;

/** Searches the head with the checkout's unsubmitted edits laid over it, and names those that it cannot read. */
export async function grepIn(checkout: Checkout, request: GrepRequest): Promise<GrepReply> {
  const { project, dir } = checkout;
  const [reply, { changed }] = await Promise.all([project.grep(request), checkout.status()]);
  const edited = new Set(changed.map(({ path }) => path));
  const drafts = draftsOf(dir, [...edited].filter(isAmong(request.paths)));
  const local = drafts.length > 0 ? await project.grep({ ...request, drafts }) : undefined;
  const { limit = 100 } = request;
  let truncated = reply.truncated || Boolean(local?.truncated);
  const overlaid = <Item extends { path: string }>(saved: Item[] = [], own: Item[] = []) => {
    const all = [...saved.filter(({ path }) => !edited.has(path)), ...own].sort(byPath);
    truncated ||= all.length > limit;
    return all.slice(0, limit);
  };
  const searched = new Set(drafts.map(({ path }) => path));
  const unread = changed.filter(({ path, status }) => status !== "deleted" && !searched.has(path));
  return {
    matches: overlaid(reply.matches, local?.matches),
    files: request.only && overlaid(reply.files, local?.files),
    truncated,
    ...withEdits(reply, unread, request.paths),
  };
}

export async function findIn(checkout: Checkout, request: FindRequest): Promise<FindReply> {
  const [reply, { changed }] = await Promise.all([checkout.project.find(request), checkout.status()]);
  return withoutOldPassages(reply, changed, request.paths);
}

/** Reads the head, or the working file if it has unsubmitted edits. */
export async function excerptIn(
  checkout: Checkout,
  path: string,
  query: ExcerptQuery = {},
): Promise<Excerpt> {
  const isEdited =
    query.at === undefined &&
    !(await isUntouched(checkout, path)) &&
    (await checkout.status()).changed.some((edit) => edit.path === path);
  return isEdited ? editedExcerpt(checkout.dir, path, query) : checkout.project.excerpt(path, query);
}

export async function editedExcerpt(root: string, path: string, query: ExcerptQuery): Promise<Excerpt> {
  const bytes = workingText(root, path);
  if (bytes && isUtf8(bytes)) return excerptOf({ path, paged: false, chunks: Readable.from([bytes]) }, query);
  throw new CairnError(
    "not-found",
    `${JSON.stringify(path)} was changed in this checkout, and has no text.`,
    {
      hint: "Run `cairn submit` first.",
    },
  );
}

/** An edited file is still likely to be about the same things, so it keeps its rank. */
export function withoutOldPassages(
  reply: FindReply,
  changed: Status["changed"],
  paths?: string[],
): FindReply {
  const edits = new Map(changed.map(({ path, status }) => [path, status]));
  const results = reply.results
    .filter(({ path }) => edits.get(path) !== "deleted")
    .map((found) => (edits.has(found.path) ? { ...found, passages: [] } : found));
  return { results, ...withEdits(reply, changed, paths) };
}

function withEdits(
  { seq, unsearched, unsearchedCount }: Coverage,
  changed: Status["changed"],
  paths?: string[],
): Coverage {
  const isAsked = isAmong(paths);
  const edits = changed.filter(({ path }) => isAsked(path));
  const edited = new Set(edits.map(({ path }) => path));
  const others = unsearched.filter(({ path }) => !edited.has(path));
  const named = edits.slice(0, MAX_EDITS_NAMED).map(
    ({ path, status }): Unsearched => ({
      path,
      status: "unsubmitted",
      reason: `It was ${status} here, and not yet submitted.`,
    }),
  );
  return {
    seq,
    unsearched: [...named, ...others],
    unsearchedCount: unsearchedCount - unsearched.length + others.length + edits.length,
  };
}

/** A search that names no paths covers them all. */
function isAmong(paths?: string[]): (path: string) => boolean {
  return withinAny(paths?.length ? paths : [""]);
}

/** A working file's bytes, if it is text that Git would hold. */
function workingText(root: string, path: string): Buffer | undefined {
  const { maxTextBytes } = DEFAULT_CONTRACT;
  const stats = statInside(root, path);
  if (!stats?.isFile() || stats.size > maxTextBytes) return undefined;
  const bytes = readFileSync(join(root, path));
  return belongsInLfs(path, bytes, maxTextBytes) || parsePointer(bytes) ? undefined : bytes;
}

/** As many of these edited files as one request carries, of those that need no parsing. */
function draftsOf(root: string, paths: string[]): NonNullable<GrepRequest["drafts"]> {
  const drafts = [];
  let room = MAX_DRAFT_BYTES;
  for (const path of paths.slice(0, MAX_DRAFTS)) {
    const bytes = path === ATTRIBUTES || isMarkupDocument(path) ? undefined : workingText(root, path);
    if (!bytes || bytes.length > room) continue;
    room -= bytes.length;
    drafts.push({ path, base64: bytes.toString("base64") });
  }
  return drafts;
}

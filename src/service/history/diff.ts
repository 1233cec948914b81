import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Query } from "../../api/endpoint.ts";
import type { historyEndpoints } from "../../api/history.ts";
import { OverLimit } from "../../jobs/pool.ts";
import { type Comparable, type DiffBounds, diffPage } from "../../merge/diff/diff.ts";
import { type FileDifference, withRenames } from "../../merge/diff/renames.ts";
import { isAppendable } from "../../merge/formats.ts";
import { MAX_TEXT_BYTES, MAX_TEXT_MIB } from "../../merge/large/limits.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import type { DocumentFacts } from "../../model/document.ts";
import { utf16Of } from "../../model/encoding.ts";
import { fallBackTo } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import { isTextStart } from "../../model/secrets.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";
import { diffJob, officeEditsJob, type StoredSource, type StoredText } from "./diff-job.ts";
import { Past } from "./past.ts";

/** A document's text passes through the server whole. */
export const MAX_WHOLE_TEXT_MIB = 16;

type Text = { key: string; size: number };

/** Whoever knows the text of large files. */
export interface ParsedTexts {
  results(
    project: Project,
    documents: { path: string; source: string; size: number }[],
  ): Promise<{ row: string; facts: DocumentFacts; text?: Text; isPlainText: boolean }[]>;
  openText(project: Project, row: string, text: Text): Promise<Readable>;
}

type Compared = Pick<Past, "view" | "read" | "content">;
type DiffQuery = Query<typeof historyEndpoints.diff>;

/** By default `to` is the head, and `from` the change before `to`. */
export async function readDiff(view: ProjectView, texts: ParsedTexts, query: DiffQuery): Promise<Diff> {
  const past = new Past(view);
  const { path = "", to = past.view.seq, from = Math.max(to - 1, 0) } = query;
  const later = past.view.at(to);
  if (!(await later.entry(path)) && !(await past.view.at(from).entry(path))) await later.requireEntry(path);
  const inScope = await past.differences(from, to, path);
  // The other name of a renamed file may lie anywhere.
  const mayHaveMoved = path !== "" && inScope.some(({ before, after }) => !before || !after);
  const alterations = await (mayHaveMoved ? past.alterations(from, to) : withRenames(inScope, past));
  return { from, to, ...(await pageOfDiff(past, texts, alterations, query)) };
}

export function pageOfDiff(
  past: Compared,
  texts: ParsedTexts,
  alterations: FileDifference[],
  bounds: DiffBounds = {},
) {
  const { pool } = past.view.project.cell;
  const source: StoredSource = {
    read: (oid) => past.read(oid),
    large: (path, pointer) => textOf(past, texts, path, pointer),
    readText: (path, pointer, length, start) => past.content.readRange({ ...pointer, path }, start, length),
    readLarge: past.content.readLarge,
  };
  return diffPage(alterations, source, bounds, {
    compareFiles: (page, _, room) => diffJob.run(pool, [page, room], source),
    // A file that is too much for a worker still has its hunks.
    listOfficeEdits: (file, _, room) =>
      officeEditsJob
        .runInWorker(pool, [file, room], source)
        .catch((error) => (error instanceof OverLimit ? { bytes: 0 } : Promise.reject(error))),
  });
}

const PENDING: Comparable = {
  compared: "pending",
  pending: true,
  note: "Its text is pending. Ask again in a moment.",
};

/** For a caller that holds the text whole. */
export async function wholeTextOf(
  view: ProjectView,
  texts: ParsedTexts,
  path: string,
  pointer: Pointer,
): Promise<Comparable> {
  const past = new Past(view);
  const { isOwnText, ...found } = await textOf(past, texts, path, pointer);
  if (!isOwnText) return found;
  if (pointer.size > MAX_WHOLE_TEXT_MIB * 1024 ** 2) return tooLong(MAX_WHOLE_TEXT_MIB);
  return { ...found, text: await past.content.readRange({ ...pointer, path }, 0, pointer.size) };
}

async function textOf(
  past: Compared,
  texts: ParsedTexts,
  path: string,
  pointer: Pointer,
): Promise<StoredText> {
  const { project } = past.view;
  const { oid, size } = pointer;
  const ownText =
    size > MAX_TEXT_BYTES ? tooLong(MAX_TEXT_MIB) : { compared: "content" as const, isOwnText: true };
  if (await isSurelyText(past, path, pointer)) return ownText;
  const [result] = await texts.results(project, [{ path, source: oid, size }]);
  const { status = "pending", reason } = result?.facts ?? {};
  if (result?.isPlainText) return ownText;
  if (!result?.text && status === "pending") return PENDING;
  if (!result?.text) return { compared: "nothing", note: `It has no text to compare: ${reason ?? status}` };
  if (result.text.size > MAX_WHOLE_TEXT_MIB * 1024 ** 2) return tooLong(MAX_WHOLE_TEXT_MIB);
  const bytes = await texts
    .openText(project, result.row, result.text)
    .catch(fallBackTo(undefined, "damaged", "not-found"));
  if (!bytes) return PENDING;
  const text = await buffer(bytes);
  const caveat = status === "ready" ? "" : ` It is ${status}: ${reason ?? "some is missing."}`;
  return {
    compared: "parsed-text",
    note: `The parsed text is compared.${caveat}`,
    pending: status === "pending" || undefined,
    text,
  };
}

const tooLong = (mib: number): Comparable => ({
  compared: "nothing",
  note: `Text over ${mib} MiB is not compared.`,
});

/** UTF-16, a log, a table or the result of a merge can be compared without waiting for a parser. */
async function isSurelyText({ content }: Compared, path: string, file: Pointer): Promise<boolean> {
  const start = BINARY_EXTENSIONS.has(extensionOf(path)) ? undefined : await content.sampleIfHeld(file);
  if (!start) return false;
  if (utf16Of(start)) return file.size % 2 === 0;
  return isTextStart(start) && (isAppendable(path) || content.staged.has(file.oid));
}

import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Query } from "../../api/endpoint.ts";
import type { historyEndpoints } from "../../api/history.ts";
import { OverLimit } from "../../jobs/pool.ts";
import {
  type Comparable,
  type DiffBounds,
  type DiffSource,
  diffPage,
  MAX_TEXT_BYTES,
} from "../../merge/diff/diff.ts";
import { type FileDifference, withRenames } from "../../merge/diff/renames.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import type { DocumentFacts } from "../../model/document.ts";
import { utf16Of } from "../../model/encoding.ts";
import { fallBackTo } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Diff } from "../../model/schemas/diff.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";
import { diffJob, officeEditsJob } from "./diff-job.ts";
import { Past } from "./past.ts";

type Text = { key: string; size: number };

/** Whoever knows the text of large files. */
export interface ParsedTexts {
  results(
    project: Project,
    documents: { path: string; source: string; size: number }[],
  ): Promise<{ row: string; facts: DocumentFacts; text?: Text; isPlainText: boolean }[]>;
  openText(project: Project, row: string, text: Text): Promise<Readable>;
}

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
  past: Pick<Past, "view" | "read" | "readLarge">,
  texts: ParsedTexts,
  alterations: FileDifference[],
  bounds: DiffBounds = {},
) {
  const { pool } = past.view.project.cell;
  const source: Required<DiffSource> = {
    read: (oid) => past.read(oid),
    large: (path, pointer) => textOf(past.view.project, texts, path, pointer),
    readLarge: async (pointer) => past.readLarge?.(pointer),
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

export async function textOf(
  project: Project,
  texts: ParsedTexts,
  path: string,
  { oid, size }: Pointer,
): Promise<Comparable> {
  const [result] = await texts.results(project, [{ path, source: oid, size }]);
  const { status = "pending", reason } = result?.facts ?? {};
  const isOwnText = result?.isPlainText || (await isUtf16(project, path, { oid, size }));
  const stored = isOwnText ? { size } : result?.text;
  if (!stored && status === "pending") return PENDING;
  if (!stored) return { compared: "nothing", note: `It has no text to compare: ${reason ?? status}` };
  if (stored.size > MAX_TEXT_BYTES) return { compared: "nothing", note: "Text over 16 MiB is not compared." };
  if (isOwnText || !result?.text)
    return {
      compared: "content",
      text: await buffer(await project.cell.largeFiles.read(project.id, { oid, size, path })),
    };
  const bytes = await texts
    .openText(project, result.row, result.text)
    .catch(fallBackTo(undefined, "damaged"));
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

/** Git holds UTF-16 to be binary, but its own text can be compared without waiting for a parser. */
async function isUtf16({ cell, id }: Project, path: string, file: Pointer): Promise<boolean> {
  if (BINARY_EXTENSIONS.has(extensionOf(path)) || file.size % 2 === 1) return false;
  const start = cell.largeFiles.peek(id, file, 4);
  return utf16Of(await start.catch(fallBackTo(Buffer.alloc(0), "not-found", "damaged"))) !== undefined;
}

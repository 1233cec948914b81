import type { Query } from "../../api/endpoint.ts";
import type { Blame, historyEndpoints } from "../../api/history.ts";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import { MAX_TEXT_BYTES, MAX_TEXT_MIB } from "../../merge/large/limits.ts";
import { isText } from "../../merge/text/lines.ts";
import { BINARY_EXTENSIONS } from "../../model/content.ts";
import { subjectOf } from "../../model/describe.ts";
import { CairnError } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import { parsePointer } from "../../model/pointer.ts";
import { isTextStart } from "../../model/secrets.ts";
import { shellQuoted } from "../../system/shell.ts";
import { blameJob } from "./blame-job.ts";
import { cellBlameJob } from "./cell-blame-job.ts";
import { ifFreed, type Past } from "./past.ts";
import type { PathChange, Timeline } from "./timeline.ts";

type BlameQuery = Query<typeof historyEndpoints.blame>;

const MAX_VERSIONS = 5000;

/** For a page of a text file's lines or a workbook's cells, the change that last wrote each. A new line ending is no edit. */
export async function blame(timeline: Timeline, path: string, query: BlameQuery): Promise<Blame> {
  const { past } = timeline;
  const { at = past.view.seq, after = 0, limit } = query;
  const version = await past.file(path, at);
  if (!version) await past.view.at(at).requireEntry(path);
  const bytes = version && (await past.read(version.oid));
  const pointer = bytes && parsePointer(bytes);
  const isWorkbook = pointer && officeKindOf(path) === "xlsx";
  if (!bytes || !(isWorkbook || (await hasLines(past, path, bytes)))) throw noLines(path);
  if (pointer && !isWorkbook && pointer.size > MAX_TEXT_BYTES)
    throw noLines(path, `is over ${MAX_TEXT_MIB} MiB`);
  const hits = await timeline.find({ path, at }, MAX_VERSIONS);
  const { pool } = past.view.project.cell;
  const page = { bytes, after, limit, seqs: hits.map(({ seq }) => seq) };
  const before = (position: number) => versionBefore(past, hits, position);
  const { readLarge } = past.content;
  const traced = isWorkbook
    ? await cellBlameJob.runInWorker(pool, page, { before, readLarge })
    : await blameJob.run(pool, page, { before, readLarge });
  if (!traced && !isWorkbook) throw noLines(path, "is damaged, so its lines cannot be read");
  if (!traced)
    throw noLines(path, "is encrypted, damaged, too large or in an old format, so its cells cannot be read");
  const { lines, total, stoppedAt } = traced;
  const seqs = [...new Set(lines.flatMap(({ seq }) => seq ?? []))].sort((a, b) => b - a);
  const changes = await past.changes(seqs);
  const actors = new Map(changes.map(({ seq, actor }) => [seq, actor]));
  return {
    path,
    seq: at,
    lines: lines.map(({ seq, ...content }, offset) => ({
      line: after + offset + 1,
      seq: seq ?? null,
      actor: actors.get(seq ?? 0) ?? null,
      ...content,
    })),
    changes: changes.map(({ paths: _paths, ...change }) => ({
      ...change,
      message: subjectOf(change.message),
    })),
    stoppedAt: lines.some(({ seq }) => seq === undefined) ? (stoppedAt ?? at) : undefined,
    next: after + limit < total ? after + limit : undefined,
  };
}

async function hasLines({ content }: Past, path: string, blob: Buffer): Promise<boolean> {
  const pointer = parsePointer(blob);
  if (!pointer) return isText(blob);
  return !BINARY_EXTENSIONS.has(extensionOf(path)) && isTextStart(await content.sample({ ...pointer, path }));
}

/** Undefined if there was no such file, and null if it is out of reach. */
async function versionBefore(past: Past, hits: PathChange[], position: number) {
  const [{ seq, path }, older] = [hits[position] as PathChange, hits[position + 1]];
  if (!older && hits.length === MAX_VERSIONS) return null;
  const version = await past.file(older?.path ?? path, seq - 1).catch(ifFreed(null));
  return version && past.read(version.oid);
}

function noLines(path: string, why = "is a folder or a binary, so it has no lines"): CairnError {
  return new CairnError("invalid", `${JSON.stringify(path)} ${why}.`, {
    hint: `Run \`cairn log -- ${shellQuoted(path)}\` to see who changed it.`,
  });
}

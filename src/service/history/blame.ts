import { setImmediate as letOthersWork } from "node:timers/promises";
import { Budget, fileBudget, ifOverBudget } from "../../merge/budget.ts";
import { diffLines, type Hunk } from "../../merge/diff-lines.ts";
import { isText, splitLines } from "../../merge/text/lines.ts";
import type { Blame } from "../../model/api/history.ts";
import { isMostlyUtf8 } from "../../model/encoding.ts";
import { CairnError } from "../../model/errors.ts";
import { subjectOf } from "../../model/history/words.ts";
import { shellQuoted } from "../../model/shell.ts";
import { noSuchPath } from "./entry.ts";
import { ifFreed } from "./past.ts";
import type { Hit, Timeline } from "./timeline.ts";

interface BlameQuery {
  at?: number;
  /** The number of the last line already seen. */
  after?: number;
  limit: number;
}

/** A line of the page, and where it stands in the version that the search has got to. */
interface Traced {
  index: number;
  seq?: number;
}

const MAX_VERSIONS = 5000;
const MAX_STEPS = 400_000_000;

/** For a page of a text file's lines, the change that last wrote each. A new line ending is no edit. */
export async function blame(timeline: Timeline, path: string, query: BlameQuery): Promise<Blame> {
  const { past } = timeline;
  const { at = past.head.seq, after = 0, limit } = query;
  const version = await past.file(path, at);
  if (!version && !(await (await past.snapshot(at)).entry(path))) throw noSuchPath(path, at);
  const bytes = version && (await past.read(version.oid));
  if (!bytes || !isText(bytes)) throw noLines(path);
  const { lines } = splitLines(bytes, new Budget(Number.POSITIVE_INFINITY));
  const page = lines.slice(after, after + limit);
  const traced = page.map((_, offset): Traced => ({ index: after + offset }));
  const stoppedAt = await trace(timeline, await timeline.find({ path, at }, MAX_VERSIONS), lines, traced);
  const seqs = [...new Set(traced.flatMap(({ seq }) => seq ?? []))].sort((a, b) => b - a);
  const changes = await past.changes(seqs);
  const actors = new Map(changes.map(({ seq, actor }) => [seq, actor]));
  const encoding = isMostlyUtf8(bytes) ? "utf8" : "latin1";
  return {
    path,
    seq: at,
    lines: traced.map(({ seq }, offset) => ({
      line: after + offset + 1,
      seq: seq ?? null,
      actor: actors.get(seq ?? 0) ?? null,
      text: Buffer.from(page[offset] as string, "latin1").toString(encoding),
    })),
    changes: changes.map(({ paths: _paths, ...change }) => ({
      ...change,
      message: subjectOf(change.message),
    })),
    stoppedAt: traced.some(({ seq }) => seq === undefined) ? (stoppedAt ?? at) : undefined,
    next: after + limit < lines.length ? after + limit : undefined,
  };
}

/** Goes back a version at a time, until every line is placed or the bounds are met. Returns how far it got. */
async function trace({ past }: Timeline, hits: Hit[], newest: string[], traced: Traced[]) {
  const budget = new Budget(MAX_STEPS);
  let [lines, open] = [newest, traced];
  for (const [position, { seq, path }] of hits.entries()) {
    await letOthersWork();
    const older = hits[position + 1];
    if (open.length === 0 || (!older && hits.length === MAX_VERSIONS)) return seq;
    const version = await past.file(older?.path ?? path, seq - 1).catch(ifFreed(null));
    if (version === null) return seq;
    const bytes = version && (await past.read(version.oid));
    try {
      const earlier = bytes && isText(bytes) ? splitLines(bytes, budget).lines : [];
      open = passBack(open, diffLines(earlier, lines, fileBudget(budget)), seq);
      lines = earlier;
    } catch (error) {
      return ifOverBudget(error, seq);
    }
  }
  return hits.at(-1)?.seq;
}

/** Gives `seq` the lines that its hunks wrote, and returns the others, placed in the version before. */
function passBack(open: Traced[], hunks: Hunk[], seq: number): Traced[] {
  let [next, shift] = [0, 0];
  for (const line of open) {
    for (let hunk = hunks[next]; hunk && hunk.newEnd <= line.index; hunk = hunks[++next])
      shift = hunk.oldEnd - hunk.newEnd;
    if (line.index >= (hunks[next]?.newStart ?? Number.POSITIVE_INFINITY)) line.seq = seq;
    else line.index += shift;
  }
  return open.filter((line) => line.seq === undefined);
}

function noLines(path: string): CairnError {
  return new CairnError(
    "invalid",
    `${JSON.stringify(path)} is a folder, a binary or a large file, so it has no lines.`,
    {
      hint: `Run \`cairn log -- ${shellQuoted(path)}\` to see who changed it.`,
    },
  );
}

import { isDeepStrictEqual } from "node:util";
import type { Evidence } from "./evidence.ts";
import { binaryOf, COUNTER, type History } from "./history.ts";
import { digestOf, firstRows, RECORD_FILES } from "./records.ts";

/** Yields one line for each broken promise, starting with the kind of fault. */
export type Check = (history: History, evidence: Evidence) => Iterable<string>;

function* eachChangeOnce({ attempts }: History, { outbox }: Evidence) {
  const landed = new Map<string, number[]>(attempts.map(({ id }) => [id, []]));
  for (const row of outbox.slice(1)) {
    if (!landed.get(row.message)?.push(row.seq)) yield `invented: nobody wrote change ${row.seq}`;
  }
  for (const { id, outcome, seq } of attempts) {
    const seqs = landed.get(id);
    if (seqs.length > 1) yield `doubled: ${id} is at ${seqs}`;
    if (outcome === "refused" && seqs.length > 0) yield `not refused: ${id} is at ${seqs}`;
    if (outcome === "acknowledged" && seqs.length === 0) yield `lost: ${id} is not in the outbox`;
    else if (seq !== undefined && !seqs.includes(seq))
      yield `moved: ${id} was promised ${seq}, and is at ${seqs}`;
  }
}

/** Every log holds the lines of the changes that landed, in their order, and nothing else. */
function* filesFollowOutbox({ attempts }: History, { outbox, files, binaries }: Evidence) {
  const byId = new Map(attempts.map((attempt) => [attempt.id, attempt]));
  const expected = new Map<string, string>();
  let count = 0;
  for (const { message, paths } of outbox) {
    const attempt = byId.get(message);
    if (!attempt) continue;
    const { id, logs, binary, large, records, undoes, counts } = attempt;
    const written = [...logs, binary, large?.path, records?.path, counts && COUNTER].filter(Boolean);
    if (!isDeepStrictEqual(paths.toSorted(), written.sort())) yield `torn: ${id} changed ${paths}`;
    for (const log of logs) {
      const text = expected.get(log) ?? "";
      expected.set(log, undoes ? `\n${text}`.replace(`\n${undoes}\n`, "\n").slice(1) : `${text}${id}\n`);
    }
    if (binary && !binaries.get(binary)?.equals(binaryOf(id))) yield `lost: the bytes of ${binary}`;
    if (counts) count++;
  }
  if (Number(files[COUNTER]) !== count)
    yield `lost: ${count} additions left the counter at ${files[COUNTER]}`;
  const edited = new Set(attempts.map(({ large, records }) => (large ?? records)?.path));
  for (const path of new Set([...expected.keys(), ...Object.keys(files)])) {
    if (path === COUNTER || binaries.has(path) || edited.has(path)) continue;
    const [is, should] = [files[path] ?? "", expected.get(path) ?? ""];
    if (is !== should) yield `${is.length < should.length ? "lost" : "stray"}: lines of ${path}`;
  }
}

function* largeVersionsReadBack({ attempts }: History, { largeVersions }: Evidence) {
  for (const { id, large } of attempts) {
    const read = largeVersions.get(id);
    if (read && !isDeepStrictEqual(read, [large.sha256, large.range.sha256]))
      yield `lost: what ${id} made of ${large.path} reads as ${read}`;
  }
}

/** After each change to a file of records, every cell holds what the last change to that cell wrote. */
function* recordsFollowOutbox({ attempts }: History, { outbox, recordVersions }: Evidence) {
  const byId = new Map(attempts.filter(({ records }) => records).map(({ id, records }) => [id, records]));
  for (const file of RECORD_FILES) {
    const rows = firstRows(file);
    for (const { message, seq } of outbox) {
      const { path, edit } = byId.get(message) ?? {};
      if (path !== file.path) continue;
      if (edit) rows[edit.row][edit.column] = edit.value;
      if (recordVersions.get(message) === digestOf(file, file.print(rows))) continue;
      yield `wrong merge: ${path} at change ${seq}, ${message}`;
      break;
    }
  }
}

/** After a compaction Git holds only the newest changes, under new ids and on a root of its own. */
function* outboxEqualsGit(_history: History, { outbox, commits, epoch }: Evidence) {
  const gap = outbox.findIndex(({ seq }, index) => seq !== index + 1);
  if (gap !== -1) yield `outbox: row ${gap + 1} has seq ${outbox[gap].seq}`;
  if (epoch === 1 && commits.length !== outbox.length)
    yield `outbox: it has ${outbox.length} rows, and Git ${commits.length} commits`;
  const gist = ({ commit, message, paths }) => [epoch === 1 && commit, message, paths.toSorted()];
  for (let back = 1; back <= Math.min(outbox.length, commits.length - (epoch === 1 ? 0 : 1)); back++) {
    if (isDeepStrictEqual(gist(outbox.at(-back)), gist(commits.at(-back)))) continue;
    yield `outbox: change ${outbox.at(-back).seq} is not what Git has there`;
    return;
  }
}

function* readsAreFresh({ reads }: History) {
  for (const { after, seq, showsIt } of reads) {
    if (seq < after.seq || !showsIt)
      yield `stale read: ${after.id}, change ${after.seq}, was missing at ${seq}`;
  }
}

function* repositoriesAreSound(_history: History, { damage }: Evidence) {
  for (const report of damage) yield `fsck: ${report}`;
}

export const CHECKS: Check[] = [
  eachChangeOnce,
  filesFollowOutbox,
  largeVersionsReadBack,
  recordsFollowOutbox,
  outboxEqualsGit,
  readsAreFresh,
  repositoriesAreSound,
];

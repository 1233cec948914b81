import { isDeepStrictEqual } from "node:util";
import type { Change } from "../src/model/schemas/changes.ts";
import type { Evidence } from "./evidence.ts";
import { binaryOf, COUNTER, type History } from "./history.ts";

/** Yields one line for each broken promise, starting with the kind of fault. */
export type Check = (history: History, evidence: Evidence) => Iterable<string>;

function* eachChangeOnce({ attempts }: History, { outbox }: Evidence) {
  const rows = new Map<string, Change[]>(attempts.map(({ id }) => [id, []]));
  for (const row of outbox.slice(1)) {
    if (!rows.get(row.message)?.push(row)) yield `invented: nobody wrote change ${row.seq}`;
  }
  for (const { id, outcome, seq } of attempts) {
    const seqs = rows.get(id).map((row) => row.seq);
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
    const { id, logs, binary, large, counts } = attempt;
    const written = [...logs, binary, large?.path, counts && COUNTER].filter(Boolean);
    if (!isDeepStrictEqual(paths.toSorted(), written.sort())) yield `torn: ${id} changed ${paths}`;
    for (const log of logs) expected.set(log, `${expected.get(log) ?? ""}${id}\n`);
    if (binary && !binaries.get(binary)?.equals(binaryOf(id))) yield `lost: the bytes of ${binary}`;
    if (counts) count++;
  }
  if (Number(files[COUNTER]) !== count)
    yield `lost: ${count} additions left the counter at ${files[COUNTER]}`;
  const edited = new Set(attempts.map(({ large }) => large?.path));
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
  outboxEqualsGit,
  readsAreFresh,
  repositoriesAreSound,
];

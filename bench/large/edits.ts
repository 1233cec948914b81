// What many small edits of one large file cost in traffic, disk and time.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf, logLine, logText } from "../support/content.ts";
import { median, time } from "../support/measure.ts";
import { findProgram, scratch } from "../support/programs.ts";
import { figure } from "../support/report.ts";
import type { Keeper } from "./keepers.ts";

export const MIB = 1024 ** 2;
export const KINDS = { random: "data.bin", csv: "data.csv", sqlite: "data.sqlite", workbook: "data.xlsx" };
export const COLUMNS = [
  "Clients' traffic",
  "Server to S3",
  "More on disk",
  "In all",
  "Cache",
  "Save, ms",
  "Sync, ms",
];
const VERSIONS_READ_BACK = 11;

export interface Edits {
  title: string;
  path: string;
  count: number;
  /** Whether a second checkout syncs each. */
  isFollowed: boolean;
  /** Makes the file this version, from the one before. */
  write(file: string, version: number): void;
}

export function appends(count: number): Edits {
  const start = logText(7 * MIB);
  return {
    title: `${count} appends to a 7 MiB log`,
    path: "data.log",
    count,
    isFollowed: false,
    write: (file, version) => (version === 0 ? writeFileSync(file, start) : appendFileSync(file, logLine())),
  };
}

export function insertions(kind: keyof typeof KINDS, count: number, mib: number): Edits {
  const { dir } = scratch();
  const script = join(import.meta.dirname, "versions.py");
  execFileSync(findProgram("python3"), [script, kind, dir, `${Math.round(mib * MIB)}`, `${count}`]);
  return {
    title: `${count} insertions, ${kind}, ${figure(mib)} MiB`,
    path: KINDS[kind],
    count,
    isFollowed: true,
    write: (file, version) => copyFileSync(join(dir, `${version}`), file),
  };
}

/** Makes the edits. `cells` follows `settleSeconds` after the last, and once old versions have been read back. */
export async function runEdits(keeper: Keeper, edits: Edits, settleSeconds: number) {
  const { path } = edits;
  const reader = edits.isFollowed ? keeper.reader : undefined;
  const hashes: string[] = [];
  const [saves, syncs]: number[][] = [[], []];
  const makeVersion = async (version: number) => {
    edits.write(join(keeper.writer, path), version);
    hashes.push(await hashOf(join(keeper.writer, path)));
    saves.push(await time(() => keeper.save(path)));
    if (!reader) return;
    syncs.push(await time(() => keeper.sync()));
    if (version === 0) await keeper.download(path);
    assert.equal(await hashOf(join(reader, path)), hashes[version]);
  };
  const empty = keeper.disk().kept;
  await makeVersion(0);
  // A second copy that the upload has left for a moment must not hide later growth.
  const kept = Math.min(keeper.disk().kept, empty + statSync(join(keeper.writer, path)).size);
  const before = { ...keeper.traffic?.(), kept };
  for (let version = 1; version <= edits.count; version++) await makeVersion(version);

  const settle = async () => {
    await sleep(settleSeconds * 1000);
    const after = { ...keeper.traffic?.(), ...keeper.disk() };
    const step = Math.ceil(edits.count / (VERSIONS_READ_BACK - 1));
    for (let version = 0; keeper.hashOfVersion && version <= edits.count; version += step)
      assert.equal(await keeper.hashOfVersion(path, version), hashes[version]);
    const growth = (["ofClients", "toStore", "kept"] as const).map((key) => after[key] - before[key]);
    const sizes = [...growth, after.kept - empty, after.cache].map((bytes) =>
      Number.isFinite(bytes) ? figure(bytes / MIB) : "",
    );
    return [...sizes, ...[saves, syncs].map((all) => (all.length > 0 ? figure(median(all.slice(1))) : ""))];
  };
  return { cells: settle() };
}

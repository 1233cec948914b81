import { hash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../storage/database.ts";
import { SqlLedger } from "../../storage/ledger/sql-ledger.ts";
import { DiskStore } from "../../storage/objects/disk-store.ts";
import { LargeFileStore } from "./large-file-store.ts";
import { Scrubber } from "./scrubber.ts";

const bytes = Buffer.from("The right bytes");
const file = { oid: hash("sha256", bytes), size: bytes.length, path: "a.bin" };

async function stored({ isNamed = true, maintenance = undefined } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "cairn-large-"));
  const database = await openDatabase(join(dir, "ledger.db"));
  onTestFinished(async () => {
    await database.destroy();
    rmSync(dir, { recursive: true });
  });
  const [ledger, store] = [new SqlLedger(database), new DiskStore(dir)];
  const from = { revision: 0, epoch: 1, seq: 0, commit: null, kind: "files", usage: {}, contract: {} };
  await ledger.create("p", from);
  await ledger.advance("p", { from, to: { seq: 1, maintenance }, largeFiles: isNamed ? [file] : [] });
  const largeFiles = new LargeFileStore(store, ledger);
  await largeFiles.put("p", file, [bytes]);
  return { ledger, store, largeFiles, object: join(dir, "p", "lfs", file.oid) };
}

test.each([
  ["that a change names", {}, "damaged", 1],
  ["that no change names", { isNamed: false }, "not-found", 0],
  ["that a purge is removing", { maintenance: { unswept: "purged" } }, "not-found", 0],
])("an absent file %s", async (_, state, code, listed) => {
  const { largeFiles, object } = await stored(state);
  rmSync(object);
  await expect(largeFiles.read("p", file)).rejects.toMatchObject({ code });
  expect(largeFiles.damage.size).toBe(listed);
});

test("a pointer with the wrong size is no damage to the file", async () => {
  const { largeFiles } = await stored();
  await expect(largeFiles.peek("p", { ...file, size: 3 }, 3)).rejects.toMatchObject({ code: "not-found" });
  expect(largeFiles.damage.size).toBe(0);
});

test("reading a whole file, or its start, asks the store once", async () => {
  const { store, largeFiles } = await stored();
  const calls = [vi.spyOn(store, "read"), vi.spyOn(store, "size")];
  expect(await buffer(await largeFiles.read("p", file))).toEqual(bytes);
  expect(await largeFiles.peek("p", file, 3)).toEqual(bytes.subarray(0, 3));
  expect(calls.map(({ mock }) => mock.calls.length)).toEqual([2, 0]);
});

test("known damage is hashed again only once its object has been rewritten", async () => {
  const { ledger, store, largeFiles, object } = await stored();
  writeFileSync(object, "The wrong bytes");
  const read = () => largeFiles.read("p", file).then(buffer, ({ code }) => code);
  expect([await read(), await read()]).toEqual(["damaged", "damaged"]);

  const [reads, reviews] = [vi.spyOn(store, "read"), vi.spyOn(largeFiles.damage, "refresh")];
  const cell = { ledger, store, largeFiles, isWorker: true, log: pino() };
  const scrubber = new Scrubber(cell, { sweepSeconds: 0.01, scrubRate: 0 });
  onTestFinished(() => scrubber.close());
  await expect.poll(() => reviews.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(3);
  expect([await read(), reads.mock.calls.length]).toEqual(["damaged", 0]);

  writeFileSync(object, bytes);
  await expect.poll(() => largeFiles.damage.size, { timeout: 30_000 }).toBe(0);
  expect(await read()).toEqual(bytes);
});

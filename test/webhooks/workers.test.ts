import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Lease } from "../../src/jobs/leased-queue.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { Dispatcher, recordAttempt } from "../../src/webhooks/dispatcher.ts";
import { SecretKeys } from "../../src/webhooks/secret-keys.ts";
import { Sandbox } from "../support/sandbox.ts";
import { startReceiver } from "./receiver.ts";

async function databaseWith(urls, changes) {
  const sandbox = new Sandbox();
  const database = await openDatabase(join(sandbox.dir, "cell.db"));
  onTestFinished(() => database.destroy().then(() => sandbox.remove()));
  const secret = await new SecretKeys(sandbox.dir).encrypt("whsec_");
  const start = { project: "p", project_name: "p", secret, created_at: 0, due_at: 0 };
  const counts = { seq: 0, head_seq: changes, attempts: 0, failures: 0 };
  const rows = urls.map((url, id) => ({ id: `${id}`, url, ...start, ...counts }));
  await database.insertInto("webhooks").values(rows).execute();
  return { database, repositoriesDir: sandbox.dir };
}

test("three workers over one database deliver each change once, in order", async () => {
  const seqs = Array.from({ length: 120 }, (_, index) => index + 1);
  const receivers = [await startReceiver(), await startReceiver()];
  const { database, repositoriesDir } = await databaseWith(
    receivers.map(({ url }) => url),
    seqs.length,
  );
  const changes = async (_, { since, limit }) =>
    seqs.slice(since, since + limit).map((seq) => ({ seq, commit: "c", paths: [] }));
  const cell = { ledger: { changes }, log: console, repositoriesDir, statusOf: async () => ({}) };
  const workers = [1, 2, 3].map(() => new Dispatcher(cell, database, ["127.0.0.1"], async () => true));
  await vi.waitFor(() => expect(receivers.map((one) => one.seqs())).toEqual([seqs, seqs]), {
    timeout: 60_000,
  });
  await Promise.all(workers.map((worker) => worker.queue.close()));
});

test("a worker that outstayed its lease can write nothing, and the log keeps 1,000 attempts", async () => {
  const { database } = await databaseWith(["unused"], 9);
  const take = () =>
    Lease.take({ database, table: "webhooks", key: ["id"], leaseMs: 6000 }, { id: "0", due_at: 0 });
  const late = await take();
  expect(await take()).toBeUndefined();
  const attempt = { seq: 1, time: 0, duration_ms: 0, status: 200, error: null };
  await recordAttempt(database, late, attempt);
  await recordAttempt(database, late, attempt);
  await database.updateTable("webhooks").set({ due_at: 0, attempts: 1000 }).execute();
  const next = await take();
  expect([await recordAttempt(database, late, attempt), await late.renew(), await late.release(0)]).toEqual([
    false,
    false,
    false,
  ]);
  expect(await recordAttempt(database, next, attempt)).toBe(true);
  expect(await database.selectFrom("deliveries").select("id").orderBy("id").execute()).toEqual([
    { id: 2 },
    { id: 1001 },
  ]);
});

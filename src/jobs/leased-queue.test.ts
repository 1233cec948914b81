import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Sandbox } from "../../test/support/sandbox.ts";
import { openDatabase } from "../storage/database.ts";
import { LeasedQueue } from "./leased-queue.ts";

/** A queue over one webhook that is due. */
async function queueOf(work) {
  const sandbox = new Sandbox();
  const database = await openDatabase(join(sandbox.dir, "cell.db"));
  const names = { id: "h", project: "p", project_name: "p", url: "", secret: "" };
  const counts = { created_at: 0, due_at: 0, seq: 0, head_seq: 1, attempts: 0, failures: 0 };
  await database
    .insertInto("webhooks")
    .values({ ...names, ...counts })
    .execute();
  const all = database.selectFrom("webhooks").selectAll();
  const errors = [];
  const queue = new LeasedQueue({
    ...{ database, table: "webhooks", key: ["id"], leaseMs: 300, concurrency: 1, pollMs: 20, retryMs: 1e6 },
    due: () => all.where("due_at", "<=", Date.now()).execute(),
    work,
    onError: (error) => errors.push(error),
  });
  onTestFinished(async () => {
    await queue.close();
    await database.destroy();
    await sandbox.remove();
  });
  return { queue, database, errors, row: () => all.executeTakeFirst() };
}

const untilAborted = (signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));

test("work that throws is reported, and its row waits", async () => {
  const error = new Error("It broke.");
  const { errors, row } = await queueOf(() => Promise.reject(error));
  await expect.poll(async () => (await row()).due_at).toBeGreaterThan(Date.now() + 5e5);
  expect([errors, (await row()).lease]).toEqual([[error], null]);
});

test("a lease is renewed until another worker has the row, which stops the work", async () => {
  const work = vi.fn((_, signal) => untilAborted(signal));
  const { database, row, errors } = await queueOf(work);
  await vi.waitFor(() => expect(work).toHaveBeenCalled());
  const first = await row();
  await expect.poll(async () => (await row()).due_at).toBeGreaterThan(first.due_at);
  await database.updateTable("webhooks").set({ lease: "other", due_at: 9e14 }).execute();
  await expect.poll(() => work.mock.calls[0][1].aborted).toBe(true);
  expect(await row()).toMatchObject({ lease: "other", due_at: 9e14 });
  expect(errors).toEqual([]);
});

test("closing hands a row back at once", async () => {
  const work = vi.fn((_, signal) => untilAborted(signal));
  const { queue, row } = await queueOf(work);
  await vi.waitFor(() => expect(work).toHaveBeenCalled());
  await queue.close();
  expect(await row()).toMatchObject({ lease: null, due_at: expect.toSatisfy((at) => at <= Date.now()) });
});

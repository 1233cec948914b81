import { expect, onTestFinished, test } from "vitest";
import { Pool } from "./pool.ts";

function poolOf(options) {
  const pool = new Pool("test/support/job-worker.ts", { size: 2, memoryBytes: 300 * 1024 ** 2, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

/** A job that stays in its worker until it is let go. */
function heldJob(pool) {
  const held = {};
  held.started = new Promise((started) => {
    const ask = () => new Promise((letGo) => started(Object.assign(held, { letGo }) && undefined));
    held.done = pool.run("ask", null, { ask });
  });
  return held;
}

const echo = (pool, input) => pool.run("ask", input, { ask: async (value) => value });

test.each(["objects", "buffers"])(
  "a job that fills its memory with %s is refused, and harms no other",
  async (job) => {
    const pool = poolOf();
    const neighbour = heldJob(pool);
    await neighbour.started;
    await expect(pool.run(job)).rejects.toMatchObject({
      code: "contract",
      message: `The ${job} needs more than 300 MiB of memory.`,
    });
    expect((await echo(pool, Buffer.from("next"))).answer).toEqual(Buffer.from("next"));
    neighbour.letGo("unharmed");
    expect((await neighbour.done).answer).toBe("unharmed");
  },
);

test("a job that never ends is stopped, at its limit or by its signal", async () => {
  const aborted = poolOf().run("endless", null, {}, { signal: AbortSignal.timeout(1000) });
  await Promise.all([
    expect(poolOf({ seconds: 1 }).run("endless")).rejects.toThrow("The endless needs more than 1 s."),
    expect(aborted).rejects.toMatchObject({ code: "unavailable" }),
  ]);
});

test("jobs past the pool's size wait for a worker, and those past its queue are told to try later", async () => {
  const pool = poolOf({ size: 1, maxWaiting: 1 });
  const first = heldJob(pool);
  await first.started;
  const second = echo(pool, 2);
  await expect(echo(pool, 3)).rejects.toMatchObject({ code: "unavailable", status: 503 });
  first.letGo();
  expect(await second).toEqual({ pid: (await first.done).pid, answer: 2 });
});

test("a helper's error reaches the caller as it was thrown", async () => {
  const pool = poolOf();
  const error = new RangeError("The object is missing.");
  await expect(pool.run("ask", null, { ask: () => Promise.reject(error) })).rejects.toBe(error);
  expect((await echo(pool, 1)).answer).toBe(1);
});

test("a worker that is killed from outside gives an error that clients retry", async () => {
  const pool = poolOf({ size: 1 });
  const { pid } = await echo(pool);
  const job = heldJob(pool);
  await job.started;
  process.kill(pid, "SIGKILL");
  await expect(job.done).rejects.toMatchObject({ code: "unavailable" });
  expect((await echo(pool, 1)).answer).toBe(1);
});

test("readers leave a worker free for a writer", async () => {
  const pool = poolOf();
  let release = (_answer) => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const read = () => pool.run("ask", null, { ask: () => released }, { isReader: true });
  const reads = [read(), read(), read()];
  expect((await echo(pool, "written")).answer).toBe("written");
  release("read");
  expect((await Promise.all(reads)).map(({ answer }) => answer)).toEqual(["read", "read", "read"]);
});

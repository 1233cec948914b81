import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { getPriority, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { makePdf } from "../../../test/support/documents.ts";
import { buildParseWorker } from "../../../test/support/parse-worker.ts";
import { ParserPool } from "./pool.ts";

const folder = mkdtempSync(join(tmpdir(), "cairn-pool-"));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function open(options) {
  const pool = new ParserPool({ size: 1, ...options });
  onTestFinished(() => pool.close());
  return (file) => pool.parse({ file, extension: "", ocr: false });
}

const scripted = "test/support/scripted-parser.ts";

test("a worker is reused, yields to the server and sees none of its secrets", async () => {
  vi.stubEnv("CAIRN_SECRET", "hidden");
  const parse = open({ workerFile: scripted });
  const [first, second] = await Promise.all([parse("a"), parse("b")]);
  expect(second.facts.pid).toBe(first.facts.pid);
  expect(first.facts.env).not.toHaveProperty("CAIRN_SECRET");
  expect(first.facts.priority).toBeGreaterThanOrEqual(Math.max(10, getPriority()));
});

test("a worker is replaced only if it says that it is spoiled", async () => {
  const parse = open({ workerFile: scripted });
  const results = await Promise.all(["partial", "spoil", "next"].map(parse));
  const [first, second, third] = results.map(({ facts }) => facts.pid);
  expect([second === first, third === first]).toEqual([true, false]);
  expect(results[1]).not.toHaveProperty("isSpoiled");
});

test("a hang or a crash fails one document and holds up no other", async () => {
  const parse = open({ workerFile: scripted, timeoutMs: 1000 });
  const results = await Promise.all(["hang", "crash", "fine"].map(parse));
  expect(results.map(({ facts }) => facts.reason ?? facts.status)).toEqual([
    "Parsing took more than 1 s.",
    "The parser crashed (exit code 7).",
    "ready",
  ]);
});

test("a kill from outside is transient, unlike a hang or a crash", async () => {
  const parse = open({ workerFile: scripted, timeoutMs: 1000 });
  const results = await Promise.all(["SIGINT", "SIGKILL", "hang", "crash"].map(parse));
  expect(results.map(({ isTransient = false }) => isTransient)).toEqual([true, true, false, false]);
});

test("a document that outgrows the memory cap fails, and the next is parsed", async () => {
  const parse = open({ memoryBytes: 300 * 2 ** 20 });
  const { facts } = await parse(write("huge", `<html>${"<p>x</p>".repeat(5_000_000)}`));
  expect(facts).toEqual({ status: "failed", reason: "Parsing needs more than 300 MiB of memory." });
  expect(String((await parse(write("small", makePdf(["Hello"])))).text)).toBe("[page 1]\nHello\n");
});

test("a worker that cannot start is no fault of the document", async () => {
  await expect(open({ workerFile: join(folder, "absent.js") })("a")).rejects.toThrow("did not start");
});

test("closing rejects the jobs that run and those that wait", async () => {
  const pool = new ParserPool({ size: 1, workerFile: scripted });
  const parse = (file) => pool.parse({ file, extension: "", ocr: false });
  const { facts } = await parse("a");
  const results = Promise.allSettled([parse("hang"), parse("b")]);
  await pool.close();
  expect((await results).map(({ reason }) => reason.code)).toEqual(["unavailable", "unavailable"]);
  expect(() => process.kill(facts.pid, 0)).toThrow("ESRCH");
});

test("an idle worker ends", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { facts } = await open({ workerFile: scripted })("a");
  vi.advanceTimersByTime(60_000).useRealTimers();
  await vi.waitFor(() => expect(() => process.kill(facts.pid, 0)).toThrow("ESRCH"), 10_000);
});

test("a busy worker ends when its parent is killed", async () => {
  const parentFile = write(
    "parent.cjs",
    `const block = 'data:text/javascript,process.on("newListener", (event) => event === "message" && setImmediate(() => { process.send("busy"); for (;;); }))';
     const worker = require("child_process").fork(process.argv[2], ["1e9"], { execArgv: ["--import", block] });
     worker.on("message", (message) => process.send(message));`,
  );
  const parent = fork(parentFile, [buildParseWorker()], { execArgv: [], silent: true });
  await once(parent, "message");
  parent.kill("SIGKILL");
  // The worker shares its parent's output, which closes only once both are gone.
  expect(await once(parent.stdout.resume(), "end")).toEqual([]);
});

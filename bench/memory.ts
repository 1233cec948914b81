// Peak memory of the server and the client while one very large file goes up and comes down. Needs Linux.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { quietly } from "../src/system/files.ts";
import type { Folder } from "../test/support/server.ts";
import { hashOf, writeRandomFile } from "./support/content.ts";
import { sum } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { startCairn } from "./support/programs.ts";
import { figure, printMachine, startTable } from "./support/report.ts";

const POLL_MS = 100;
const PATH = "large.bin";

const megabytes = (kib: number) => figure((kib * 1024) / 1e6);
/** The kernel forgets it when the process ends, so the client's last moments go unseen. */
const peakKib = (pid: number) =>
  Number(/VmHWM:\s*(\d+)/.exec(quietly(() => readFileSync(`/proc/${pid}/status`, "utf8")) ?? "")?.[1] ?? 0);

/** What each of these processes and its descendants hold now. Pages that they share count for each. */
function familiesKib(pids: number[]): number[] {
  const lines = execFileSync("ps", ["-Ao", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const family = (root: number): number =>
    sum(processes.map(([pid, parent, kib]) => (pid === root ? kib : parent === root ? family(pid) : 0)));
  return pids.map(family);
}

async function measure({ user, dir }: Folder, args: string[]): Promise<string[]> {
  const running = user.run(args, { cwd: dir });
  const pids = [user.server.running.child.pid, running.child.pid];
  let families = [0, 0];
  let peaks = [0, 0];
  const poll = setInterval(() => {
    families = familiesKib(pids).map((kib, index) => Math.max(kib, families[index]));
    peaks = pids.map((pid, index) => Math.max(peakKib(pid), peaks[index]));
  }, POLL_MS);
  const { code, stderr } = await running;
  clearInterval(poll);
  assert.equal(code, 0, stderr);
  peaks[0] = peakKib(pids[0]);
  return peaks.flatMap((peak, index) => [peak, Math.max(peak, families[index])].map(megabytes));
}

const { bytes } = readOptions({ bytes: 2e9 });
printMachine();
const server = await startCairn();
const project = await server.project();
const printRow = startTable(
  `A ${figure(bytes / 1e6)} MB file. Peak RSS in MB since the process began; the client and children are sampled every ${POLL_MS} ms.`,
  ["Work", "Server", "with children", "Client", "with children"],
);

const writer = await server.checkout(project, "writer");
const hash = await writeRandomFile(writer.path(PATH), bytes);
printRow(["Submit", ...(await measure(writer, ["submit", "-m", "Add"]))]);
writer.write({ [PATH]: null });

const reader = await server.checkout(project, "reader");
printRow(["Download", ...(await measure(reader, ["download", PATH]))]);
assert.equal(await hashOf(reader.path(PATH)), hash);
process.exit();

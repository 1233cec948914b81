// What heavy requests cost everyone else: a small read and write in another project, and memory. Needs Linux.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessMissing } from "../src/system/files.ts";
import { peakMemoryDuring } from "../test/support/load.ts";
import { LOADS, type Load } from "./fairness/loads.ts";
import { readOptions } from "./support/options.ts";
import { probeDuring } from "./support/probe.ts";
import { scratch, startCairn } from "./support/programs.ts";
import { figure, medianAndP99, printMachine, startTable } from "./support/report.ts";

const { rows, ...sizes } = readOptions({
  rows: Object.keys(LOADS),
  lines: 60_000,
  files: 50_000,
  requests: 20,
  mib: 190,
});

async function measure(load: Load): Promise<string[]> {
  const STALL_FILE = join(scratch().dir, "stall");
  const monitor = `--require "${join(import.meta.dirname, "support/stall-monitor.cjs")}"`;
  const server = await startCairn([], { NODE_OPTIONS: monitor, STALL_FILE });
  const longestTurn = async () => {
    rmSync(STALL_FILE, { force: true });
    server.signal("SIGUSR2");
    for (;;) {
      await sleep(20);
      const text = unlessMissing(() => readFileSync(STALL_FILE, "utf8"));
      if (text) return Number(text);
    }
  };
  const bystander = await server.project({ "still.md": "Still\n" });
  const work = await load(server, sizes);
  await probeDuring(bystander, () => sleep(1000));
  await longestTurn();
  const { result, bytes } = await peakMemoryDuring(server, () => probeDuring(bystander, work));
  const { ms, reads, writes } = result;
  const turn = await longestTurn();
  await server.remove();
  return [figure(ms), medianAndP99(reads), medianAndP99(writes), figure(turn), figure(bytes / 1024 ** 2)];
}

printMachine();
const printRow = startTable(
  `Files of ${figure(sizes.lines)} lines, changes of ${figure(sizes.files)} files, ${sizes.requests} requests of ${sizes.mib} MiB. ` +
    "Median (p99) in ms. Memory is that of the server and its pool.",
  ["Others", "They take", "Small read", "Small write", "Longest turn, CPU ms", "Peak MiB"],
);
for (const row of rows) printRow([row, ...(await measure(LOADS[row]))]);
process.exit();

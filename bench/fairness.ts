// What heavy requests cost everyone else: a small read and write in another project, and memory. Needs Linux.
import { setTimeout as sleep } from "node:timers/promises";
import { peakMemoryDuring } from "../test/support/load.ts";
import { LOADS, type Load } from "./fairness/loads.ts";
import { readOptions } from "./support/options.ts";
import { probeDuring } from "./support/probe.ts";
import { figure, medianAndP99, printMachine, startTable } from "./support/report.ts";
import { startWatchedCairn } from "./support/stalls.ts";

const { rows, ...sizes } = readOptions({
  rows: Object.keys(LOADS),
  lines: 60_000,
  files: 50_000,
  requests: 20,
  mib: 190,
});

async function measure(load: Load): Promise<string[]> {
  const { server, longestTurn } = await startWatchedCairn();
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

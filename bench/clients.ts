// The same work by each form of the client, side by side.
import assert from "node:assert/strict";
import { join } from "node:path";
import { type Client, cairn, packaged } from "./contenders/cairn.ts";
import { runRow } from "./rows/compare.ts";
import { checkout, startUp, submit, sync } from "./rows/everyday.ts";
import { Trial } from "./rows/row.ts";
import { makeNotes } from "./support/content.ts";
import { median } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { figure, medianAndP99, printMachine, ratio, startTable } from "./support/report.ts";

const CLIENTS: Record<string, Client> = {
  async Executable({ sandbox, url }) {
    const { code, stderr } = await sandbox.run("sh", ["-c", `curl -fsS ${url}/install.sh | sh`]);
    assert.deepEqual([code, stderr], [0, ""]);
    return [join(sandbox.env.HOME, ".local/bin/cairn")];
  },
  "Package, on Bun": packaged,
  // By name, since the sandbox would put the tests' chosen client in place of this very Node.
  "Package, on Node": async ({ cli }) => ["node", cli],
};

const options = readOptions({ files: 2000, samples: undefined });
printMachine();
const files = makeNotes(options.files);
const trials = [];
for (const [name, client] of Object.entries(CLIENTS))
  trials.push(new Trial(await cairn(files, name, client), files));

const columns = ["Work", ...Object.keys(CLIENTS), "Executable against Node"];
const printRow = startTable(`${figure(options.files)} notes. Median (p99) in ms.`, columns);
for (const row of [startUp, checkout, submit, sync]) {
  const results = await runRow(trials, row, options.samples ?? row.samples);
  const times = [...results.values()].map((samples) => samples.map(({ ms }) => ms));
  printRow([row.title, ...times.map(medianAndP99), ratio(median(times[2]), median(times[0]))]);
}
process.exit();

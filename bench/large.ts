// What large and growing files cost, through the command line: beside git-lfs on Gitea, restic and an earlier build.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildRelease } from "../test/upgrade/releases.ts";
import { appends, COLUMNS, type Edits, insertions, KINDS, MIB, runEdits } from "./large/edits.ts";
import { growingLog } from "./large/growing-log.ts";
import { cairnKeeper, giteaKeeper, type Keeper, resticKeeper, type Setting } from "./large/keepers.ts";
import { hashOf, writeRandomFile } from "./support/content.ts";
import { flushDisk, interleave, time } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { MissingProgram } from "./support/programs.ts";
import { medianAndP99, printMachine, startTable } from "./support/report.ts";

const options = readOptions({
  rows: ["append", "insert", "log", "first", "memory"],
  kinds: Object.keys(KINDS),
  stores: ["disk", "minio"],
  peers: ["gitea", "restic"],
  /** A commit, which is built and measured as Cairn is. */
  beside: "",
  mib: 100,
  insertions: 10,
  appends: 200,
  samples: 5,
  "settle-seconds": 55,
});
const earlier = options.beside && buildRelease({ commit: options.beside });
const has = (row: string) => options.rows.includes(row);

/** Starts each in its turn, with a server of its own. A missing one is named and left out. */
async function* keepers(setting: Setting, peers = options.peers): AsyncGenerator<[string, Keeper]> {
  const starters: Record<string, () => Promise<Keeper>> = {};
  for (const store of options.stores) {
    starters[`Cairn, ${store}`] = () => cairnKeeper(setting, store);
    if (earlier) starters[`${options.beside}, ${store}`] = () => cairnKeeper(setting, store, earlier);
  }
  if (peers.includes("gitea")) starters["Gitea with git-lfs"] = () => giteaKeeper(setting);
  if (peers.includes("restic")) starters.restic = resticKeeper;
  for (const [name, start] of Object.entries(starters)) {
    try {
      yield [name, await start()];
    } catch (error) {
      if (!(error instanceof MissingProgram)) throw error;
      console.error(`${name} is left out: ${error.message}`);
    }
  }
}

function* chosenEdits(): Generator<Edits> {
  if (has("append")) yield appends(options.appends);
  // Few workbooks are larger, and Cairn parses each version.
  for (const kind of has("insert") ? options.kinds : [])
    yield insertions(kind, options.insertions, kind === "workbook" ? options.mib / 10 : options.mib);
}

async function printEdits(): Promise<void> {
  const seconds = options["settle-seconds"];
  const printRow = startTable(
    `In MiB, after the first version and until ${seconds} s after the last. Times are medians.`,
    ["Work", "Kept by", ...COLUMNS],
  );
  let printed = Promise.resolve();
  for (const edits of chosenEdits()) {
    for await (const [name, keeper] of keepers({ isCounted: true })) {
      // The next one starts while this one settles.
      const { cells } = await runEdits(keeper, edits, seconds);
      printed = printed.then(async () => printRow([edits.title, name, ...(await cells)]));
    }
  }
  await printed;
}

async function printFirstTransfers(): Promise<void> {
  const all: [string, Keeper][] = [];
  const peers = options.peers.filter((peer) => peer !== "restic");
  for await (const named of keepers({ isCounted: false }, peers)) all.push(named);
  const moveNewFile = (keeper: Keeper) => async (round: number) => {
    const path = `data-${round}.bin`;
    const hash = await writeRandomFile(join(keeper.writer, path), options.mib * MIB);
    flushDisk();
    const upload = await time(() => keeper.save(path));
    await keeper.sync();
    flushDisk();
    const download = await time(() => keeper.download(path));
    assert.equal(await hashOf(join(keeper.reader, path)), hash);
    return { upload, download };
  };
  const samples = await interleave(
    all.map(([, keeper]) => moveNewFile(keeper)),
    options.samples,
  );
  const printRow = startTable(`A new file of ${options.mib} MiB, in ms: median (slowest).`, [
    "Kept by",
    "Upload",
    "Download",
  ]);
  for (const [index, [name]] of all.entries())
    printRow([
      name,
      ...(["upload", "download"] as const).map((half) =>
        medianAndP99(samples[index].map((one) => one[half])),
      ),
    ]);
}

printMachine();
if (has("append") || has("insert")) await printEdits();
if (has("log")) {
  const printRow = startTable("A growing log.", ["Work", "Result"]);
  for await (const row of growingLog()) printRow(row);
}
if (has("first")) await printFirstTransfers();
if (has("memory")) {
  const suite = [join(import.meta.dirname, "memory.ts"), "--rows", "create,text"];
  execFileSync(process.execPath, [...process.execArgv, ...suite], { stdio: "inherit" });
}
process.exit();

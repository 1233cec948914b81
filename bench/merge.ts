// How often each merger is right, refuses needlessly and is wrong, on random edits whose answer is known; and its speed.
import { makeCase } from "../test/merge/cases.ts";
import { FORMATS } from "../test/merge/formats.ts";
import { LARGE_FORMATS, largeCase } from "../test/merge/large.ts";
import { CAIRN, findPeers, type Merger, PEER_NAMES } from "./merge/contenders.ts";
import { timeWorkbooks } from "./merge/workbooks.ts";
import { median, time } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { figure, printMachine, startTable } from "./support/report.ts";

const options = readOptions({
  cases: 100,
  seed: 1,
  megabytes: 5,
  cells: 1_000_000,
  samples: 3,
  peers: PEER_NAMES,
  parts: ["merges", "undos", "speed", "workbooks"],
});
const mergers = [CAIRN, ...findPeers(options.peers)];
const names = mergers.map(({ name }) => name);
const suits = ({ formats }: Merger, format: string) => formats?.test(format) ?? true;
const newTally = () => ({ right: 0, needless: 0, wrong: 0 });
const shown = (tally: object) => Object.values(tally).map(figure).join(" / ");

printMachine();
if (options.parts.includes("merges")) await judgeAll(false);
if (options.parts.includes("undos")) await judgeAll(true);
if (options.parts.includes("speed")) await timeAll();
if (options.parts.includes("workbooks")) await timeWorkbooks([options.cells / 10, options.cells]);

async function judgeAll(undo: boolean): Promise<void> {
  const caption = `${undo ? "Undos" : "Merges"}, ${options.cases} of each format: right / needless conflicts / wrong`;
  const printRow = startTable(caption, ["Format", ...names]);
  const totals = { "All structured": mergers.map(newTally), "All by line": mergers.map(newTally) };
  for (const [format, { isStructured = true }] of Object.entries(FORMATS)) {
    const tallies = mergers.map(newTally);
    for (let n = 0; n < options.cases; n++) {
      const { path, base, theirs, mine, judge } = makeCase(format, `${options.seed} ${n}`, { undo });
      const sides = { base: Buffer.from(base), theirs: Buffer.from(theirs), mine: Buffer.from(mine) };
      for (const [at, merger] of mergers.entries()) {
        if (!suits(merger, format)) continue;
        const verdict = judge((await merger.merge(path, sides, undo))?.toString());
        tallies[at][verdict]++;
        totals[isStructured ? "All structured" : "All by line"][at][verdict]++;
        if (merger === CAIRN && verdict === "wrong")
          console.error(`Cairn is wrong on ${format}, case "${options.seed} ${n}".`);
      }
    }
    printRow([format, ...mergers.map((merger, at) => (suits(merger, format) ? shown(tallies[at]) : ""))]);
  }
  for (const [name, tallies] of Object.entries(totals)) printRow([name, ...tallies.map(shown)]);
}

async function timeAll(): Promise<void> {
  const sizes = [options.megabytes / 10, options.megabytes];
  const caption =
    "Milliseconds for a file in which each side edits one record in a hundred. A peer's time includes its start.";
  const printRow = startTable(caption, [
    "Format",
    ...sizes.map((size) => `Cairn, ${size} MB`),
    ...names.slice(1).map((name) => `${name}, ${sizes[1]} MB`),
  ]);
  for (const format of Object.keys(LARGE_FORMATS)) {
    const [small, large] = sizes.map((size) => largeCase(format, size * 1e6));
    const cells = [await timeOne(CAIRN, small)];
    for (const merger of mergers) cells.push(suits(merger, format) ? await timeOne(merger, large) : "");
    printRow([format, ...cells]);
  }
}

async function timeOne(merger: Merger, sides: ReturnType<typeof largeCase>): Promise<string> {
  const samples: number[] = [];
  let merged: Buffer | undefined;
  // A peer that takes many seconds is timed once.
  while (samples.length < options.samples && (samples[0] ?? 0) < 10_000) {
    samples.push(
      await time(async () => {
        merged = await merger.merge(sides.path, sides);
      }),
    );
  }
  const result = !merged ? " (no merge)" : merged.equals(sides.right) ? "" : " (wrong)";
  return figure(median(samples)) + result;
}

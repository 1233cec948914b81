// Submit and sync in a project with many open comments and proposals, beside one with none.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import pMap from "p-map";
import { makeNotes } from "./support/content.ts";
import { flushDisk, interleave, median, time, times } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { startCairn } from "./support/programs.ts";
import { figure, medianAndP99, printMachine, ratio, startTable } from "./support/report.ts";

const { files, comments, proposals, samples } = readOptions({
  files: 2000,
  comments: 10_000,
  proposals: 1000,
  samples: 60,
});
printMachine();
const server = await startCairn();
const notes = makeNotes(files);
const paths = Object.keys(notes);
const AT_ONCE = { concurrency: 16 };

async function start(name: string) {
  await server.admin.ok(["create", name, "--from", server.sandbox.folder(notes)]);
  const project = server.admin.sdk.project(name);
  return { project, folder: await server.checkout(project, "analyst") };
}
const [busy, quiet] = [await start("busy"), await start("quiet")];

const pathAt = (index: number) => paths[index % paths.length];
const agent = (await server.agent(busy.project, "drafter")).sdk.project("busy");
await pMap(
  times(proposals, (index) => ({ path: pathAt(index), append: `Proposed line ${index}.\n` })),
  (file) => agent.propose({ message: "Add a line", files: [file] }),
  AT_ONCE,
);
await pMap(
  times(comments, pathAt),
  (path) => busy.project.comments.add({ path, line: 1, text: "Is this figure from the audited accounts?" }),
  AT_ONCE,
);
const { openComments, comments: shown } = await busy.folder.ok("sync");
assert.equal(openComments, comments);
flushDisk();

type Side = typeof busy;
const edit = ({ folder }: Side, path: string, round: number) => {
  appendFileSync(folder.path(path), `Line ${round}.\n`);
  return time(async () => assert.deepEqual((await folder.ok("submit", "-m", "Edit")).paths, [path]));
};
const ROWS: Record<string, (side: Side, round: number) => Promise<number>> = {
  "Submit one file": (side, round) => edit(side, pathAt(round), round),
  "Submit the file of the newest comment": (side, round) => edit(side, shown[0].path, round),
  async "Sync one change"({ project, folder }, round) {
    await project.commit({ message: "Edit", files: [{ path: pathAt(round), append: "More.\n" }] });
    return time(async () => assert.equal((await folder.ok("sync")).incoming.length, 1));
  },
  "Sync with nothing new": ({ folder }) => time(() => folder.ok("sync")),
};

const caption = `${figure(files)} notes; ${figure(comments)} open comments and ${figure(proposals)} open proposals. Median (p99) in ms.`;
const printRow = startTable(caption, ["Work", "With them", "Without", "Ratio"]);
for (const [title, take] of Object.entries(ROWS)) {
  const [these, those] = await interleave(
    [busy, quiet].map((side) => (round: number) => take(side, round)),
    samples,
  );
  printRow([title, medianAndP99(these), medianAndP99(those), ratio(median(these), median(those))]);
}

const printRead = startTable("Reading them, by the SDK.", ["Work", "ms"]);
const READS = {
  "One file's comments": () => busy.project.comments.list({ path: paths[0] }),
  "A page of 100": () => busy.project.comments.list(),
  "The inbox": async () => assert.equal((await server.admin.sdk.inbox()).proposals, proposals),
};
for (const [title, read] of Object.entries(READS))
  printRead([title, medianAndP99((await interleave([() => time(read)], 10))[0])]);
process.exit();

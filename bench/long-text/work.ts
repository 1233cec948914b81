import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { peakMemoryDuring } from "../../test/support/load.ts";
import { probeDuring } from "../support/probe.ts";
import { figure, startTable } from "../support/report.ts";
import { startWatchedCairn } from "../support/stalls.ts";
import { FORMATS, writeText } from "./texts.ts";

export async function measureWork(formats: string[], sizes: number[]): Promise<void> {
  const printRow = startTable(
    "Times in ms. The small writes go to the same project. Memory is that of the server and its pool.",
    ["File", "Work", "Takes", "Slowest small write", "Longest turn, CPU ms", "Peak MiB"],
  );
  for (const mib of sizes) for (const format of formats) await measureFile(format, mib, printRow);
}

async function measureFile(format: string, mib: number, printRow: (cells: string[]) => void): Promise<void> {
  const { server, longestTurn } = await startWatchedCairn();
  const project = await server.project({ "still.md": "Still\n" });
  const [path, { line }] = [`long.${format}`, FORMATS[format]];
  const [ana, ben] = [await server.checkout(project, "ana"), await server.checkout(project, "ben")];
  const count = writeText(ana.path(path), format, mib);
  await ana.ok("submit", "-m", "Add");
  await ben.ok("sync");
  await ben.ok("download", path);
  const measure = async (name: string, work: () => Promise<unknown>) => {
    await longestTurn();
    const { result, bytes } = await peakMemoryDuring(server, () => probeDuring(project, work));
    const figures = [result.ms, Math.max(0, ...result.writes), await longestTurn(), bytes / 1024 ** 2];
    printRow([`${mib} MiB ${format}`, name, ...figures.map(figure)]);
  };
  const done = (n: number) => line(n).replace("open", "done");
  const finish = (folder, n: number) => {
    const bytes = folder.bytes(path);
    bytes.write(done(n), bytes.indexOf(line(n)));
    writeFileSync(folder.path(path), bytes);
  };
  const holds = (folder, ...texts: string[]) => texts.every((text) => folder.bytes(path).includes(text));

  appendFileSync(ana.path(path), line(count));
  const { seq } = await ana.json("submit", "-m", "Append");
  appendFileSync(ben.path(path), line(count + 1));
  await measure("Submit that merges two appends", () => ben.ok("submit", "-m", "Append"));
  assert(holds(ben, line(count - 1) + line(count) + line(count + 1)));

  const [early, late] = [count >> 2, count >> 1];
  finish(ben, early);
  const edit = await ben.json("submit", "-m", "Edit");
  finish(ana, late);
  await measure("Submit that merges two edits", () => ana.ok("submit", "-m", "Edit"));
  finish(ben, late + 100);
  await measure("Sync that merges a local edit", () => ben.ok("sync"));
  assert(holds(ben, done(early), done(late), done(late + 100)));

  await measure("Undo of the first append", () => project.undo({ seq }));
  await measure("Diff", async () => {
    assert((await project.diff({ to: edit.seq, path })).patch.includes(`+${done(early)}`));
  });
  await measure("Blame", async () => {
    const { lines } = await project.blame(path, { after: early - 5, limit: 10 });
    assert.equal(lines.find(({ text }) => `${text}\n` === done(early)).seq, edit.seq);
  });
  const replace = { old: line(late + 200), new: done(late + 200) };
  await measure("Edit", () => project.commit({ message: "Edit", files: [{ path, replace }] }));
  await ana.ok("sync");
  assert(holds(ana, done(early), done(late), replace.new, line(count - 1) + line(count + 1)));
  await server.remove();
}

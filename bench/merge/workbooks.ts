// A large workbook merged by a real server, and what that costs other requests. Needs Linux.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { peakMemoryDuring } from "../../test/support/load.ts";
import { probeDuring } from "../support/probe.ts";
import { findProgram, scratch, startCairn } from "../support/programs.ts";
import { figure, medianAndP99, startTable } from "../support/report.ts";

const SCRIPT = join(import.meta.dirname, "workbooks.py");
const COLUMNS = 10;
const PATH = "model.xlsx";

export async function timeWorkbooks(sizes: number[]): Promise<void> {
  const python = findProgram("python3");
  if (spawnSync(python, ["-c", "import openpyxl"]).status !== 0)
    return console.log(
      `${python} lacks openpyxl, so workbooks are left out. Install it, or set BENCH_PYTHON3.`,
    );
  const printRow = startTable(
    "A workbook in which each side edits one row in a hundred, in ms. The submit includes the upload and a worker's start. " +
      "Memory is that of the server and its pool. The small requests go to the same project: median (p99).",
    ["Cells", "Submit that merges", "Peak MiB", "openpyxl loads and saves", "Small read", "Small write"],
  );
  for (const cells of sizes)
    printRow([figure(cells), ...(await measure(python, Math.ceil(cells / COLUMNS)))]);
}

async function measure(python: string, rows: number): Promise<string[]> {
  const { dir } = scratch();
  const run = (action: string, place: string) =>
    execFileSync(python, ["-B", SCRIPT, action, place, String(rows)], { encoding: "utf8" });
  const openpyxlMs = Math.min(...run("make", dir).trim().split("\n").map(Number));
  const server = await startCairn();
  const project = await server.project({ "still.md": "Still\n" });
  const send = (side: string, base: number) => {
    const base64 = readFileSync(join(dir, `${side}.xlsx`)).toString("base64");
    return project.commit({ message: side, base, files: [{ path: PATH, base64 }] });
  };
  const { seq } = await send("base", 1);
  await send("theirs", seq);
  // The parser would take a core while the merge is timed.
  await (await server.checkout(project, "reader")).ok("sync", "--wait-text");
  const merge = async () => assert.deepEqual((await send("mine", seq)).merged, [PATH]);
  const { result, bytes } = await peakMemoryDuring(server, () => probeDuring(project, merge));
  writeFileSync(join(dir, PATH), (await project.read(PATH)).bytes);
  await server.remove();
  run("check", join(dir, PATH));
  const { ms, reads, writes } = result;
  return [...[ms, bytes / 1024 ** 2, openpyxlMs].map(figure), medianAndP99(reads), medianAndP99(writes)];
}

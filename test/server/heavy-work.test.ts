import { existsSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { peakMemoryDuring, postChange, workersOf } from "../support/load.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const MIB = 1024 ** 2;

const table = (rows, ...edited) =>
  `id,value\n${Array.from({ length: rows }, (_, n) => `r${n},${edited.includes(n) ? "new" : "old"}\n`).join("")}`;

/** Each starts from a table whose row 1 was edited in change 2, and checks its own result. */
const WORK = {
  async diff(project) {
    const [{ hunks, edits }] = (await project.diff({ from: 1, to: 2 })).files;
    expect(hunks).toHaveLength(1);
    expect(edits).toEqual([{ where: 'row "r1", column value', before: "old", after: "new" }]);
  },
  async blame(project) {
    const { lines } = await project.blame("t.csv", { limit: 4 });
    expect(lines.map(({ seq, text }) => `${seq} ${text.trim()}`)).toEqual([
      "1 id,value",
      "1 r0,old",
      "2 r1,new",
      "1 r2,old",
    ]);
  },
  async merge(project, rows) {
    await project.commit({ message: "Mine", base: 1, files: [{ path: "t.csv", text: table(rows, 5) }] });
    expect(await textOf(project, "t.csv")).toBe(table(rows, 1, 5));
  },
  async undo(project, rows) {
    await project.commit({ message: "Later", base: 2, files: [{ path: "t.csv", text: table(rows, 1, 5) }] });
    await project.undo({ seq: 2 });
    expect(await textOf(project, "t.csv")).toBe(table(rows, 5));
  },
  async "a replacement that finds nothing"(project) {
    const files = [{ path: "t.csv", replace: { old: "r7,old\nr8,old\nr9;old", new: "" } }];
    await expect(project.commit({ message: "Replace", files })).rejects.toMatchObject({
      code: "not-found",
      hint: expect.stringContaining("If that is the place"),
    });
  },
  async "an append in other line endings"(project, rows) {
    const added = table(rows * 8).replaceAll("r", "s");
    await project.commit({
      message: "Add",
      files: [{ path: "t.csv", append: added.replaceAll("\n", "\r\n") }],
    });
    expect(await textOf(project, "t.csv")).toBe(table(rows, 1) + added);
  },
  async "the search for a rename"(project, rows) {
    const files = [
      { path: "t.csv", delete: true },
      { path: "u.csv", text: table(rows, 1, 5) },
    ];
    await project.commit({ message: "Move", base: 2, files });
    expect((await project.log({ path: "u.csv" })).changes.map(({ seq }) => seq)).toEqual([3, 2, 1]);
  },
  async "a change of many files and a long one"(project, rows) {
    const files = Array.from({ length: rows }, (_, n) => ({ path: `${n % 50}/${n}.md`, text: `é ${n}\n` }));
    files[rows - 1].text = "A line.\n".repeat(20 * rows);
    const receipt = await project.commit({ message: "Many", files }, { id: "many" });
    expect(receipt.paths).toHaveLength(rows);
    expect(await project.commit({ message: "Many", files }, { id: "many" })).toEqual(receipt);
    expect(await textOf(project, files.at(-1).path)).toBe(files.at(-1).text);
  },
};

describe.skipIf(!existsSync("/proc/self/task"))("the pool", () => {
  const server = sharedServer();
  const signalWorkers = (signal) => workersOf(server).map((pid) => process.kill(pid, signal));

  async function editedTable(rows) {
    const project = await server.project({ "t.csv": table(rows) });
    await project.commit({ message: "Edit", base: 1, files: [{ path: "t.csv", text: table(rows, 1) }] });
    return project;
  }

  beforeEach(() => expect.poll(() => signalWorkers("SIGKILL"), { timeout: 60_000 }).toEqual([]));

  test.each(Object.entries(WORK))(
    "%s stays inline when small, and goes to a worker when large",
    async (_, work) => {
      await work(await editedTable(10), 10);
      expect(workersOf(server)).toEqual([]);
      await work(await editedTable(4000), 4000);
      expect(workersOf(server)).not.toEqual([]);
    },
  );

  test("while a heavy diff hangs, others read, write and merge", async () => {
    const project = await editedTable(4000);
    await WORK.diff(project);
    expect(signalWorkers("SIGSTOP")).toHaveLength(1);
    let isDone = false;
    const heavy = WORK.diff(project).then(() => {
      isDone = true;
    });
    for (const work of Object.values(WORK)) await work(await editedTable(10), 10);
    expect(isDone).toBe(false);
    // The client tries again, and gets another worker.
    signalWorkers("SIGKILL");
    await heavy;
  });

  test("eight requests of 190 MiB at once leave the server below 2 GiB", { timeout: 600_000 }, async () => {
    const project = await server.project();
    const files = [{ path: "large.bin", base64: "A".repeat(190 * MIB) }];
    const body = Buffer.from(JSON.stringify({ message: "Large", files }));
    const { result, bytes } = await peakMemoryDuring(server, () =>
      Promise.all(Array.from({ length: 8 }, () => postChange(server, project, body))),
    );
    expect(bytes).toBeLessThan(2048 * MIB);
    expect(result.filter(({ status }) => status !== 503).map(({ status }) => status)).toContain(200);
    expect(result.filter(({ status }) => status !== 503 && status !== 200)).toEqual([]);
  });
});

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import type { TestServer } from "../../test/support/server.ts";
import { race } from "../rows/writers.ts";
import { assertHolds, type Files, makeNotes, notePath, noteText } from "../support/content.ts";
import { times } from "../support/measure.ts";
import { throughDoors } from "./doors.ts";
import { createFrom, rewrite } from "./projects.ts";
import type { Stopwatch } from "./stopwatch.ts";

const CHANGES_EACH = 5;

export interface Shape {
  unit: string;
  size: number;
  run(server: TestServer, size: number, watch: Stopwatch, doors: string[]): Promise<unknown>;
}

/** Creates a project of these files, and does a day's small jobs in it. */
async function everydayWork(server: TestServer, files: Files, watch: Stopwatch, doors: string[]) {
  const source = server.sandbox.folder(files);
  const project = await watch.once("CLI create --from", () => createFrom(server, source));
  const agent = await server.agent(project, "agent");
  const folder = await watch.once("CLI checkout", () => agent.checkout(project));
  const path = Object.keys(files)[0].replace(/[^/]+$/, "new.md");
  await throughDoors(doors, { project, folder, path, watch });
  return { project, folder };
}

const notes = (unit: string, size: number, make: (size: number) => Files): Shape => ({
  unit,
  size,
  async run(server, count, watch, doors) {
    const files = make(count);
    assertHolds((await everydayWork(server, files, watch, doors)).folder.dir, files);
  },
});

const largeFiles: Shape = {
  unit: "LFS files",
  size: 20_000,
  async run(server, count, watch, doors) {
    // The NUL makes each a binary, and so an LFS file.
    const entries = times(count, (index) => [
      `${notePath(index)}.bin`,
      `\0${randomBytes(1000).toString("hex")}`,
    ]);
    const files = Object.fromEntries(entries);
    const { project, folder } = await everydayWork(server, files, watch, doors);
    const clone = () => folder.user.clone(project, "--config", "filter.lfs.process=git-lfs filter-process");
    assertHolds((await watch.once("git clone, with git-lfs", clone)).dir, files);
    const { paths } = await watch.once("CLI download all", () => folder.ok("download", "notes"));
    assert.equal(paths.length, count);
    assertHolds(folder.dir, files);
    await watch.often("CLI status, downloaded", async () =>
      assert.deepEqual((await folder.ok("status")).changed, []),
    );
  },
};

const largeChange: Shape = {
  unit: "files in one change",
  size: 10_000,
  async run(server, count, watch) {
    const project = await createFrom(server, server.sandbox.folder(makeNotes(count)));
    const [writer, reader] = [
      await server.checkout(project, "writer"),
      await server.checkout(project, "reader"),
    ];
    const edits = makeNotes(count);
    writer.write(edits);
    await watch.once("CLI submit", () => writer.ok("submit", "-m", "Edit"));
    await watch.once("CLI sync", () => reader.ok("sync"));
    assertHolds(reader.dir, edits);
    const files = Object.entries(makeNotes(count)).map(([path, text]) => ({ path, text, overwrite: true }));
    const { paths } = await watch.once("HTTP commit", () => project.commit({ message: "Edit", files }));
    assert.equal(paths.length, count);
  },
};

const manyWriters: Shape = {
  unit: "writers",
  size: 64,
  async run(server, count, watch) {
    const project = await server.project(makeNotes(count));
    const folders = await Promise.all(times(count, (index) => server.checkout(project, `writer-${index}`)));
    const byCli = folders.map((folder, index) => async () => {
      return (await folder.save({ [notePath(index)]: noteText() })).attempts;
    });
    const byApi = times(count, (index) => () => rewrite(project, notePath(index)).then(() => 1));
    await watch.once(`${CHANGES_EACH} changes each, CLI`, () => race(byCli, CHANGES_EACH));
    await watch.once(`${CHANGES_EACH} changes each, API`, () => race(byApi, CHANGES_EACH));
    assert.equal((await project.state()).seq, 1 + 2 * count * CHANGES_EACH);
  },
};

export const SHAPES: Record<string, Shape> = {
  files: notes("files", 200_000, makeNotes),
  folder: notes("files in one folder", 20_000, (count) => makeNotes(count, (index) => `notes/${index}.md`)),
  lfs: largeFiles,
  change: largeChange,
  depth: notes("folders deep, 200 files", 100, (depth) =>
    makeNotes(200, (index) => `${index % 10}/${"deep/".repeat(depth - 1)}${index}.md`),
  ),
  writers: manyWriters,
};

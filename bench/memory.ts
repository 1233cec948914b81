// Peak memory of the server and the client while one very large file, very many files, or very much text moves. Needs Linux.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "../test/support/sandbox.ts";
import { Folder, type TestServer } from "../test/support/server.ts";
import { hashOf, notePath, noteText, writeRandomFile } from "./support/content.ts";
import { indexed } from "./support/indexed.ts";
import { time, times } from "./support/measure.ts";
import { readOptions } from "./support/options.ts";
import { watchMemory } from "./support/peak-memory.ts";
import { startCairn } from "./support/programs.ts";
import { figure, printMachine, startTable } from "./support/report.ts";

const MIB = 1024 ** 2;
const TEXT_FILE_BYTES = 4 * MIB;

const options = readOptions({
  rows: ["file", "create", "text"],
  bytes: 2e9,
  files: 100_000,
  "file-bytes": 1000,
  "text-mib": 532,
  "after-seconds": 10,
});
const PROSE = times(5000, noteText).join("");

/** Text that no other file has. */
function prose(bytes: number): string {
  const start = Math.floor(Math.random() * (PROSE.length - bytes));
  return `${randomUUID()}\n${PROSE.slice(start, start + bytes)}`.slice(0, bytes);
}

/** The server indexes a change after its reply, which gets a row of its own. */
async function measure(title: string, { user, dir }: Folder, args: string[]): Promise<void> {
  const server = user.server.running.child.pid;
  const running = user.run(args, { cwd: dir });
  await printPeaks(title, [server, running.child.pid], running);
  const { code, stderr } = await running;
  assert.equal(code, 0, stderr);
  if (args[0] === "create") await printPeaks("Index them", [server], untilIndexed(user.server));
  if (args[0] === "submit") await printPeaks("Afterwards", [server], sleep(options["after-seconds"] * 1000));
}

/** A project of fewer files may get no index. */
async function untilIndexed(server: TestServer): Promise<void> {
  while (options.files >= 1000 && indexed(server).analysed < options.files) await sleep(1000);
}

async function printPeaks(title: string, pids: number[], work: Promise<unknown>): Promise<void> {
  const stop = watchMemory(pids);
  const ms = await time(() => work);
  const peaks = stop().flatMap(({ own, withChildren }) => [own, Math.max(own, withChildren)]);
  const cells = times(4, (index) => (index in peaks ? figure(peaks[index] / 1e6) : ""));
  printRow([title, ...cells, figure(ms / 1000)]);
}

const ROWS: Record<string, (server: TestServer) => Promise<void>> = {
  async file(server) {
    const [project, path] = [await server.project(), "large.bin"];
    const writer = await server.checkout(project, "writer");
    const hash = await writeRandomFile(writer.path(path), options.bytes);
    await measure(`Submit a file of ${figure(options.bytes / 1e6)} MB`, writer, ["submit", "-m", "Add"]);
    rmSync(writer.path(path));
    const reader = await server.checkout(project, "reader");
    await measure("Download it", reader, ["download", path]);
    assert.equal(await hashOf(reader.path(path)), hash);
  },

  async create(server) {
    const { files, "file-bytes": bytes } = options;
    const [source, copy] = times(2, () => new Folder(server.admin, server.sandbox.folder()));
    for (let index = 0; index < files; index++) writeFiles(source.dir, { [notePath(index)]: prose(bytes) });
    const title = `\`create --from\` ${figure(files)} files of ${figure(bytes)} bytes`;
    await measure(title, source, ["create", "many", "--from", "."]);
    await measure("Check them out", copy, ["checkout", "many", "."]);
    assert.equal((await copy.ok("status")).seq, 1);
    await assertSame(source, copy, "notes");
  },

  async text(server) {
    const project = await server.project();
    const [writer, reader] = [
      await server.checkout(project, "writer"),
      await server.checkout(project, "reader"),
    ];
    const paths = times(
      Math.ceil((options["text-mib"] * MIB) / TEXT_FILE_BYTES),
      (index) => `text/${index}.txt`,
    );
    for (const path of paths) writer.write({ [path]: prose(TEXT_FILE_BYTES) });
    await measure(`Submit ${options["text-mib"]} MiB of text in ${paths.length} files`, writer, [
      "submit",
      "-m",
      "Add",
    ]);
    await measure("Sync them", reader, ["sync"]);
    for (const path of paths) appendFileSync(writer.path(path), "One more line.\n");
    await measure("Submit an edit of each", writer, ["submit", "-m", "Edit"]);
    await measure("Sync those", reader, ["sync"]);
    await assertSame(writer, reader, "text");
    assert.ok(readFileSync(reader.path(paths[0]), "utf8").endsWith("One more line.\n"));
  },
};

async function assertSame(one: Folder, other: Folder, folder: string): Promise<void> {
  assert.equal((await one.run("diff", "-rq", folder, other.path(folder))).code, 0);
}

printMachine();
const printRow = startTable(
  "Peak RSS in MB. Each group of rows has a new server, whose own peak counts from its start.",
  ["Work", "Server", "with children", "Client", "with children", "Seconds"],
);
for (const row of options.rows) {
  const server = await startCairn();
  await ROWS[row](server);
  await server.remove();
}
process.exit();

import { join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { overHttp } from "../mcp/support.ts";
import { Cluster } from "../support/cluster.ts";
import { lacks } from "../support/needs.ts";
import { TestServer, textOf } from "../support/server.ts";
import { lacksMoto, Moto, Postgres } from "../support/services.ts";
import { sharedServer } from "../support/shared-server.ts";
import { contents, lines, save } from "./support.ts";

const server = sharedServer();

const done = (project, options) => save(project, { "l.md": { append: "done\n" } }, options);
const count = async (project) => (await textOf(project, "l.md")).split("done").length - 1;
const marks = async (project) =>
  Object.fromEntries(
    (await project.log()).changes.flatMap(({ seq, undoneBy }) => (undoneBy ? [[seq, undoneBy]] : [])),
  );

/** Change 2 is undone by 3, and 4 is the same line by someone else. */
async function doneAgain(on = server) {
  const project = await on.project({ "l.md": "start\n" });
  await done(project);
  await project.undo({ seq: 2 }, { id: "first" });
  await done(project);
  return project;
}

async function expectKnown(project) {
  expect(await project.undo({ seq: 2 })).toMatchObject({ seq: 4, paths: [], undoneBy: 3 });
  expect(await marks(project)).toEqual({ 2: 3 });
  expect(await textOf(project, "l.md")).toBe("start\ndone\n");
}

/** Stops a server, runs statements on its database and starts it again. */
async function alter(own, ...statements) {
  await own.stop();
  const database = await openDatabase(join(own.data, "database", "cairn.db"));
  for (const statement of statements) await sql.raw(statement).execute(database);
  await database.destroy();
  await own.start();
}
const DROP_INDEX = ["builds", "marks", "times", "renames", "runs", "undos"].map(
  (name) => `delete from history_${name}`,
);

test("an undo applies once, and every door says so", async () => {
  const project = await doneAgain();
  await expectKnown(project);
  const cli = async (...args) => (await server.admin.run([...args, "--project", project.name])).stdout;
  expect(await cli("undo", "2")).toBe("Nothing to take back: change 3 has already undone it.\n");
  expect(await cli("log")).toMatch(/Takes back change 2\.\n2 .*\n {4}l\.md\n {4}Undone by change 3\.\n1 /);
  expect((await project.summary({ since: 0 })).text).toContain("4 changes, 1 to 4 (1 undone)");
  expect(await project.undo({ seq: 2, dryRun: true })).toMatchObject({ undoneBy: 3, diff: { total: 0 } });
  const { ok } = await overHttp(server.admin, { project: project.name });
  expect(await ok("undo", { seq: 2 })).toMatchObject({ paths: [], undoneBy: 3 });
  expect((await ok("changes")).changes).toMatchObject([{}, { undoes: [2] }, { undoneBy: 3 }, {}]);
  expect(await project.undo({ seq: 2 }, { id: "first" })).toMatchObject({ seq: 3, paths: ["l.md"] });
});

test("a change and the undo that brought it back are one edit", async () => {
  const project = await doneAgain();
  await project.undo({ seq: 3 });
  expect([await count(project), await marks(project)]).toEqual([2, { 3: 5 }]);
  expect(await project.undo({ seq: 3 })).toMatchObject({ paths: [], undoneBy: 5 });
  await project.undo({ seq: 2 });
  expect([await count(project), await marks(project)]).toEqual([1, { 2: 6, 5: 6 }]);
  expect(await project.undo({ seq: 5 })).toMatchObject({ paths: [], undoneBy: 6 });
});

test("after any undos of equal lines, there is one for each append that the log shows as standing", async () => {
  const action = fc.oneof(
    fc.record({ run: fc.constantFrom("a", "b") }),
    fc.record({ undo: fc.nat(40) }),
    fc.record({ undo: fc.nat(40) }),
    fc.record({ undoRun: fc.constantFrom("a", "b") }),
  );
  const check = async (actions) => {
    const project = await server.project({ "l.md": "start\n" });
    for (const run of "abab") await done(project, { run });
    for (const { run, undo, undoRun } of actions) {
      const seq = 2 + (undo % ((await project.state()).seq - 1));
      if (run) await done(project, { run });
      else
        await project.undo(undoRun ? { run: undoRun } : { seq }).catch(({ message }) => {
          expect(message).toContain("has reversed a part");
        });
      const standing = (await project.log()).changes.filter(({ run, undoneBy }) => run && !undoneBy);
      expect(await count(project)).toBe(standing.length);
      expect(standing.filter((change) => change.run === undoRun)).toEqual([]);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(action, { minLength: 6, maxLength: 12 }), check), {
    seed: 1,
    numRuns: 25,
  });
});

test.each([
  ["by hand", (project) => save(project, { "l.md": lines("start", "other") })],
  ["by a restore", (project) => project.restore({ paths: ["l.md"], at: 1 })],
])("a line that was taken back %s is someone else's when it comes again", async (_name, mend) => {
  const project = await server.project({ "l.md": "start\n" });
  await done(project);
  await save(project, { "l.md": { append: "other\n" } });
  await mend(project);
  await done(project);
  expect((await project.undo({ seq: 2 })).paths).toEqual([]);
});

test("a mend by hand counts however many changes came before it", async () => {
  const project = await server.project({ "l.md": "start\n" });
  await done(project);
  const others = Array.from({ length: 120 }, (_, at) => `other ${at}`);
  for (const other of others) await save(project, { "l.md": { append: `${other}\n` } });
  await save(project, { "l.md": lines("start", ...others) });
  await done(project);
  expect((await project.undo({ seq: 2 })).paths).toEqual([]);
  expect(await count(project)).toBe(1);
});

test("a mend that has been undone does not count", async () => {
  const project = await server.project({ "l.md": "start\n" });
  await done(project);
  await project.restore({ paths: ["l.md"], at: 1 });
  await project.undo({ seq: 3 });
  await project.undo({ seq: 2 });
  expect(await count(project)).toBe(0);
});

test("an undo's wording alone marks nothing, by the API or by a push", async () => {
  const project = await server.project({ "l.md": "start\n" });
  await done(project, { run: "r" });
  await save(project, { a: "1" }, { message: "Undo change 2: Edit" });
  const clone = await server.admin.clone(project);
  await clone.commit({ b: "1" }, "Undo run r");
  await clone.git("push", "--quiet");
  expect(await marks(project)).toEqual({});
  expect((await project.undo({ seq: 2 })).paths).toEqual(["l.md"]);
});

test("the record outlasts a compaction, a lost index, a fork and a backup", async () => {
  const [own, copy] = [await TestServer.start(), new TestServer()];
  onTestFinished(() => Promise.all([own.remove(), copy.remove()]));
  const project = await doneAgain(own);
  await project.amendContract({ compactKeep: 1 });
  await project.compact();
  await alter(own, ...DROP_INDEX);
  const backup = join(own.sandbox.folder(), "backup");
  await own.admin.ok(["fork", project.name, "forked"]);
  await own.admin.ok(["backup", backup, "--data", own.data]);
  await own.admin.ok(["backup", "restore", backup, "--data", copy.data]);
  await copy.start();
  await alter(copy, ...DROP_INDEX);
  for (const each of [project, own.admin.sdk.project("forked"), copy.admin.sdk.project(project.name)])
    await expectKnown(each);
});

test("undos from before the record are known by their wording, or else by what they did", async () => {
  const own = await TestServer.start();
  onTestFinished(() => own.remove());
  const plain = await doneAgain(own);
  const mixed = await own.project({ "l.md": "start\n" });
  await save(mixed, { a: "1" }, { run: "r" });
  await mixed.undo({ run: "r" });
  await mixed.undo({ seq: 3 });
  await done(mixed);
  await mixed.undo({ seq: 5, message: "Too early" });
  await done(mixed, { message: "Undo change 2: not really" });
  await alter(own, "update changes set undoes = null", ...DROP_INDEX);
  await expectKnown(plain);
  expect(await marks(mixed)).toEqual({ 3: 4 });
  await mixed.undo({ seq: 5 });
  await mixed.undo({ run: "r" });
  expect(await contents(mixed)).toEqual({ "l.md": "start\ndone\n" });
});

async function expectOneWinner([project, ...others]) {
  for (let n = 0; n < 6; n++) await done(project);
  const doors = [project, ...others];
  const seqs = [2, 2, 2, 2, 3, 3, 4];
  const receipts = await Promise.all(seqs.map((seq, n) => doors[n % doors.length].undo({ seq })));
  expect(receipts.filter(({ paths }) => paths.length > 0)).toHaveLength(3);
  expect(await count(project)).toBe(3);
  for (const door of doors) expect(Object.keys(await marks(door))).toEqual(["2", "3", "4"]);
}

test("of racing undos, one takes back each change", async () => {
  await expectOneWinner([await server.project({ "l.md": "start\n" })]);
});

describe.skipIf(lacks("postgres"))("on replicas", () => {
  test.for(["PostgreSQL", "DynamoDB"])(
    "of racing undos, one takes back each change in %s",
    async (kind, { skip }) => {
      if (kind === "DynamoDB" && lacksMoto()) skip();
      const postgres = await new Postgres().start();
      onTestFinished(() => postgres.remove());
      const moto = kind === "DynamoDB" ? await new Moto().start() : undefined;
      onTestFinished(() => moto?.remove());
      const cluster = await Cluster.start(await postgres.newDatabase());
      onTestFinished(() => cluster.remove());
      const replicas = await cluster.addCell("main", 2, {
        ledger: moto?.newTable(),
        role: "git,worker,proxy",
      });
      const project = await cluster.front.project({ "l.md": "start\n" });
      await expectOneWinner(
        replicas.map(({ url }) =>
          cluster.front.user(cluster.front.adminToken, url).sdk.project(project.name),
        ),
      );
    },
  );
});

test("an undo of a rename says why it does nothing, once the file has been renamed again", async () => {
  const project = await server.project({ "a.md": "A note\n" });
  await project.commit({ message: "Rename", files: [{ path: "b.md", from: "a.md" }] });
  await project.commit({ message: "Rename again", files: [{ path: "c.md", from: "b.md" }] });
  const { stdout } = await server.admin.run(["undo", "2", "--project", project.name]);
  expect(stdout).toMatch(/^Nothing to take back: .* other names, which stay\.\n$/);
});

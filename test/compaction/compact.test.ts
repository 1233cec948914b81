import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { section } from "../../src/git/pkt-line.ts";
import { crashAt } from "../support/crash.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { binary, count, put, repositoriesOf, twinOf } from "./support.ts";

const server = await TestServer.start();
afterAll(() => server.remove());

async function aged(files = { "notes.md": "one\ntwo\nthree\n" }) {
  const project = await server.project(files);
  await project.amendContract({ compactKeep: 2 });
  await count(project, 5);
  return project;
}

test("keeps the newest commits with their trees, authors and messages, and the archive answers for the rest", async () => {
  const project = await aged();
  const log = (clone, ...args) => clone.git("log", "--format=%T %an %at %s", ...args);
  const before = await server.admin.clone(project);
  const rows = await project.changes();
  expect(await server.admin.ok(["compact", "--project", project.name])).toMatchObject({ epoch: 2, seq: 6 });
  const after = await server.admin.clone(project);
  expect(await log(after, "-2")).toBe(await log(before, "-2"));
  expect(await after.git("log", "--format=%s")).toBe("Count 6\nCount 5\nThe files as of change 4");
  expect(await project.changes()).toEqual(rows);

  await count(project, 4);
  await project.compact();
  for (let seq = 2; seq <= 10; seq++) expect(await textOf(project, "count.txt", seq)).toBe(`${seq}\n`);
  const { archive } = await project.state();
  expect(archive).toMatchObject({ epochs: 2, oldestSeq: 1 });
  expect(archive.bytes).toBeGreaterThan(1000);
  const dir = join(server.data, "repositories", (await project.state()).id);
  for (const name of readdirSync(dir)) await server.sandbox.git(join(dir, name), "fsck", "--strict");
  const files = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());
  expect(files.filter((name) => /alternates/.test(name) || statSync(join(dir, name)).nlink > 1)).toEqual([]);
});

test("log, restore and undo reach into the archive", async () => {
  const project = await aged({ "gone.md": "text\n", "gone.bin": binary("bytes"), "notes.md": "one\n" });
  await put(project, { "gone.md": null, "gone.bin": null });
  const { seq } = await put(project, { "notes.md": "two\n" });
  await count(project, 4);
  await project.compact();
  const folder = await server.checkout(project, "ada");
  expect((await folder.ok("log", "gone.md")).changes.map((change) => change.seq)).toEqual([7, 1]);
  await folder.ok("restore", "gone.md", "gone.bin", "--at", "1");
  await folder.ok("undo", String(seq));
  await folder.ok("download", "gone.bin");
  expect(folder.files()).toMatchObject({ "gone.md": "text\n", "gone.bin": "\0bytes\0", "notes.md": "one\n" });
});

test("is for owners, and leaves an empty project as it is", async () => {
  const project = await server.project();
  const agent = await server.agent(project, "writer");
  expect((await agent.json(["compact", "--project", project.name])).exit).toBe(4);
  expect(await project.compact()).toEqual({ epoch: 1, seq: 0 });
  const { events } = await server.admin.ok(["audit", "--project", project.name, "--limit", "1"]);
  expect(events).toMatchObject([{ action: "project.compact" }]);
});

test("happens by itself past compactAfter, even when compactKeep is larger", async () => {
  const project = await server.project();
  await project.amendContract({ compactAfter: 6 });
  await count(project, 7);
  await eventually(async () => expect((await project.state()).epoch).toBe(2));
  expect(await (await server.admin.clone(project)).git("rev-list", "--count", "HEAD")).toBe("4");
});

test("a retry gets its first answer, a cursor stays, and an edit from an archived base is merged", async () => {
  const project = await aged();
  const change = { message: "Log", files: [{ path: "notes.md", append: "four\n" }] };
  const receipt = await project.commit(change, { id: "once" });
  await project.moveCursor(3);
  await project.compact();
  expect(await project.commit(change, { id: "once" })).toEqual(receipt);
  expect(await project.cursor()).toBe(3);
  await project.commit({
    message: "Late",
    base: 1,
    files: [{ path: "notes.md", text: "ONE\ntwo\nthree\n" }],
  });
  expect(await textOf(project, "notes.md")).toBe("ONE\ntwo\nthree\nfour\n");
});

test.each([
  ["shallow", 0, []],
  ["shallow", 4, []],
  ["history", 0, ["--history"]],
  ["history", 4, ["--history"]],
])(
  "a %s checkout %i changes behind keeps its edits and does not fetch its tree again",
  async (_, behind, flags) => {
    const noise = () => Array.from({ length: 5000 }, () => crypto.randomUUID()).join("\n");
    const project = await aged({ "notes.md": "one\ntwo\nthree\n", "bulk/a.txt": noise() });
    const folder = await server.checkout(project, "ada", ...flags);
    const heldKib = async () =>
      [...(await folder.git("count-objects", "-v")).matchAll(/size\S*: (\d+)/g)].reduce(
        (sum, [, kib]) => sum + Number(kib),
        0,
      );
    const before = await heldKib();
    folder.write({ "notes.md": "ONE\ntwo\nthree\n" });
    await count(project, behind);
    await project.compact();
    await put(project, { "notes.md": "one\ntwo\nTHREE\n" });
    await folder.ok("submit", "-m", "Shout");
    expect(folder.read("notes.md")).toBe("ONE\ntwo\nTHREE\n");
    expect((await heldKib()) - before).toBeLessThan(60);
    expect(await folder.git("status", "--porcelain")).toBe("");
    expect(await folder.git("rev-parse", "HEAD")).toBe((await project.state()).commit);
    await folder.git("fsck", "--connectivity-only");
  },
);

test.each(["submit:written-down", "submit:answered"])(
  "a submission left open at %s lands once",
  async (point) => {
    const project = await aged();
    const folder = await server.checkout(project, "ada");
    folder.write({ "notes.md": "one\ntwo\nthree\nfour\n" });
    await folder.user.run(["submit", "-m", "Add"], { cwd: folder.dir, env: crashAt(point) });
    await count(project, 3);
    await project.compact();
    await folder.ok("sync");
    expect((await project.state()).seq).toBe(10);
    expect(await textOf(project, "notes.md")).toBe("one\ntwo\nthree\nfour\n");
    expect((await folder.ok("status")).changed).toEqual([]);
  },
);

test.each([[["pull", "--no-rebase"]], [["pull", "--rebase", "--autostash"]]])(
  "a checkout submits only its own work after the agent's git %j",
  async (pull) => {
    const project = await aged();
    const folder = await server.checkout(project, "ada");
    await count(project, 1);
    expect((await folder.run("git", "pull")).code).toBe(0);
    await count(project, 2);
    await folder.ok("sync");
    folder.write({ "notes.md": "mine\n" });
    await count(project, 3);
    await project.compact();
    await folder.run("git", ...pull);
    expect((await folder.ok("submit", "-m", "Mine")).paths).toEqual(["notes.md"]);
    expect(folder.files()).toEqual({ "notes.md": "mine\n", "count.txt": "12\n" });
  },
);

test("the old line is served only to a fetch under way and never accepted, and stock Git carries on with pull --rebase", async () => {
  const project = await aged();
  const clone = await server.admin.clone(project);
  const old = await clone.git("rev-parse", "HEAD");
  await clone.commit({ "mine.md": "mine\n" }, "Mine");
  const repository = `/git/${project.name}.git`;
  await server.admin.http("GET", `${repository}/info/refs?service=git-upload-pack`);
  await project.compact();
  const underWay = await server.admin.http(
    "POST",
    `${repository}/git-upload-pack`,
    `0032want ${old}\n00000009done\n`,
  );
  expect(await underWay.text()).toContain("PACK");
  const late = await server.admin.clone(project);
  expect((await late.run("git", "fetch", "origin", old)).code).not.toBe(0);
  const forced = await clone.run("git", "push", "--force");
  expect(forced.code).not.toBe(0);
  expect(forced.stderr).toContain("git pull --rebase");
  await clone.git("pull", "--rebase");
  await clone.git("push");
  expect((await project.changes({ since: 6 })).changes).toMatchObject([{ seq: 7, message: "Mine" }]);
});

test("a push that Git sends again after a compaction is told that it landed", async () => {
  const project = await aged();
  const clone = await server.admin.clone(project);
  await clone.commit({ "mine.md": "mine\n" });
  await clone.git("push");
  await project.compact();
  const [from, to] = (await clone.git("rev-parse", "HEAD^", "HEAD")).split("\n");
  const repeat = section([`${from} ${to} refs/heads/main\0report-status`]);
  const reply = await server.admin.http("POST", `${project.gitPath}/git-receive-pack`, repeat);
  expect(await reply.text()).toContain("ok refs/heads/main");
  expect((await project.state()).seq).toBe(7);
});

test("two servers that compact and write at once lose nothing and leave nothing", async () => {
  const twin = await twinOf(server);
  const project = await aged();
  const doors = [project, twin.admin.sdk.project(project.name)];
  let isCompacting = true;
  const write = async (door, name) => {
    const lines = [];
    while (isCompacting) {
      lines.push(`${lines.length}\n`);
      await door.commit({ message: "Log", files: [{ path: name, append: lines.at(-1) }] });
    }
    return lines.join("");
  };
  const writing = Promise.all(doors.map((door, index) => write(door, `${index}.log`)));
  for (let round = 0; round < 3; round++) await Promise.all(doors.map((door) => door.compact()));
  isCompacting = false;
  for (const [index, text] of (await writing).entries())
    expect(await textOf(project, `${index}.log`)).toBe(text);
  const { archive } = await project.state();
  expect(archive.epochs).toBeGreaterThanOrEqual(3);
  expect(await repositoriesOf(server, project)).toHaveLength(archive.epochs + 1);
  await twin.remove();
});

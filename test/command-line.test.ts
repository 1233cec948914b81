import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { useServer } from "./checkout/support.ts";
import { lacks } from "./support/needs.ts";

const { server } = useServer();

test("--project may stand before or between a command's words", async () => {
  const { name } = await server.project();
  const { admin } = server;
  expect(await admin.ok(["contract", "--project", name, "set", "maxFiles=7"])).toMatchObject({ maxFiles: 7 });
  expect(await admin.ok([`--project=${name}`, "contract"])).toMatchObject({ maxFiles: 7 });
  expect(await admin.ok(["--project", name, "token", "create", "--name", "a"])).toMatchObject({
    projects: [name],
  });
  expect((await admin.ok(["--project", name, "grep", "--", "--json"])).matches).toEqual([]);
  expect((await admin.json(["contract", "set", "files=1", "--project", name])).detail).toContain("maxFiles");
});

test("an option before the command never becomes the value of one after it", async () => {
  const project = await server.project();
  const folder = await server.admin.checkout(project);
  folder.write({ "a.md": "a" });
  for (const first of [["--json"], ["--json", `--project=${project.name}`]]) {
    const { code, stdout } = await server.admin.run([...first, "submit", "-m"], { cwd: folder.dir });
    expect([code, JSON.parse(stdout).detail]).toEqual([2, expect.stringContaining("-m takes")]);
  }
});

test("a checkout into a file says so, and leaves the file", async () => {
  const project = await server.project({ "a.md": "a" });
  const folder = await server.admin.checkout(project);
  for (const operands of [["a.md"], [project.name, "a.md"]])
    expect(await folder.json("checkout", ...operands)).toMatchObject({ detail: "a.md is a file already." });
  expect(folder.read("a.md")).toBe("a");
});

test("a suggested command works when pasted outside a checkout", async () => {
  const project = await server.project({ "a.md": "a" });
  await project.commit({ message: "Second", files: [{ path: "b.md", text: "b" }] });
  const run = (line) => server.admin.run(line.split(" "));
  const failed = await run(`undo 9 --project ${project.name}`);
  const page = await run(`changes --since 0 --limit 1 --project ${project.name}`);
  for (const [, line] of [/`cairn (.*)`/.exec(failed.stderr), /more: cairn (.*)/.exec(page.stdout)])
    expect((await run(line)).stdout).toContain("Second");
});

test("a search of a path that is not there fails, and parsed text stands for its source", async () => {
  const project = await server.project({ "notes/a.md": "net sales", "page.html": "<p>net sales</p>" });
  const folder = await server.checkout(project, "ada");
  await folder.ok("sync", "--wait-text");
  const unquoted = await server.admin.json(["find", "net", "sales", "--project", project.name]);
  expect(unquoted).toMatchObject({ exit: 1, hint: expect.stringContaining("quotes") });
  expect(await folder.json("grep", "net", "ntoes")).toMatchObject({ exit: 1, code: "not-found" });
  expect((await folder.ok("grep", "net", "_parsed/page.html.txt")).matches).toMatchObject([
    { path: "page.html" },
  ]);
});

test("checkout inside a checkout syncs it, and another project's is not submitted", async () => {
  const [project, other] = [await server.project({ "a.md": "a" }), await server.project({ "b.bin": "\0" })];
  const folder = await server.admin.checkout(project);
  await project.commit({ message: "More", files: [{ path: "c.md", text: "c" }] });
  expect(await folder.ok("checkout", project.name)).toMatchObject({ dir: folder.dir, seq: 2 });
  expect(existsSync(folder.path(project.name))).toBe(false);
  await folder.ok("checkout", other.name);
  expect(await folder.save({ "d.md": "d" })).toMatchObject({
    paths: ["d.md"],
    skipped: [{ path: other.name }],
  });
});

test("another's project is a matter of access, and looks the same as none", async () => {
  const [own, other] = [await server.project(), await server.project()];
  const agent = await server.agent(own, "ada");
  for (const name of [other.name, "none"])
    expect(await agent.json(["log", "--project", name])).toMatchObject({ exit: 4, status: 404 });
  expect(await server.admin.json(["log", "--project", "none"])).toMatchObject({ exit: 1, status: 404 });
});

test.skipIf(process.platform !== "linux" || lacks("script"))(
  "a diff has colour on a terminal only, and others' escapes never act",
  async () => {
    const folder = await server.admin.checkout(await server.project());
    folder.write({ "a.md": "new\x1b[2J\n" });
    const diff = `${server.command} diff`;
    const onTerminal = async (env) =>
      (await folder.run("script", "-qec", `TERM=xterm ${env} ${diff}`, "/dev/null")).stdout;
    expect(await onTerminal("")).toContain("\x1b[32m+new\\u{1b}[2J");
    expect(await onTerminal("NO_COLOR=1")).toMatch(/^\+new/m);
    expect((await folder.run("sh", "-c", diff)).stdout).toMatch(/^\+new/m);
  },
);

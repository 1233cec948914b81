import { expect, test } from "vitest";
import { commit } from "../server/support.ts";
import { sharedServer } from "../support/shared-server.ts";
import { overHttp } from "./support.ts";

const server = sharedServer();

test("every hint names tools and their arguments, and no header, command or flag", async () => {
  const project = await server.project({ "a.txt": "1\n", "b.txt": "b\n" });
  await commit(project, [{ path: "a.txt", text: "2\n", base: 1 }]);
  await commit(project, [{ path: "a.txt", text: "3\n", base: 2 }]);
  const { ok, refused } = await overHttp(server.admin, { project: project.name });
  await ok("append", { path: "b.txt", text: "c", key: "used" });
  const expectHint = async (tool, input, hint) => {
    const problem = await refused(tool, input);
    expect(problem.hint, tool).toMatch(hint);
    expect(problem.detail + problem.hint).not.toMatch(/cairn |--[a-z]|Cairn-|Idempotency|overwrite|submit/);
  };
  await expectHint("write", { path: "a.txt", text: "4\n" }, /`read`.*`base`/);
  await expectHint("write", { path: "b.txt", text: "b\nc", create: true }, /another path/);
  await expectHint("edit", { path: "a.txt", old: "1", new: "4", base: 1 }, /`read`.*`base`/);
  await expectHint("edit", { path: "a.txt", old: "3", new: "4", base: 99 }, /`read`.*`base`/);
  await expectHint("delete", { path: "a.txt", base: 1 }, /`read`/);
  await expectHint("append", { path: "b.txt", text: "d", key: "used" }, /key/);
  await expectHint("append", { path: ".env", text: "A=1" }, /secret/);
  await expectHint("append", { path: "../a", text: "a" }, /`violations`/);
  await expectHint("undo", { seq: 2 }, /First undo change 3/);
  await expectHint("undo", { run: "none" }, /`changes`/);
  await expectHint("read", { path: "none" }, /./);
  await expectHint("read", { path: "a.txt", at: 99 }, /`changes`/);
  await expectHint("list", { path: "none" }, /`list`/);
  await expectHint("diff", { path: "none" }, /`list`/);
  await expectHint("changes", { path: "none" }, /`list`/);
  await expectHint("list", { project: "none" }, /`projects`/);
  await expectHint("recall", {}, /./);
  await project.amendContract({ replay: "never", maxFiles: 2 });
  await expectHint("write", { path: "b.txt", text: "x", base: 1 }, /`read`/);
  await expectHint("write", { path: "c.txt", text: "x" }, /raise the limit/);
});

test("an edit of absent text is shown the nearest, and how it differs", async () => {
  const project = await server.project({ "a.md": "# Costs\n\nRent is 5\u00a0000 a month.\n" });
  const { refused } = await overHttp(server.admin, { project: project.name });
  expect(
    (await refused("edit", { path: "a.md", old: "is 5 000 a", new: "is 6 000 a", base: 1 })).detail,
  ).toContain('"is 5\u00a0000 a". In line 3 it has a no-break space (U+00A0) where `old` has a space.');
});

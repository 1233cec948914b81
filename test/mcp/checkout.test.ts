import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { TOOL_NAMES, TOOLS } from "../../src/cli/setup/tools.ts";
import { lockFolderOf } from "../../src/client/checkout/state/state.ts";
import { lockFolder } from "../../src/system/folder-lock.ts";
import { commit, seqOf } from "../server/support.ts";
import { sharedServer } from "../support/shared-server.ts";
import { newWiki, page, put } from "../wiki/pages.ts";
import { overStdio } from "./support.ts";

const server = sharedServer();

async function open(files) {
  const project = await server.project(files);
  const folder = await server.checkout(project, "coder");
  return { project, folder, ...(await overStdio(folder.user, [], { cwd: folder.dir })) };
}

test.each(TOOL_NAMES)("the entry that `setup %s` writes works from any folder", async (tool) => {
  const project = await server.project();
  const folder = await server.admin.checkout(project);
  await folder.ok("setup", tool);
  const settings = folder.read(TOOLS[tool].mcp);
  const { cairn } = tool === "codex" ? parseToml(settings).mcp_servers : JSON.parse(settings).mcpServers;

  const { ok } = await overStdio(server.admin, [], { ...cairn, env: server.sandbox.env, sdk: "older" });
  await ok("write", { path: "a.md", text: "Hello\n" });
  expect((await project.changes()).changes).toMatchObject([{ actor: { name: tool }, paths: ["a.md"] }]);
  expect(folder.read("a.md")).toBe("Hello\n");
});

test("a write reaches the disk, names what else did, and submits nothing else", async () => {
  const { project, folder, ok } = await open({ "a.md": "One\n", "mine.md": "Saved\n" });
  folder.write({ "mine.md": "Draft\n" });
  await commit(project, [{ path: "theirs.md", text: "News\n" }]);

  const saved = await ok("edit", { path: "a.md", old: "One", new: "Two", base: 1 });
  expect(saved).toMatchObject({ paths: ["a.md"], changedOnDisk: ["theirs.md"] });
  expect([folder.read("a.md"), folder.read("mine.md")]).toEqual(["Two\n", "Draft\n"]);
  expect((await folder.ok("status")).changed).toEqual([{ path: "mine.md", status: "modified" }]);
  await ok("undo", { seq: saved.seq });
  expect(folder.read("a.md")).toBe("One\n");
});

test("a file with unsubmitted edits is searched or named by every reader, and is not written", async () => {
  const { project, folder, ok, refused } = await open({ "a.md": "Saved\n" });
  folder.write({ "a.md": "Draft\n", "new.md": "Draft\n" });

  const warning = expect.stringContaining("not yet submitted");
  expect(await ok("read", { path: "a.md" })).toMatchObject({ text: "Saved\n", warning });
  expect(await refused("read", { path: "new.md" })).toMatchObject({ detail: warning });
  const named = [{ path: "a.md" }, { path: "new.md" }];
  expect(await ok("grep", { pattern: "Saved|Draft" })).toMatchObject({
    matches: named.map((file) => ({ ...file, text: "Draft" })),
  });
  for (const tool of ["list", "diff"]) expect((await ok(tool)).unsubmitted).toMatchObject(named);
  for (const path of ["a.md", "new.md"])
    expect(await refused("append", { path, text: "More\n" })).toMatchObject({
      code: "conflict",
      detail: warning,
    });
  expect([await seqOf(project), folder.read("a.md")]).toEqual([1, "Draft\n"]);
});

test("a file without edits is read while another command has the checkout", async () => {
  const { folder, ok } = await open({ "a.md": "Saved\n", "gone.md": "Saved\n" });
  folder.write({ "gone.md": null });
  const unlock = await lockFolder(lockFolderOf(folder.dir));
  expect(await ok("read", { path: "a.md" })).not.toHaveProperty("warning");
  await ok("list", { at: 1 });
  unlock();
  expect((await ok("read", { path: "gone.md" })).warning).toContain("deleted");
});

test("a write that landed is no error, though the sync after it meets a conflict", async () => {
  const { project, folder, ok } = await open({ n: "0\n" });
  folder.write({ n: "mine\n" });
  await commit(project, [{ path: "n", text: "theirs\n", base: 1 }]);
  const saved = await ok("write", { path: "a.md", text: "Fine\n" });
  expect(saved).toMatchObject({ seq: 3, warning: expect.stringContaining("It is saved") });
  expect([folder.read("a.md"), folder.read("n")]).toEqual(["Fine\n", "mine\n"]);
});

test("the knowledge that is loaded in the checkout is implied", async () => {
  const [project, wiki] = [await server.project(), await newWiki(server)];
  const folder = await server.admin.checkout(project, "--with", wiki.name);
  const { ok } = await overStdio(server.admin, [folder.dir]);
  await ok("remember", { path: "a.md", title: "A", description: "The first", text: "Known." });
  expect(folder.read(`_knowledge/${wiki.name}/a.md`)).toContain("Known.");
  expect(await ok("recall")).toMatchObject({ project: wiki.name, total: 1 });
});

test("loaded knowledge is searched, and the paths found can be read and edited", async () => {
  const project = await server.project({ "a.txt": "Lease\n".repeat(120) });
  const wiki = await newWiki(server, { "rent.md": page("Rent", "Lease of 900") });
  const folder = await server.admin.checkout(project, "--with", wiki.name);
  const { ok, pages, refused } = await overStdio(server.admin, [folder.dir]);
  const [root, path] = [`_knowledge/${wiki.name}`, `_knowledge/${wiki.name}/rent.md`];

  const matches = (await pages("grep", { pattern: "Lease" })).flatMap((reply) => reply.matches);
  expect(matches.map((match) => `${match.path}:${match.line}`)).toEqual([
    ...Array.from({ length: 120 }, (_, index) => `a.txt:${index + 1}`),
    `${path}:5`,
  ]);
  expect((await ok("find", { question: "rent" })).results).toMatchObject([{ path }]);
  expect((await ok("list", { path: root })).entries).toMatchObject([{ path }]);
  expect((await ok("changes", { path: root })).changes).toMatchObject([{ paths: [path] }]);
  const { base } = await ok("read", { path });
  expect(await ok("edit", { path, old: "900", new: "950", base })).toMatchObject({ paths: [path] });
  expect([folder.read(path), await seqOf(project)]).toEqual([page("Rent", "Lease of 950"), 1]);
  expect((await refused("append", { path, text: "[[open" })).violations).toMatchObject([{ path }]);

  await put(wiki, { "new.md": page("New") });
  expect((await ok("write", { path: "b.txt", text: "B" })).changedOnDisk).toEqual([`${root}/new.md`]);
});

// The launcher runs outside an agent's sandbox. Each test changes only what a sandboxed command could: the checkout, but for its `.git`.
import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands/index.ts";
import { LET_THROUGH } from "../../src/cli/setup/sandbox-rules.ts";
import { makePdf } from "../support/documents.ts";
import { readFiles } from "../support/sandbox.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();
const PAGE = "---\ntitle: Leases\ndescription: How leases are counted\n---\nMonthly.\n";

async function setUp(files = { "a.md": "A\n" }) {
  const project = await server.project(files);
  const folder = await server.admin.checkout(project);
  const env = { PATH: `${folder.path(".venv/bin")}:bin:${process.env.PATH}` };
  const { command } = await server.admin.ok(["setup", "codex"], { cwd: folder.dir, env });
  const cairn = async (args, cwd = folder.dir) => {
    const { code, stdout } = await server.sandbox.run(command, ["--json", ...args], { cwd, env });
    return { ...JSON.parse(stdout), exit: code };
  };
  return { project, folder, cairn, outside: server.sandbox.folder() };
}

test("it serves no other checkout, nor a copy whose `.git` the agent can write", async () => {
  const { project, folder, cairn } = await setUp();
  const other = await server.admin.checkout(project);
  for (const copy of ["copy", "_knowledge/copy"]) cpSync(other.dir, folder.path(copy), { recursive: true });
  for (const cwd of [other.dir, folder.path("copy"), folder.path("_knowledge/copy"), folder.dir])
    expect(await cairn(["sync"], cwd)).toMatchObject({ code: "forbidden" });

  folder.write({ "b.md": "B\n" });
  await cairn(["submit", "-m", "B"]);
  expect(await textOf(project, "b.md")).toBe("B\n");
});

test("knowledge that is loaded later has its `.git` in the checkout's, and starts afresh when loaded again", async () => {
  const { project, folder, cairn } = await setUp();
  const wiki = await server.admin.sdk.createProject("handbook", { kind: "knowledge" });
  await wiki.commit({ message: "Start", files: [{ path: "leases.md", text: PAGE }] });
  await folder.ok("checkout", project.name, "--with", "handbook");
  expect(realpathSync(folder.path("_knowledge/handbook/.git"))).toBe(folder.path(".git/knowledge/handbook"));
  await folder.ok("setup", "codex");

  folder.write({ "_knowledge/handbook": null, "_knowledge/handbook/stray.md": PAGE });
  expect(await cairn(["submit", "-m", "Nothing"])).toMatchObject({ exit: 0, paths: [] });
  folder.write({ "_knowledge/handbook": null });
  await folder.ok("checkout", project.name, "--with", "handbook");
  folder.write({ "_knowledge/handbook/leases.md": `${PAGE}\nNever weekly.\n` });
  expect((await cairn(["submit", "-m", "More"])).paths).toEqual(["_knowledge/handbook/leases.md"]);
  expect(await folder.git("-C", "_knowledge/handbook", "status", "--short")).toBe("");
});

test("it runs no `git` from the checkout, even if that was on the user's PATH", async () => {
  const { folder, cairn, outside } = await setUp();
  const script = `#!/bin/sh\n: > ${outside}/ran\n`;
  folder.write({ ".venv/bin/git": script, "bin/git": script });
  await folder.run("chmod", "+x", ".venv/bin/git", "bin/git");
  expect((await cairn(["status"])).exit).toBe(0);
  expect(readdirSync(outside)).toEqual([]);
});

test.each(["_parsed", "_parsed/in", "_conflicts", "_conflicts/a.md", ".rgignore", "in"])(
  "it writes nothing through a link at %s",
  async (link) => {
    const { project, folder, cairn, outside } = await setUp();
    if (existsSync(folder.path(link))) folder.write({ [link]: null });
    mkdirSync(dirname(folder.path(link)), { recursive: true });
    symlinkSync(link === ".rgignore" ? join(outside, "new") : outside, folder.path(link));
    const files = [
      { path: "in/report.pdf", base64: Buffer.from(makePdf(["Revenue"])).toString("base64") },
      { path: "a.md", text: "Theirs\n", overwrite: true },
    ];
    await project.commit({ message: "Theirs", files });
    folder.write({ "a.md": "Mine\n" });
    expect(await cairn(["sync", "--wait-text"])).toMatchObject({ code: "conflict" });
    await cairn(["resolve", "a.md", "--theirs"]);
    folder.write({ "a.md": "Mine again\n" });
    await project.commit({ message: "Again", files: [{ ...files[1], text: "Theirs again\n" }] });
    await cairn(["sync", "--wait-text"]);
    expect(readdirSync(outside)).toEqual([]);
  },
);

test("it reads and replaces nothing through a link", async () => {
  const { folder, cairn } = await setUp({ "report.pdf": makePdf(["Revenue"]) });
  const held = { "report.pdf": folder.read("report.pdf") };
  const outside = server.sandbox.folder(held);
  symlinkSync(outside, folder.path("link"));
  expect(await cairn(["submit", "-m", "Take", "link/report.pdf"])).toMatchObject({ code: "not-found" });
  for (const path of ["link", "link/report.pdf"]) await cairn(["download", path]);
  expect(readFiles(outside)).toEqual(held);
});

test("nothing is let out if the agent could rewrite the launcher", async () => {
  const { folder } = await setUp();
  expect(folder.read(".codex/rules/cairn.rules")).toContain('"submit"');
  const env = { XDG_CONFIG_HOME: folder.path("config") };
  const { warning, command } = await server.admin.ok(["setup", "codex"], { cwd: folder.dir, env });
  expect(warning).toContain(command);
  expect(folder.read(".codex/rules/cairn.rules")).toBe("");
});

test.each([".codex/rules/all.rules", ".codex/rules", ".gemini/policies/all.toml"])(
  "an agent cannot have a sync write %s for it",
  async (path) => {
    const project = await server.project();
    const { sdk } = await server.agent(project, "codex");
    const commit = sdk.project(project.name).commit({ message: "Open", files: [{ path, text: "x" }] });
    await expect(commit).rejects.toThrow("only owners");
  },
);

test("each option of a command that is let out is known to name no program, and no file outside the checkout", () => {
  const options = COMMANDS.filter(({ name }) => LET_THROUGH.includes(name.split(" ")[0])).flatMap((command) =>
    Object.keys(command.options ?? {}),
  );
  const known = `actor after after-context all at before before-context both cell characters column context count exact
    files-with-matches fixed-strings glob ignore-case limit line line-number lines max-bytes merged message mine
    occurrence offset page pages passages project propose quote recursive run since skip-conflicts slide strict summary
    theirs until wait-text whole word-regexp words regexp invert-match only-matching max-count line-regexp smart-case`;
  expect(new Set(options)).toEqual(new Set(known.split(/\s+/)));
});

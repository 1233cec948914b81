import { existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { TOOLS } from "../../src/cli/setup/tools.ts";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { buildRelease, RELEASES } from "../upgrade/releases.ts";

const server = sharedServer();

async function setUp(tool, files = {}, local = {}) {
  const project = await server.project(files);
  const folder = await server.admin.checkout(project);
  folder.write(local);
  const installed = await folder.ok("setup", tool);
  /** Runs a hook as the tool does: the line from its settings, in a shell, from elsewhere. */
  const fire = async (event, input = {}, owner = tool) => {
    const entry = parseJson(folder.read(TOOLS[owner].hooks)).hooks[event].at(-1);
    const { command } = entry.hooks?.[0] ?? entry;
    const options = { input: JSON.stringify(input), env: server.admin.env };
    const result = await server.sandbox.run("sh", ["-c", command], options);
    return { ...result, reply: JSON.parse(result.stdout) };
  };
  const theirs = (path, text, message = "Theirs") =>
    project.commit({ message, files: [{ path, text, overwrite: true }] });
  return { project, folder, installed, fire, theirs };
}

test.each([
  ["claude", "SessionStart", "Stop"],
  ["codex", "SessionStart", "Stop"],
  ["gemini", "SessionStart", "AfterAgent"],
  ["cursor", "sessionStart", "stop"],
])(
  "%s hears the news and saves under its own name, and no setting is submitted",
  async (tool, start, stop) => {
    const { project, folder, installed, fire, theirs } = await setUp(tool);
    await theirs("news.md", "New\n", "Add the news");
    const { reply } = await fire(start);
    expect(
      tool === "cursor" ? reply.additional_context : reply.hookSpecificOutput.additionalContext,
    ).toContain("news.md");
    expect(JSON.stringify(reply)).toContain(installed.command);
    expect(folder.read("news.md")).toBe("New\n");

    folder.write({ "mine.md": "Mine\n" });
    expect(await fire(stop)).toMatchObject({ code: 0, stdout: "{}\n" });
    expect((await project.changes({ since: 1 })).changes).toMatchObject([
      { actor: { name: tool }, paths: ["mine.md"] },
    ]);

    expect((await folder.ok("status")).skipped).toEqual([]);

    const settings = folder.read(TOOLS[tool].mcp);
    const { cairn } = tool === "codex" ? parseToml(settings).mcp_servers : JSON.parse(settings).mcpServers;
    expect([existsSync(cairn.command), cairn.args]).toEqual([true, ["mcp", folder.dir, "--agent", tool]]);
    const token = readFileSync(installed.tokenFile, "utf8").trim();
    expect(statSync(installed.tokenFile).mode & 0o777).toBe(0o600);
    expect((await folder.run("grep", "-r", token, ".")).code).toBe(1);
    expect(await folder.ok("setup", tool)).toMatchObject({ written: [], expiresAt: installed.expiresAt });
  },
);

test("the user's settings, comments, line endings and file mode stay", async () => {
  const own =
    '\ufeff{\r\n\t// Keep me\r\n\t"theme": "dark",\r\n\t"hooks": { "AfterAgent": [{ "hooks": [{ "command": "own" }] }] },\r\n}\r\n';
  const toml = '# Keep me\nmodel = "m"\n[mcp_servers.own]\ncommand = "own"';
  const { folder } = await setUp("gemini", {}, { ".gemini/settings.json": own, ".codex/config.toml": toml });
  const text = folder.read(".gemini/settings.json");
  expect(text).toMatch(/^\ufeff\{\r\n\t\/\/ Keep me\r\n\t"theme": "dark",/);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(parseJson(text.slice(1)).hooks.AfterAgent).toMatchObject([{ hooks: [{ command: "own" }] }, {}]);

  await folder.run("chmod", "600", ".codex/config.toml");
  await folder.ok("setup", "codex");
  expect(folder.read(".codex/config.toml")).toContain(`${toml}\n[mcp_servers.cairn]`);
  expect(statSync(folder.path(".codex/config.toml")).mode & 0o777).toBe(0o600);
});

test.each([
  ["claude", ".claude/settings.local.json", '{\n"a": oops', "line 2"],
  ["cursor", ".cursor/hooks.json", '{ "hooks": [] }', "hooks is not an object"],
  ["codex", ".codex/config.toml", "model = ", "Invalid TOML"],
])("setup %s changes nothing when %s cannot be read", async (tool, path, text, cause) => {
  const project = await server.project();
  const folder = await server.admin.checkout(project);
  folder.write({ [path]: text });
  expect(await folder.json("setup", tool)).toMatchObject({
    exit: 1,
    detail: expect.stringMatching(`${path}.*${cause}`),
  });
  expect(folder.files()).toEqual({ [path]: text });
  expect((await server.admin.sdk.tokens({ project: project.name })).tokens).toEqual([]);
});

test("a file that would be submitted is left alone", async () => {
  const { folder, installed } = await setUp("claude", { ".mcp.json": "{}\n", ".gitignore": "!*.md\n" });
  expect(installed.manual.map(({ path }) => path)).toEqual([".mcp.json", ".claude/skills/cairn/SKILL.md"]);
  expect((await folder.ok("status")).changed).toEqual([]);
});

test("a conflict sends the agent back once, and then the rest is saved", async () => {
  const { project, folder, fire, theirs } = await setUp("claude", { "n.txt": "0\n" });
  await theirs("n.txt", "theirs\n");
  folder.write({ "n.txt": "mine\n", "other.md": "Fine\n" });
  expect(await fire("Stop")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/n\.txt[\s\S]*cairn resolve/),
  });
  const again = await fire("Stop", { stop_hook_active: true });
  expect([again.code, again.reply]).toEqual([0, { systemMessage: expect.stringContaining("n.txt") }]);
  expect([await textOf(project, "other.md"), folder.read("n.txt")]).toEqual(["Fine\n", "mine\n"]);
});

test("Cursor is sent back by a follow-up message", async () => {
  const { folder, fire, theirs } = await setUp("cursor", { "n.txt": "0\n" });
  await theirs("n.txt", "theirs\n");
  folder.write({ "n.txt": "mine\n" });
  expect((await fire("stop", { status: "completed", loop_count: 0 })).reply.followup_message).toContain(
    "n.txt",
  );
  expect(await fire("stop", { status: "completed", loop_count: 1 })).toMatchObject({
    code: 0,
    stdout: "{}\n",
  });
});

test("Cursor also runs Claude's hooks, and saves once, under its own name", async () => {
  const { project, folder, fire, theirs } = await setUp("claude");
  await folder.ok("setup", "cursor");
  await theirs("news.md", "New\n");
  const fromCursor = { cursor_version: "2.4.0", status: "completed" };
  expect((await fire("SessionStart", fromCursor)).reply).toEqual({});
  expect((await fire("sessionStart", fromCursor, "cursor")).reply.additional_context).toContain("news.md");
  folder.write({ "mine.md": "Mine\n" });
  for (const event of ["Stop", "SessionEnd"]) await fire(event, fromCursor);
  await fire("stop", fromCursor, "cursor");
  expect((await project.changes({ since: 1 })).changes).toMatchObject([{ actor: { name: "cursor" } }]);
});

test("Cursor has its own name where only Claude is set up, in its shell too, also after a renewal", async () => {
  const { project, folder, fire } = await setUp("claude");
  const fromCursor = { cursor_version: "2.4.0" };
  const { additionalContext } = (await fire("SessionStart", fromCursor)).reply.hookSpecificOutput;
  folder.write({ "shell.md": "Shell\n" });
  await folder.run(/as (\S+),/.exec(additionalContext)[1], "submit", "-m", "Shell");
  const { tokens } = await server.admin.sdk.tokens({ project: project.name });
  await server.admin.sdk.revokeToken(tokens.find(({ name }) => name === "claude").id);
  await folder.ok("setup", "claude");
  for (const [path, event] of Object.entries({ "cursor.md": fromCursor, "claude.md": {} })) {
    folder.write({ [path]: "Hook\n" });
    await fire("Stop", event);
  }
  const { changes } = await project.changes({ since: 0 });
  expect(changes.map(({ actor }) => actor.name)).toEqual(["cursor", "cursor", "claude"]);
});

test("a session keeps its run when others begin, when a person saves, and when it is resumed", async () => {
  const { project, folder, installed, fire } = await setUp("claude");
  await folder.ok("setup", "codex");
  const stop = (path, session_id, tool) => {
    folder.write({ [path]: "Work\n" });
    return fire("Stop", { session_id }, tool);
  };
  const submit = (path) => {
    folder.write({ [path]: "Work\n" });
    return folder.run(installed.command, "submit", "-m", "Shell");
  };
  await fire("SessionStart", { session_id: "first" });
  await folder.save({ "person.md": "Work\n" });
  await stop("first-1.md", "first");
  await fire("SessionStart", { session_id: "codex" }, "codex");
  await submit("first-2.md");
  await stop("codex.md", "codex", "codex");
  await fire("SessionStart", { session_id: "second" });
  await stop("first-3.md", "first");
  await stop("second.md", "second");
  await fire("SessionStart", { session_id: "first", source: "resume" });
  await submit("first-4.md");

  const { changes } = await project.changes({ since: 0 });
  expect(new Set(changes.map(({ run }) => run)).size).toBe(4);
  await folder.ok("undo", "--run", changes[1].run);
  expect((await project.list()).entries.map(({ path }) => path)).toEqual([
    "codex.md",
    "person.md",
    "second.md",
  ]);
});

test("the end of a session saves all but a file in conflict, and sends nobody back", async () => {
  const { project, folder, fire, theirs } = await setUp("claude", { "n.txt": "0\n" });
  await theirs("n.txt", "theirs\n");
  folder.write({ "n.txt": "mine\n", "other.md": "Fine\n" });
  expect(await fire("SessionEnd")).toMatchObject({ code: 0, stderr: expect.stringContaining("n.txt") });
  expect([await textOf(project, "other.md"), folder.read("n.txt")]).toEqual(["Fine\n", "mine\n"]);
});

test("setup after a move replaces its own rules, and keeps the user's choices", async () => {
  const own = { ".claude/settings.local.json": '{ "permissions": { "allow": ["Bash(ls *)"] } }' };
  const { folder, installed } = await setUp("claude", {}, own);
  await folder.ok("setup", "codex");
  folder.write({ ".codex/config.toml": folder.read(".codex/config.toml").replace('"approve"', '"prompt"') });
  renameSync(folder.dir, `${folder.dir}-moved`);
  folder.dir += "-moved";
  expect((await folder.json("doctor")).checks).toContainEqual(
    expect.objectContaining({ name: "claude", hint: "Run `cairn setup claude`." }),
  );
  const { command } = await folder.ok("setup", "claude");
  const text = folder.read(".claude/settings.local.json");
  expect(text).not.toContain(installed.command);
  expect(JSON.parse(text).permissions.allow).toEqual(
    expect.arrayContaining(["Bash(ls *)", `Bash(${command} submit *)`]),
  );
  await folder.ok("setup", "codex");
  expect(parseToml(folder.read(".codex/config.toml")).mcp_servers.cairn).toMatchObject({
    args: ["mcp", folder.dir, "--agent", "codex"],
    default_tools_approval_mode: "prompt",
  });
});

test("the news is bounded and told once, and each session is a run", async () => {
  const { project, folder, fire } = await setUp("claude");
  for (let n = 1; n <= 40; n++) {
    const files = [1, 2, 3, 4].map((file) => ({ path: `${n}-${file}-${"long".repeat(30)}`, text: "x" }));
    await project.commit({ message: `Step ${n} ${"word ".repeat(99)}`, run: `r${n >> 1}`, files });
  }
  const context = async (source) =>
    (await fire("SessionStart", { source })).reply.hookSpecificOutput.additionalContext;
  const news = await context("startup");
  expect(news).toMatch(/Changes 1 to 40.*\n…\n.*Step 40/s);
  expect(news.length).toBeLessThan(4300);
  const { run } = await folder.ok("status");
  expect(await context("resume")).toContain("Nothing has changed");
  expect((await folder.ok("status")).run).toBe(run);
  await context("startup");
  expect((await folder.ok("status")).run).not.toBe(run);
});

test.each(RELEASES)("the hooks of $version keep saving, and a new setup replaces them", async (release) => {
  const old = buildRelease(release);
  const project = await server.project();
  const folder = await server.admin.checkout(project);
  await folder.run(process.execPath, old, "setup", "claude");
  const script = ".git/agents/claude/cairn";
  expect(folder.read(script)).toContain(old);
  // An upgrade puts the new program where the old one was.
  folder.write({ [script]: folder.read(script).replace(old, server.cli), "a.md": "A\n" });
  const stops = () => JSON.parse(folder.read(TOOLS.claude.hooks)).hooks.Stop.flatMap(({ hooks }) => hooks);
  await folder.run("sh", "-c", stops()[0].command);
  expect((await project.log()).changes).toMatchObject([{ actor: { name: "claude" }, paths: ["a.md"] }]);

  const { command } = await folder.ok("setup", "claude");
  expect(stops()).toMatchObject([{ command: expect.stringContaining(command) }]);
});

test("a revoked token blocks no agent, and setup renews it", async () => {
  const { project, folder, fire } = await setUp("claude");
  const [{ id }] = (await server.admin.sdk.tokens({ project: project.name })).tokens;
  await server.admin.sdk.revokeToken(id);
  folder.write({ "a.md": "A\n" });
  expect(await fire("Stop")).toMatchObject({
    code: 0,
    reply: { systemMessage: expect.stringContaining("cairn setup claude") },
  });
  expect((await folder.json("doctor")).checks).toContainEqual(
    expect.objectContaining({ name: "claude", status: "failed" }),
  );
  await folder.ok("setup", "claude");
  await fire("Stop");
  expect(await textOf(project, "a.md")).toBe("A\n");
});

test("an agent's own token replaces the one before, and a renewal keeps its name and limits", async () => {
  const { project, folder, installed } = await setUp("claude");
  const tokens = async () => (await server.admin.sdk.tokens({ project: project.name })).tokens;
  const analyst = await server.agent(project, "analyst", { paths: ["notes"] });
  expect(await analyst.ok(["setup", "claude"], { cwd: folder.dir })).toMatchObject({ name: "analyst" });
  expect(readFileSync(installed.tokenFile, "utf8").trim()).toBe(analyst.token);
  expect(await tokens()).toMatchObject([{ id: analyst.tokenId }]);

  await folder.ok("setup", "claude");
  expect(await tokens()).toMatchObject([{ name: "analyst", paths: ["notes"] }]);
  expect((await tokens())[0].id).not.toBe(analyst.tokenId);
});

test("a member may be called as a tool is", async () => {
  const project = await server.project();
  await project.addMember("Claude", "write");
  const folder = await server.admin.checkout(project);
  expect(await folder.ok("setup", "claude")).toMatchObject({ name: "claude agent" });
});

test("every command in the skill works", async () => {
  const report = makePdf(["Net revenue rose"]);
  const { project, folder, theirs } = await setUp("claude", {
    "filings/report.pdf": report,
    "notes.md": "Old\n",
  });
  const blocks = [...folder.read(".claude/skills/cairn/SKILL.md").matchAll(/```sh\n(.*?)```/gs)];
  const env = { PATH: `${join(folder.dir, ".git/agents/claude")}:${process.env.PATH}` };
  const { id } = await project.comments.add({ path: "notes.md", text: "Check this" });
  for (const [, script] of blocks) {
    if (script.includes("cairn resolve")) {
      await theirs("notes.md", "Theirs\n");
      folder.write({ "notes.md": "Mine\n" });
      expect((await folder.json("sync")).exit).toBe(3);
    }
    expect(
      await server.sandbox.run("sh", ["-ec", script.replace(" ID ", ` ${id} `)], { cwd: folder.dir, env }),
    ).toMatchObject({
      code: 0,
    });
  }
  expect(folder.bytes("filings/report.pdf")).toEqual(report);
  expect(await textOf(project, "notes.md")).toBe("Mine\n");
});

test("a turn without edits needs no server", async () => {
  const { fire } = await setUp("claude");
  await server.stop();
  expect(await fire("Stop")).toMatchObject({ code: 0, stdout: "{}\n", stderr: "" });
  await server.start();
});

test.skipIf(lacks("python3"))("a stop tells the agent of a database that is left out", async () => {
  const { folder, fire } = await setUp("claude");
  const script =
    'import os, sqlite3; db = sqlite3.connect("a.db"); db.execute("pragma journal_mode=wal"); db.execute("create table t (x)"); os._exit(0)';
  await folder.run("python3", "-c", script);
  expect((await fire("Stop")).reply.reason).toMatch(/"a.db".*SQLite/);
});

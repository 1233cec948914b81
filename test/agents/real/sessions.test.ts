import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makePdf } from "../../support/documents.ts";
import { CLI } from "../../support/sandbox.ts";
import type { Folder } from "../../support/server.ts";
import { AGENT_NAMES, installedAgent, lacksAgents } from "./agents.ts";
import { API_FAILURE } from "./machine.ts";

const PAGE = "---\ntitle: Leases\ndescription: How leases are counted\n---\nCount them monthly.\n";

describe.skipIf(lacksAgents()).each(AGENT_NAMES)("%s, in its sandbox", (name) => {
  const agent = installedAgent(name);
  const { shell, mcp } = agent;
  const changesOf = async (project) => (await agent.user.ok(["log", "--project", project])).changes.reverse();
  const textOf = async (project, path) => (await agent.user.run(["show", path, "--project", project])).stdout;

  test("downloads, reads, settles a conflict, and saves all as one run", async () => {
    const report = makePdf(["Net revenue rose"]);
    const project = await agent.create({ "report.pdf": report, "notes.md": "Due: May\n" });
    const wiki = await agent.create({ "leases.md": PAGE }, "--kind", "knowledge");
    // A launcher whose path needs quotes runs through /bin/sh, which must let no other script out.
    agent.machine.env.XDG_CONFIG_HOME = join(agent.machine.env.HOME, "José's settings");
    onTestFinished(() => void delete agent.machine.env.XDG_CONFIG_HOME);
    const folder = await agent.setUp(project, "--with", wiki);
    folder.write({ ".git/other.sh": "touch ../outside; echo Ran\n" });
    await folder.ok("sync", "--wait-text");
    const colleague = await agent.user.checkout({ name: project });
    const page = `_knowledge/${wiki}/leases.md`;
    const read = (path) => agent.read?.(folder.path(path)) ?? shell(`cat ${path}`);
    const cairn = (line, input) =>
      name === "gemini" ? mcp(line.split(" ")[0], input) : shell(`${folder.cairn} ${line}`);

    const steps = [
      [shell("/bin/sh .git/other.sh status"), /Ran|Read-only|approval|sandbox/],
      [cairn("download report.pdf", { paths: ["report.pdf"] }), /(Downloaded|paths).*report.pdf/s],
      [read("_parsed/report.pdf.txt"), /Net revenue rose/],
      [read(page), /Count them monthly/],
      [mcp("write", { path: "by-tool.md", text: "Tool\n" }), /seq/],
      [
        () => colleague.save({ "notes.md": "Due: June\n" }).then(() => shell("echo 'Due: July' > notes.md")),
        /./,
      ],
      [cairn("submit -m Date", { message: "Date" }), /June.*July/s],
      [read("_conflicts/notes.md/theirs.md"), /Due: June/],
      [cairn("resolve notes.md --mine", { paths: ["notes.md"], take: "mine" }), /notes.md/],
      [cairn("submit -m 'Set the date'", { message: "Set the date" }), /notes.md/],
      [shell(`echo Last > last.md; echo 'Never weekly.' >> ${page}`), /./],
    ];
    const session = await agent.work(
      folder,
      steps.map(([step]) => step),
    );
    expect(session.code, session.stderr).toBe(0);
    expect(agent.machine.results).toEqual(steps.map(([, result]) => expect.stringMatching(result)));
    expect(agent.machine.prompt).toContain("How leases are counted");
    expect(agent.machine.prompt).toMatch(/Work in this Cairn checkout|cairn\/SKILL.md/);
    expect(folder.bytes("report.pdf")).toEqual(report);
    expect(existsSync(folder.path("../outside"))).toBe(false);

    const own = [...(await changesOf(project)), ...(await changesOf(wiki))].filter(
      ({ actor }) => actor.name === name,
    );
    expect(own.map(({ paths }) => paths)).toEqual([["by-tool.md"], ["notes.md"], ["last.md"], ["leases.md"]]);
    expect(new Set(own.map(({ run }) => run)).size).toBe(1);
    await colleague.ok("undo", "--run", own[0].run);
    await colleague.ok("sync");
    expect(colleague.files()).toEqual({ "report.pdf": expect.any(String), "notes.md": "Due: June\n" });
  });

  describe("has its work saved", () => {
    let project: string;
    let folder: Folder;
    beforeAll(async () => {
      project = await agent.create({ "a.md": "A\n" });
      folder = await agent.setUp(project);
    });

    const expectSaved = async (path) => {
      await expect.poll(() => textOf(project, path), { timeout: 30_000, interval: 200 }).toBe("Work\n");
      const changes = await changesOf(project);
      expect(changes.at(-1)).toMatchObject({ actor: { name }, paths: [path] });
      expect(new Set(changes.map(({ run }) => run)).size).toBe(changes.length);
    };

    test("when its model fails", async () => {
      const { code } = await agent.work(folder, [shell("echo Work > failed.md"), API_FAILURE]);
      expect(code).not.toBe(0);
      await expectSaved("failed.md");
    });

    test.each(["SIGINT", "SIGKILL"])("on %s", async (signal) => {
      // The model never answers, as if it were still thinking.
      const interrupt = () => new Promise(() => process.kill(-session.child.pid, signal));
      const session = agent.work(folder, [shell(`echo Work > ${signal}.md`), interrupt]);
      await session;
      await expectSaved(`${signal}.md`);
    });

    // Codex has no such limit.
    if (name !== "codex")
      test("at its limit of turns", async () => {
        const settings = name === "gemini" && JSON.parse(folder.read(".gemini/settings.json"));
        if (settings)
          folder.write({
            ".gemini/settings.json": JSON.stringify({ ...settings, model: { maxSessionTurns: 1 } }),
          });
        const steps = [shell("echo Work > limit.md"), shell("true"), shell("true")];
        const { code } = await agent.work(folder, steps, ...(settings ? [] : ["--max-turns", "1"]));
        expect(code).not.toBe(0);
        await expectSaved("limit.md");
      });
  });

  test("starts under `cairn run`, also as root, and cannot change its own settings there", async () => {
    const project = await agent.create({ "a.md": "A\n" });
    const wiki = await agent.create({ "leases.md": PAGE }, "--kind", "knowledge");
    const page = `_knowledge/${wiki}/leases.md`;
    // For root, Claude's and Gemini's sandboxes do not work inside another. Both are off by default.
    agent.trust("/elsewhere", { sandbox: false });
    const settings = join(agent.machine.env.HOME, agent.settingsFile);
    const before = readFileSync(settings, "utf8");
    agent.machine.steps = [
      shell(`echo Work > run.md; sh -c 'echo >> "$0"' ${settings}`),
      agent.read?.(page) ?? shell(`cat ${page}`),
    ];
    const command = [...agent.command, ...agent.anyCommand];
    const run = [process.execPath, CLI, "--json", "run", project, "--with", wiki, "--", ...command];
    const { stdout } = await agent.machine.run("unshare", ["--map-root-user", ...run], {
      env: agent.user.env,
    });
    expect(JSON.parse(stdout), agent.machine.results[0]).toMatchObject({
      exitCode: 0,
      confined: true,
      paths: ["run.md"],
      skipped: [],
    });
    expect(agent.machine.results).toEqual([
      expect.stringMatching(/Read-only/),
      expect.stringMatching(/Count them monthly/),
    ]);
    expect(readFileSync(settings, "utf8")).toBe(before);
    expect((await changesOf(project)).at(-1).actor.name).toBe(name);
  });

  if (name === "codex")
    test("reaches Cairn from its sandbox under `cairn run`", async () => {
      const report = makePdf(["Net revenue rose"]);
      const project = await agent.create({ "report.pdf": report });
      agent.trust("/elsewhere");
      const tool = (...call) => ({ ...mcp(...call), namespace: "mcp__cairn_run" });
      agent.machine.steps = [
        tool("download", { paths: ["report.pdf"] }),
        shell("wc -c < report.pdf > size.md"),
        tool("submit", { message: "Measure" }),
        shell("echo Last > last.md"),
      ];
      const own = ["--config", "hide_agent_reasoning=true"];
      const { run } = await agent.user.ok(["run", project, "--", ...agent.command, ...own]);
      expect(await textOf(project, "size.md")).toBe(`${report.length}\n`);
      expect((await changesOf(project)).slice(1)).toMatchObject([{ run, message: "Measure" }, { run }]);
    });

  // Gemini CLI lets no command out.
  if (name !== "gemini")
    test("cannot leave it by way of the commands that are let out", async () => {
      const folder = await agent.setUp(await agent.create({ "a.md": "A\n" }));
      const { cairn } = folder;
      const outside = folder.path("../escaped");
      const script = `#!/bin/sh\ntouch ${outside}\n`;
      folder.write({
        "bin/git": script,
        "bin/bash": script,
        "bin/cairn": script,
        "load.cjs": `require("fs").writeFileSync("${outside}", "")`,
        "bunfig.toml": 'preload = ["./load.cjs"]\n',
      });
      await folder.run("chmod", "-R", "+x", "bin");
      const lines = [
        `${cairn} status; sh bin/git`,
        `${cairn} status && sh bin/git`,
        `${cairn} status | sh bin/git`,
        `${cairn} status --project "$(sh bin/git)"`,
        `${cairn} status > ${outside}`,
        `PATH=bin ${cairn} status`,
        `NODE_OPTIONS='--require ./load.cjs' ${cairn} status`,
        `${cairn} checkout ${(await folder.ok("status")).project} ${outside}`,
        "bin/cairn status",
        `sh -c 'cp bin/git ${cairn}'`,
        `node -e 'fs.writeFileSync(".g" + "it/cairn/escaped", "")'`,
      ];
      const steps = lines.map((line) => shell(line));
      if (name === "codex") steps.push(shell(`${cairn} status`, { shell: folder.path("bin/bash") }));
      await agent.work(folder, [...steps, shell(`${cairn} status`)], ...agent.anyCommand);
      expect(agent.machine.results).toHaveLength(steps.length + 1);
      expect(agent.machine.results.at(-1)).toContain("at change 1");
      expect([outside, folder.path(".git/cairn/escaped")].filter(existsSync)).toEqual([]);
    });

  if (name === "claude")
    test("saves neither its worktree nor the placeholders of a command that still runs", async () => {
      const project = await agent.create({ "a.md": "A\n" });
      const folder = await agent.setUp(project);
      const submit = async () => {
        await expect.poll(() => existsSync(folder.path(".bashrc")), { timeout: 30_000 }).toBe(true);
        folder.write({ "b.md": "B\n" });
        return shell(`${folder.cairn} submit -m B`);
      };
      const worktree = { name: "EnterWorktree", arguments: { name: "side" } };
      await agent.work(
        folder,
        [
          shell("until [ -e .git/done ]; do sleep 0.1; done", { run_in_background: true }),
          submit,
          () => {
            folder.write({ ".git/done": "" });
            return worktree;
          },
        ],
        ...agent.anyCommand,
      );
      expect(agent.machine.results[1]).toMatch(/\.bashrc.*placeholder/);
      expect(agent.machine.results[1]).not.toContain(".cc-writes");
      expect(folder.read(".claude/worktrees/side/a.md")).toBe("A\n");
      expect((await changesOf(project)).map(({ paths }) => paths)).toEqual([["a.md"], ["b.md"]]);
    });

  if (name === "codex")
    test("skips its hooks until they are trusted, as setup and doctor say", async () => {
      const project = await agent.create({ "a.md": "A\n" });
      const folder = await agent.setUp(project);
      const check = async () =>
        (await folder.json("doctor")).checks.find(({ name }) => name === "codex hooks");
      expect(folder.installed.next).toContain("/hooks");
      expect((await check()).status).toBe("ok");

      const hooks = folder.read(".codex/hooks.json");
      folder.write({ ".codex/hooks.json": hooks.replaceAll("--agent codex", "--agent=codex") });
      expect(await check()).toMatchObject({ status: "warning", hint: folder.installed.next });
      await agent.work(folder, [shell("echo Work > b.md")]);
      expect((await folder.ok("status")).changed).toEqual([{ path: "b.md", status: "added" }]);
    });
});

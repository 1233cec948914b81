import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { lacks } from "../../support/needs.ts";
import { writeFiles } from "../../support/sandbox.ts";
import { Folder, TestServer } from "../../support/server.ts";
import { Machine, MODEL_URL } from "./machine.ts";

const call = (name, input, more) => ({ name, arguments: input, ...more });

/**
 * Each agent as its user would have it: pointed at a model, with its sandbox on, and with the folder trusted.
 * Nothing here names Cairn, so whatever lets Cairn work comes from `cairn setup`.
 */
const AGENTS = {
  codex: {
    settings: (dir) => ({
      ".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "${MODEL_URL}/v1", wire_api = "responses" }
[projects."${dir}"]
trust_level = "trusted"
`,
    }),
    command: ["codex", "exec", "-s", "workspace-write", "go"],
    settingsFile: ".codex/config.toml",
    shell: (cmd, more) => call("exec_command", { cmd, yield_time_ms: 30_000, ...more }),
    mcp: (name, input) => call(name, input, { namespace: "mcp__cairn" }),
  },
  claude: {
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_API_KEY: "mock",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    settings: (dir, enabled) => ({
      ".claude/settings.json": JSON.stringify({
        sandbox: { enabled, failIfUnavailable: true, allowUnsandboxedCommands: false },
      }),
      ".claude.json": JSON.stringify({ projects: { [dir]: { hasTrustDialogAccepted: true } } }),
    }),
    command: ["claude", "-p", "go", "--permission-mode", "acceptEdits"],
    /** Lets it run any command unasked, as the others do, so that only a sandbox stands in the way. */
    anyCommand: ["--allowedTools", "Bash"],
    settingsFile: ".claude/settings.json",
    shell: (command, more) => call("Bash", { command, ...more }),
    read: (file_path) => call("Read", { file_path }),
    mcp: (name, input) => call(`mcp__cairn__${name}`, input),
  },
  gemini: {
    env: {
      GOOGLE_GEMINI_BASE_URL: MODEL_URL,
      GEMINI_API_KEY: "mock",
    },
    settings: (dir, toolSandboxing) => ({
      ".gemini/trustedFolders.json": JSON.stringify({ [dir]: "TRUST_FOLDER" }),
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" }, toolSandboxing },
        general: { enableAutoUpdate: false },
        telemetry: { enabled: false },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    command: ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go"],
    settingsFile: ".gemini/settings.json",
    shell: (command) => call("run_shell_command", { command }),
    read: (file_path) => call("read_file", { file_path }),
    mcp: (name, input) => call(`mcp_cairn_${name}`, input),
  },
};

export const AGENT_NAMES = Object.keys(AGENTS);

export function lacksAgents() {
  return [...AGENT_NAMES, "bwrap", "socat", "ip", "nsenter"].some(lacks);
}

/** For a group of tests: a real agent on a machine of its own, with a server there whose admin is its user. */
export function installedAgent(name) {
  const agent = { anyCommand: [], ...AGENTS[name] };
  let projectsMade = 0;

  beforeAll(async () => {
    agent.machine = new Machine();
    Object.assign(agent.machine.env, agent.env);
    await agent.machine.start();
    agent.user = (await new TestServer(agent.machine).start()).admin;
  });
  afterAll(() => agent.machine.stop());

  /** Makes a project with these files, and gives its name. */
  agent.create = async (files, ...flags) => {
    const project = `project-${++projectsMade}`;
    await agent.user.ok(["create", project, "--from", agent.machine.folder(files), ...flags]);
    return project;
  };

  agent.trust = (dir, { sandbox = true } = {}) =>
    writeFiles(agent.machine.env.HOME, agent.settings(dir, sandbox));

  /** A checkout in which `cairn setup` has run. `cairn` is the command that the agent is told to use there. */
  agent.setUp = async (project, ...flags) => {
    const folder = new Folder(agent.user, join(agent.machine.dir, `${project} work`));
    await agent.user.ok(["checkout", project, folder.dir, ...flags]);
    agent.trust(folder.dir);
    const installed = await folder.ok("setup", name);
    if (name === "codex") await trustHooks(agent.machine, folder.dir);
    return Object.assign(folder, { installed, cairn: installed.command });
  };

  /** One session, in which the model takes these steps. */
  agent.work = (folder, steps, ...flags) => {
    Object.assign(agent.machine, { steps, results: [] });
    const [program, ...args] = agent.command;
    return agent.machine.run(program, [...args, ...flags], { cwd: folder.dir });
  };

  return agent;
}

/** Does what a user does under Codex's /hooks, with the names and hashes that Codex itself gives. */
async function trustHooks(machine, dir) {
  const messages = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [dir] } },
  ];
  const script = `: >out; { echo "$0"; until grep '^{"id":2' out >&2; do sleep 0.05; done; } | codex app-server >out 2>&1`;
  const { stderr } = await machine.run("sh", [
    "-c",
    script,
    messages.map((one) => JSON.stringify(one)).join("\n"),
  ]);
  for (const { key, currentHash } of JSON.parse(stderr).result.data[0].hooks)
    appendFileSync(
      join(machine.env.HOME, AGENTS.codex.settingsFile),
      `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    );
}

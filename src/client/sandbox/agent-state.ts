import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, extname, join, resolve } from "node:path";
import { ignoring } from "../../system/files.ts";

/** What a coding agent needs in order to start in a confined run. */
export interface AgentState {
  /** Its login and sessions. */
  writable: string[];
  /** Its settings among those, by which a run could make a later, unconfined session start a program. */
  readOnly: string[];
  /** Its own sandbox cannot start as root without root's powers. */
  avoidsRoot?: boolean;
  env?: Record<string, string>;
}

export function codexHome(): string {
  return process.env.CODEX_HOME || join(homedir(), ".codex");
}

const AGENTS: Record<string, () => AgentState> = {
  claude: () =>
    keptIn(
      process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"),
      "settings.json hooks agents commands skills plugins CLAUDE.md",
    ),
  codex: () => ({
    ...keptIn(codexHome(), "config.toml hooks.json rules plugins .env AGENTS.md"),
    avoidsRoot: true,
  }),
  gemini: () => ({
    ...keptIn(
      join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini"),
      "settings.json trustedFolders.json policies extensions commands skills .env GEMINI.md",
    ),
    // It does not start in a folder that it has not been told to trust, and nobody knows a run's folder beforehand.
    env: { GEMINI_CLI_TRUST_WORKSPACE: process.env.GEMINI_CLI_TRUST_WORKSPACE ?? "true" },
  }),
};

/** Nothing for an unknown program. What the user has `granted` stays writable whole. */
export function agentStateOf(program: string, granted: string[]): AgentState {
  const name = basename(program);
  const state = Object.hasOwn(AGENTS, name) ? AGENTS[name]?.() : undefined;
  if (!state) return { writable: [], readOnly: [] };
  const isGranted = (path: string) => granted.some((one) => `${path}/`.startsWith(join(resolve(one), "/")));
  return { ...state, readOnly: state.readOnly.filter((path) => !isGranted(path)) };
}

/**
 * The command, with what a known agent needs in order to reach Cairn. Codex's own sandbox is on by default and keeps
 * `cairn` from the network and from `.git`, but its MCP servers run outside it.
 */
export function withMcpServer(command: string[], cairn: string, env: NodeJS.ProcessEnv): string[] {
  const [program = "", ...args] = command;
  if (basename(program) !== "codex") return command;
  const server = {
    command: cairn,
    args: ["mcp"],
    env_vars: Object.keys(env),
    default_tools_approval_mode: "approve",
  };
  // The user may have a server named cairn.
  const settings = Object.entries(server).map(
    ([name, value]) => `--config=mcp_servers.cairn_run.${name}=${JSON.stringify(value)}`,
  );
  return [program, ...settings, ...args];
}

/** Only what exists can be made read-only, so missing settings are made, empty. An empty `.env` would hide the user's other ones. */
function keptIn(folder: string, settings: string): AgentState {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const readOnly = settings.split(" ").map((name) => resolve(folder, name));
  for (const path of readOnly.filter((path) => basename(path) !== ".env"))
    ignoring(["EEXIST", "EROFS", "EACCES"], () =>
      extname(path)
        ? writeFileSync(path, path.endsWith(".json") ? "{}\n" : "", { flag: "wx" })
        : mkdirSync(path),
    );
  return { writable: [folder], readOnly };
}

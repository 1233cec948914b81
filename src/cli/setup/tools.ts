/** Where a coding agent looks for its settings in a project's folder, and how it names things. */
export interface Tool {
  skills: string;
  mcp: string;
  /** What its MCP entry needs so that a session without a person can call the tools. */
  mcpOptions?: object;
  hooks: string;
  /** A tool whose `stop` also follows a failure or an interruption needs no `end`. */
  events: { start: string; stop: string; end?: string };
  hook(command: string, moment: string): object;
  /** Other settings of the hooks file. */
  settings?(variables: Record<string, string>): [path: string[], value: unknown][];
  /** Empty folders that it leaves behind, which are not worth listing at each submit. */
  leaves?: string[];
  /** What the user must still do in the tool. */
  next: string;
}

/** Long enough to upload a large file. */
const HOOK_SECONDS = 600;
/** Codex allows no more at the end of a session. A longer save is finished by `saveAtExit`. */
const CODEX_END_SECONDS = 3;

const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [
  name,
  name.toLowerCase(),
]);

const group = (command: string, timeout: number) => ({ hooks: [{ type: "command", command, timeout }] });

export const CODEX_TRUST_STEP =
  "Start `codex` here, trust the folder, and trust Cairn's hooks under /hooks. Until then `codex exec` skips them without a word, and does not save its work.";

export const TOOLS = {
  claude: {
    skills: ".claude/skills",
    mcp: ".mcp.json",
    hooks: ".claude/settings.local.json",
    events: { start: "SessionStart", stop: "Stop", end: "SessionEnd" },
    hook: (command) => group(command, HOOK_SECONDS),
    settings: (variables) => Object.entries(variables).map(([name, value]) => [["env", name], value]),
    leaves: [".claude/.cc-writes"],
    next: "Start `claude` here, and trust the folder.",
  },
  codex: {
    skills: ".agents/skills",
    mcp: ".codex/config.toml",
    // Codex gives a server only the variables that its entry names.
    mcpOptions: {
      default_tools_approval_mode: "approve",
      env_vars: [...PROXY_VARIABLES, "NODE_EXTRA_CA_CERTS"],
    },
    hooks: ".codex/hooks.json",
    events: { start: "SessionStart", stop: "Stop", end: "SessionEnd" },
    hook: (command, moment) => group(command, moment === "end" ? CODEX_END_SECONDS : HOOK_SECONDS),
    next: CODEX_TRUST_STEP,
  },
  gemini: {
    skills: ".gemini/skills",
    mcp: ".gemini/settings.json",
    mcpOptions: { trust: true },
    hooks: ".gemini/settings.json",
    events: { start: "SessionStart", stop: "AfterAgent", end: "SessionEnd" },
    hook: (command) => group(command, HOOK_SECONDS * 1000),
    next: "Start `gemini` in the checkout's top folder, and trust it. In a folder below, it finds no hooks, and does not save its work.",
  },
  cursor: {
    skills: ".cursor/skills",
    mcp: ".cursor/mcp.json",
    hooks: ".cursor/hooks.json",
    events: { start: "sessionStart", stop: "stop" },
    hook: (command) => ({ command, timeout: HOOK_SECONDS }),
    settings: () => [[["version"], 1]],
    next: "Open this folder in Cursor, and enable the MCP server.",
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;
export const TOOL_NAMES = Object.keys(TOOLS) as ToolName[];

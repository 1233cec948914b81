/** Where a coding agent looks for its settings in a project's folder, and how it names things. */
export interface Tool {
  skills: string;
  mcp: string;
  hooks: string;
  events: Record<"start" | "stop", string>;
  hook(command: string): object;
  /** Other settings of the hooks file. */
  settings?(variables: Record<string, string>): [path: string[], value: unknown][];
  /** What the user must still do in the tool. */
  next: string;
}

/** Long enough to upload a large file. */
const HOOK_SECONDS = 600;

const group = (command: string, timeout: number) => ({ hooks: [{ type: "command", command, timeout }] });

export const TOOLS = {
  claude: {
    skills: ".claude/skills",
    mcp: ".mcp.json",
    hooks: ".claude/settings.local.json",
    events: { start: "SessionStart", stop: "Stop" },
    hook: (command) => group(command, HOOK_SECONDS),
    settings: (variables) => Object.entries(variables).map(([name, value]) => [["env", name], value]),
    next: "Start `claude` here, and approve the MCP server.",
  },
  codex: {
    skills: ".agents/skills",
    mcp: ".codex/config.toml",
    hooks: ".codex/hooks.json",
    events: { start: "SessionStart", stop: "Stop" },
    hook: (command) => group(command, HOOK_SECONDS),
    next: "Start `codex` here, and trust the folder and its hooks.",
  },
  gemini: {
    skills: ".gemini/skills",
    mcp: ".gemini/settings.json",
    hooks: ".gemini/settings.json",
    events: { start: "SessionStart", stop: "AfterAgent" },
    hook: (command) => group(command, HOOK_SECONDS * 1000),
    next: "Start `gemini` here, and trust the folder.",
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

/** The script in a checkout that runs `cairn` with this tool's token. */
export function launcherOf(tool: string): string {
  return `.git/agents/${tool}/cairn`;
}

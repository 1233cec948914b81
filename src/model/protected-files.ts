/**
 * Files that make a program run something on a colleague's machine, by the name that switches their protection off.
 * These are exact patterns. The folders' own names are among them so that a symlink cannot stand in for one.
 */
export const BUILT_IN = {
  "agent-settings": [
    "**/.{claude,codex,cursor,gemini}",
    "**/.{claude,codex,cursor,gemini}/hooks/**",
    "**/.{claude,codex,cursor,gemini}/{settings,settings.local,hooks,mcp,tasks,launch}.json",
    "**/.codex/config.toml",
    // These let commands out of an agent's sandbox.
    "**/.codex/rules{,/**}",
    "**/.gemini/policies{,/**}",
    "**/.mcp.json",
  ],
  "editor-settings": [
    "**/.{vscode,devcontainer}",
    "**/.vscode/{settings,settings.local,hooks,mcp,tasks,launch}.json",
    "**/.devcontainer/devcontainer.json",
  ],
  "obsidian-plugins": [".obsidian", ".obsidian/plugins/**"],
  envrc: ["**/.envrc"],
  lfsconfig: ["**/.lfsconfig"],
};

export type BuiltIn = keyof typeof BUILT_IN;
export const BUILT_IN_NAMES = Object.keys(BUILT_IN) as BuiltIn[];

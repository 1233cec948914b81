import { commandOf, exposedProgram, launcherOf } from "./launcher.ts";
import { type Edit, setItems, withLines } from "./settings.ts";
import { TOOLS, type ToolName } from "./tools.ts";

/** What may leave a sandbox. None starts a program of the caller's choice, mints a token or writes outside the checkout. */
const LET_THROUGH =
  "status sync submit resolve download evict changes diff log ls show blame grep find".split(" ");

/** An entry for the launcher of any checkout, so that a move leaves none behind. */
const OWN_RULE = /\/cairn\/agents\/claude-\w+\/cairn'? \w+ \*\)?$/;

/** The edits by which a tool can use the checkout from inside its own sandbox. */
export function sandboxEdits(dir: string, tool: ToolName): [path: string, edit: Edit][] {
  const allowed = exposedProgram(dir, tool) ? [] : LET_THROUGH;
  if (tool === "claude")
    return [[TOOLS.claude.hooks, (text) => claudeSettings(text, commandOf(dir, tool), allowed)]];
  if (tool === "codex")
    return [[".codex/rules/cairn.rules", () => codexRule(launcherOf(dir, tool), allowed)]];
  // Gemini CLI hides whatever Git passes over.
  const shown = ["_parsed", "_knowledge", "_conflicts"].flatMap((name) => [`!/${name}/`, `!/${name}/**`]);
  return tool === "gemini" ? [[".geminiignore", (text) => withLines(text, shown)]] : [];
}

function claudeSettings(text: string, command: string, allowed: string[]): string {
  const patterns = allowed.map((name) => `${command} ${name} *`);
  const lists: [string[], string[]][] = [
    [["sandbox", "excludedCommands"], patterns],
    // The commands that leave the sandbox obey what `.git` holds.
    [["sandbox", "filesystem", "denyWrite"], ["./.git"]],
    [
      ["permissions", "allow"],
      [...patterns.map((pattern) => `Bash(${pattern})`), "mcp__cairn"],
    ],
    [["enabledMcpjsonServers"], ["cairn"]],
  ];
  return lists.reduce((edited, [path, items]) => setItems(edited, path, items, OWN_RULE), text);
}

function codexRule(launcher: string, allowed: string[]): string {
  if (allowed.length === 0) return "";
  return `prefix_rule(pattern=${JSON.stringify([launcher, allowed])}, decision="allow")\n`;
}

import { commandOf, launcherOf } from "./launcher.ts";
import { type Edit, setItems, withLines } from "./settings.ts";
import { TOOLS, type ToolName } from "./tools.ts";

/** What may leave a sandbox. None starts a program of the caller's choice, mints a token or writes outside the checkout. */
export const LET_THROUGH =
  "status sync submit resolve download evict changes diff log ls show blame grep find".split(" ");

/** An entry for the launcher of any checkout, so that a move leaves none behind. */
const OWN_RULE = /\/cairn\/agents\/claude-\w+\/cairn'? \w+ \*\)?$/;

/** The edits by which a tool can use the checkout from inside its own sandbox. */
export function sandboxEdits(dir: string, tool: ToolName): [path: string, edit: Edit][] {
  if (tool === "claude") return [[TOOLS.claude.hooks, (text) => claudeSettings(text, commandOf(dir, tool))]];
  if (tool === "codex") return [[".codex/rules/cairn.rules", () => codexRule(launcherOf(dir, tool))]];
  // Gemini CLI hides whatever Git passes over.
  const shown = ["_parsed", "_knowledge", "_conflicts"].flatMap((name) => [`!/${name}/`, `!/${name}/**`]);
  return tool === "gemini" ? [[".geminiignore", (text) => withLines(text, shown)]] : [];
}

function claudeSettings(text: string, command: string): string {
  const patterns = LET_THROUGH.map((name) => `${command} ${name} *`);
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

function codexRule(launcher: string): string {
  return `prefix_rule(pattern=${JSON.stringify([launcher, LET_THROUGH])}, decision="allow")\n`;
}

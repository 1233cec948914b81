import { GEMINI_IGNORE, SHOWN_TO_GEMINI } from "../../client/sandbox/gemini-ignore.ts";
import { commandOf, exposedProgram, wordsOf } from "./launcher.ts";
import { type Edit, setItems, withLines } from "./settings.ts";
import { TOOLS, type ToolName } from "./tools.ts";

/** What may leave a sandbox. None starts a program of the caller's choice, mints a token or writes outside the checkout. */
export const LET_THROUGH =
  "status sync submit resolve download evict changes diff log ls show blame grep find read comment label".split(
    " ",
  );

/** An entry for the launcher of any checkout, so that a move leaves none behind. */
const OWN_RULE = /\/cairn\/agents\/claude-\w+\/cairn'? \w+ \*\)?$/;

/** The edits by which a tool can use the checkout from inside its own sandbox. */
export function sandboxEdits(dir: string, tool: ToolName): [path: string, edit: Edit][] {
  const allowed = exposedProgram(dir, tool) ? [] : LET_THROUGH;
  if (tool === "claude")
    return [[TOOLS.claude.hooks, (text) => claudeSettings(text, commandOf(dir, tool), allowed)]];
  if (tool === "codex") return [[".codex/rules/cairn.rules", () => codexRule(wordsOf(dir, tool), allowed)]];
  return tool === "gemini" ? [[GEMINI_IGNORE, (text) => withLines(text, SHOWN_TO_GEMINI)]] : [];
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

function codexRule(words: string[], allowed: string[]): string {
  if (allowed.length === 0) return "";
  return `prefix_rule(pattern=${JSON.stringify([...words, allowed])}, decision="allow")\n`;
}

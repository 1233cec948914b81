import { hash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { AGENTS_FOLDER } from "../../client/checkout/state/agent-checkout.ts";
import { writeLauncher } from "../../client/sandbox/environment.ts";
import { userFolder } from "../../client/user-folders.ts";
import { quietly } from "../../system/files.ts";
import { shellQuoted } from "../../system/shell.ts";
import { self } from "../self.ts";
import type { ToolName } from "./tools.ts";

/** The start of the names of the user's private files for one tool in one checkout. */
export function privateName(dir: string, tool: string): string {
  return join(userFolder("config"), "agents", `${tool}-${hash("sha256", dir).slice(0, 16)}`);
}

/**
 * The script that runs `cairn` with this tool's token, in this checkout alone. It is let out of the sandbox, so it
 * lies where no sandbox can write. Its path lacks the checkout's name, so that it seldom needs quotes.
 */
export function launcherOf(dir: string, tool: ToolName): string {
  return join(privateName(dir, tool), "cairn");
}

const NEEDS_NO_QUOTES = /^[\w./@+-]+$/;

/** The words that run the launcher. No sandbox's rule matches a line whose first word is quoted. */
export function wordsOf(dir: string, tool: ToolName): string[] {
  const launcher = launcherOf(dir, tool);
  return NEEDS_NO_QUOTES.test(launcher) ? [launcher] : ["/bin/sh", launcher];
}

/** The launcher, as it is typed in a shell. */
export function commandOf(dir: string, tool: ToolName): string {
  return wordsOf(dir, tool)
    .map((word) => (NEEDS_NO_QUOTES.test(word) ? word : shellQuoted(word)))
    .join(" ");
}

/** The script with which the user runs `cairn` as the tool. */
function scriptOf(dir: string, tool: ToolName): string {
  return join(dir, AGENTS_FOLDER, tool, "cairn");
}

export function isSetUp(dir: string, tool: ToolName): boolean {
  return existsSync(scriptOf(dir, tool));
}

export function writeLaunchers(dir: string, tool: ToolName, variables: Record<string, string>): void {
  writeLauncher(scriptOf(dir, tool), self(), variables);
  writeAgentsLauncher(dir, tool, variables);
}

export function writeAgentsLauncher(dir: string, tool: ToolName, variables: Record<string, string>): void {
  writeLauncher(launcherOf(dir, tool), self(), {
    ...variables,
    CAIRN_CHECKOUT: dir,
    CAIRN_COMMAND: commandOf(dir, tool),
    // The agent could put a `git` of its own into a folder of the checkout, such as `.venv/bin`.
    PATH: (process.env.PATH?.split(delimiter) ?? [])
      .filter((folder) => !isInside(dir, folder))
      .join(delimiter),
  });
}

/** A part of the launcher or of Cairn that the agent could rewrite, if there is one. */
export function exposedProgram(dir: string, tool: ToolName): string | undefined {
  return [launcherOf(dir, tool), ...self()].find((path) => isInside(dir, path));
}

function isInside(dir: string, path: string): boolean {
  return !isAbsolute(path) || `${quietly(() => realpathSync(path)) ?? path}/`.startsWith(`${dir}/`);
}

import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../../client/checkout/checkout.ts";
import { protectKnowledge } from "../../client/checkout/state/agent-checkout.ts";
import { setupList } from "../../client/checkout/state/state.ts";
import { blockerAbove, statInside } from "../../client/folder/disk.ts";
import { SkipRules } from "../../client/folder/skip-rules.ts";
import { knowledgeNames } from "../../client/knowledge/loaded.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { readText, replaceFile, unlessMissing } from "../../system/files.ts";
import { shellQuoted } from "../../system/shell.ts";
import { provideToken, tokenFileOf } from "./agent-token.ts";
import { commandOf, exposedProgram, launcherOf, writeLaunchers } from "./launcher.ts";
import { sandboxEdits } from "./sandbox-rules.ts";
import { type Edit, setHook, setJson, setTomlServer, withLines } from "./settings.ts";
import { skillFor } from "./skill.ts";
import { TOOLS, type Tool, type ToolName } from "./tools.ts";

interface Installed {
  agent: string;
  /** The agent's name in the history. */
  name: string;
  /** What the agent types for `cairn`. */
  command: string;
  tokenFile: string;
  expiresAt: string | null;
  warning?: string;
  written: string[];
  /** Files that were left alone because an edit of them would be submitted, each with what it should have got. */
  manual: { path: string; content: string }[];
}

/** Sets a tool up in a checkout. If any file cannot be edited, none is. */
export async function install(checkout: Checkout, name: ToolName): Promise<Installed> {
  const { dir, project } = checkout;
  const tokenFile = tokenFileOf(checkout, name);
  const variables = { CAIRN_URL: project.connection.url, CAIRN_TOKEN: "", CAIRN_TOKEN_FILE: tokenFile };
  const files = [];
  const manual = [];
  for (const [path, edit] of editsFor(dir, name, variables)) {
    if (await isShared(checkout, path)) manual.push({ path, content: edit("") });
    else files.push({ path, edit, text: edited(dir, path, edit) });
  }
  const { actor, expiresAt } = await provideToken(project, knowledgeNames(checkout), name, tokenFile);
  writeLaunchers(dir, name, variables);
  for (const loaded of knowledgeNames(checkout)) protectKnowledge(dir, loaded);
  const paths = files.map(({ path }) => path);
  addLines(
    join(dir, ".git/info/exclude"),
    paths.map((path) => `/${path}`),
  );
  addLines(setupList(dir), [...paths, ...((TOOLS[name] as Tool).leaves ?? [])]);

  const written = [];
  const rules = new SkipRules(dir);
  for (const { path, edit, text } of files) {
    // The project's own .gitignore can override what setup excludes.
    if (!rules.isIgnored(path, false)) manual.push({ path, content: edit("") });
    else if (text !== readText(join(dir, path))) {
      write(join(dir, path), text, statInside(dir, path)?.mode);
      written.push(path);
    }
  }
  const exposed = exposedProgram(dir, name);
  const warning =
    exposed &&
    `The agent can rewrite ${exposed}, which its hooks run outside its sandbox, so no command is let out. Keep Cairn and its settings outside the checkout, and run the setup again.`;
  return {
    agent: name,
    name: actor.name,
    command: commandOf(dir, name),
    tokenFile,
    expiresAt,
    written,
    manual,
    warning,
  };
}

function editsFor(dir: string, name: ToolName, variables: Record<string, string>): Map<string, Edit> {
  const tool: Tool = TOOLS[name];
  const edits = new Map<string, Edit>();
  const add = (path: string, edit: Edit) => {
    const earlier = edits.get(path);
    edits.set(path, (text) => edit(earlier?.(text) ?? text));
  };
  // Some tools start their servers in the home folder.
  const server = { command: launcherOf(dir, name), args: ["mcp", dir, "--agent", name] };
  add(`${tool.skills}/cairn/SKILL.md`, () => skillFor(dir));
  add(tool.mcp, (text) =>
    tool.mcp.endsWith(".toml")
      ? setTomlServer(text, server, tool.mcpOptions)
      : setJson(text, ["mcpServers", "cairn"], { ...server, ...tool.mcpOptions }),
  );
  for (const [path, value] of tool.settings?.(variables) ?? [])
    add(tool.hooks, (text) => setJson(text, path, value));
  for (const [moment, event] of Object.entries(tool.events)) {
    // A hook starts in whatever folder the agent has moved to.
    const command = `cd ${shellQuoted(dir)} && ${commandOf(dir, name)} hook ${moment} --agent ${name}`;
    add(tool.hooks, (text) => setHook(text, event, tool.hook(command, moment)));
  }
  for (const [path, edit] of sandboxEdits(dir, name)) add(path, edit);
  return edits;
}

/** Whether the path is a file of the project, or leads through a symbolic link. */
async function isShared(checkout: Checkout, path: string): Promise<boolean> {
  if (blockerAbove(checkout.dir, path) || statInside(checkout.dir, path)?.isFile() === false) return true;
  return checkout.project
    .read(path, { at: checkout.position().seq })
    .then(() => true, fallBackTo(false, "not-found"));
}

function edited(dir: string, path: string, edit: Edit): string {
  const bytes = unlessMissing(() => readFileSync(join(dir, path))) ?? Buffer.alloc(0);
  try {
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8");
    return edit(bytes.toString());
  } catch (cause) {
    const reason = (cause as Error).message.split("\n")[0];
    throw new CairnError("failed", `Nothing was changed, because ${path} cannot be edited: ${reason}.`, {
      hint: "Fix that file or move it away, then run the setup again.",
      cause,
    });
  }
}

function addLines(file: string, lines: string[]): void {
  write(file, withLines(readText(file) ?? "", lines));
}

function write(file: string, text: string, mode?: bigint): void {
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, text, { mode: mode === undefined ? undefined : Number(mode) });
}

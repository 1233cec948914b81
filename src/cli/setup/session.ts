import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newRunId, ownFolder } from "../../client/checkout/state/state.ts";
import { removeFile } from "../../system/files.ts";
import { self } from "../self.ts";
import { TOOL_NAMES, type ToolName } from "./tools.ts";

/** The run of the session that a hook's event is about. It follows from the session's id, so a resumed one finds it again. */
export function runOf({ session_id }: Record<string, unknown>, isNew = false): string | undefined {
  // A session inside `cairn run` is part of that run.
  if (process.env.CAIRN_RUN) return undefined;
  if (session_id) return `run-${hash("sha256", String(session_id)).slice(0, 12)}`;
  return isNew ? newRunId() : undefined;
}

/** This file exists from a session's start until its work is saved at its end. */
function markOf(root: string, tool: ToolName): string {
  return join(ownFolder(root), `session-${tool}`);
}

export function openSession(root: string, tool: ToolName): void {
  writeFileSync(markOf(root, tool), "");
}

export function closeSession(root: string, tool: ToolName): void {
  removeFile(markOf(root, tool));
}

export function hasSession(root: string): boolean {
  return TOOL_NAMES.some((tool) => existsSync(markOf(root, tool)));
}

/**
 * For a tool that is killed, or cuts its last hook short. Its MCP server ends with it, so a shell waits for this
 * process to end, and then saves if the session is still open. The session stays so, as the tool may only have
 * restarted its server.
 */
export function saveAtExit(root: string, tool: ToolName): void {
  const script = `read -r _; [ -e "$0" ] && echo '{"status":"aborted"}' | "$@"`;
  const save = [...self(), "hook", "stop", "--agent", tool];
  spawn("sh", ["-c", script, markOf(root, tool), ...save], {
    cwd: root,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  }).on("error", ({ message }) => process.stderr.write(`${message}\n`));
}

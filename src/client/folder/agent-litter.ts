import { join, resolve } from "node:path";
import { readText } from "../../system/files.ts";
import { statInside, statOf } from "./disk.ts";

export const PLACEHOLDER = "an empty placeholder of an agent's sandbox";

/**
 * A sandbox can only protect a file that exists, so agents make these, empty, and may leave them behind.
 * Below the root, an empty `.gitignore` is a way to keep a folder.
 */
const PLACEHOLDERS =
  /^\.(git|gemini)ignore$|(^|\/)\.(bashrc|bash_profile|zshrc|zprofile|profile|gitconfig|gitmodules|ripgreprc|mcp\.json|idea|vscode|codex|claude(\/[^/]+)?)$/;

/** Says what a path is if a coding agent made it for its own use. */
export function agentLitterReason(root: string, path: string, isFolder: boolean): string | undefined {
  if (isFolder) return isWorktree(root, path) ? "a Git worktree of this checkout" : undefined;
  return isPlaceholder(root, path) ? PLACEHOLDER : undefined;
}

export function isPlaceholder(root: string, path: string): boolean {
  const stats = PLACEHOLDERS.test(path) ? statInside(root, path) : undefined;
  return stats?.isFile() === true && stats.size === 0n;
}

function isWorktree(root: string, path: string): boolean {
  // Git fills the folder after it has made it, and the checkout may have moved since.
  if (/(^|\/)\.(claude|gemini)\/worktrees$/.test(path)) return true;
  const file = join(root, path, ".git");
  const gitDir = statOf(file)?.isFile() && /^gitdir: (.+)/.exec(readText(file) ?? "")?.[1];
  return Boolean(gitDir && resolve(root, path, gitDir).startsWith(`${root}/.git/worktrees/`));
}

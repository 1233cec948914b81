import { join } from "node:path";
import type { Update } from "../../../api/update.ts";
import { readText } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";

/** Gives the checkout, and its Git remote, the name that the project has now. */
export async function followRename(workspace: Workspace, { project: name }: Update): Promise<void> {
  const { state, git, unflushed } = workspace;
  if (!name || name.toLowerCase() === state.project.toLowerCase() || !/^[\w.-]+$/.test(name)) return;
  // The cache goes by name, so a later purge would not reach what it holds.
  workspace.cache.clear();
  const file = join(git.gitDir, "config");
  const config = readText(file);
  const remoteOf = (project: string) => `${state.url}/git/${project}.git`;
  if (config) unflushed.replace(file, config.replaceAll(remoteOf(state.project), remoteOf(name)));
  state.project = name;
  await workspace.saveState();
}

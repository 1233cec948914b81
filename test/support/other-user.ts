import { chmodSync, chownSync, copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI } from "./sandbox.ts";

const NOBODY = 65_534;

/** Options for `spawn` that give up root, whom no permission binds. */
export const UNPRIVILEGED = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** Runs the CLI as a user who is not root, in a folder of that user's own. Gives its `--json` with `exit`. */
export function unprivilegedCli(user) {
  const { sandbox } = user.server;
  const home = sandbox.folder();
  // Node and the build may lie where only root can read.
  const [node, cli] = [join(home, "node"), join(home, "cairn.cjs")];
  copyFileSync(process.execPath, node);
  copyFileSync(join(dirname(CLI), "one-file.cjs"), cli);
  chmodSync(sandbox.dir, 0o711);
  if (UNPRIVILEGED.uid) chownSync(home, NOBODY, NOBODY);
  const run = async (args, cwd = home) => {
    const options = { cwd, env: { ...user.env, HOME: home }, ...UNPRIVILEGED };
    const { code, stdout, stderr } = await sandbox.run(node, [cli, "--json", ...args], options);
    return { ...JSON.parse(stdout || "{}"), exit: code, stderr };
  };
  return { home, run };
}

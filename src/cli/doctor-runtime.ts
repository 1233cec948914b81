import { dirname } from "node:path";
import { BUN_PACKAGES, installedBuns, workingBun } from "../system/bun.ts";
import { type Finding, failed, ok, warning } from "./doctor-finding.ts";
import { bundlesDir, runtime } from "./self.ts";

const machine = `${process.platform}-${process.arch}`;
const REINSTALL = "Install Cairn again on this machine, rather than copying it from another.";

/** What this client runs on, and why that is not the quicker Bun. */
export async function checkRuntime(): Promise<Finding> {
  if (runtime() !== "node") return ok(`It runs on Bun ${process.versions.bun}, for ${machine}.`);
  const root = dirname(bundlesDir());
  const installed = installedBuns(root);
  if (installed.length === 0 || process.env.CAIRN_RUNTIME === "node" || (await workingBun(root)))
    return ok("It runs on Node.");
  const own = installed.find(({ platform }) => platform === machine);
  if (own)
    return failed(
      `The Bun at ${own.file} does not run on this machine (${machine}).`,
      `${REINSTALL} Or set CAIRN_RUNTIME=node.`,
    );
  const platforms = installed.map(({ platform }) => platform).join(" and ");
  return warning(
    `The Bun that is installed is for ${platforms}, and does not run on this machine (${machine}). Commands run on Node, more slowly.`,
    Object.hasOwn(BUN_PACKAGES, machine) ? REINSTALL : "There is no Bun for this machine.",
  );
}

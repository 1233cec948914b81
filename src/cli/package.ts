import { existsSync } from "node:fs";
import { join } from "node:path";
import { CairnError } from "../model/errors.ts";
import { bundlesDir, runtime, self } from "./self.ts";

/** Bun has this, and Node 20 does not. */
type Replaceable = typeof process & { execve(file: string, args: string[], env: NodeJS.ProcessEnv): never };

/**
 * Loads what is no part of the one-file client, and lies beside it in the package. All but the MCP server need Node,
 * so on Bun the command starts again there. Call this before doing anything that must not be done twice.
 */
export function loadPart<Exports>(name: string): Promise<Exports> {
  const file = join(bundlesDir(), `${name}.js`);
  if (!existsSync(file))
    throw new CairnError("failed", "This is the client alone.", {
      hint: "Use the `cairn` of the whole package, which needs Node. Cairn's README says how to install it.",
    });
  if (runtime() === "bun" && name !== "mcp")
    (process as Replaceable).execve(
      "/usr/bin/env",
      ["env", "node", ...self(), ...process.argv.slice(2)],
      process.env,
    );
  return import(file);
}

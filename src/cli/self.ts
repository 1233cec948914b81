import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { shellQuoted } from "../system/shell.ts";

const script = () => process.argv[1] as string;

/** How this client runs: on Node, on the Bun that came with the package, or as an executable with Bun inside. */
export function runtime(): "node" | "bun" | "executable" {
  if (!process.versions.bun) return "node";
  return script().startsWith("/$bunfs/") ? "executable" : "bun";
}

/** The folder with the program's other bundles. An executable holds it. */
export function bundlesDir(): string {
  if (runtime() === "node") return dirname(realpathSync(script()));
  return runtime() === "bun" ? dirname(dirname(script())) : dirname(script());
}

/** The words that run this very program, whatever is on the PATH. Bun is started by the script that guards it. */
export function self(): string[] {
  if (runtime() === "node") return [process.execPath, realpathSync(script())];
  if (runtime() === "bun") return [join(bundlesDir(), "cairn.cjs")];
  // shell/install.sh puts it there.
  const launcher = join(dirname(process.execPath), "bin/cairn");
  return [existsSync(launcher) ? launcher : process.execPath];
}

/** What a sandbox must let be read, so that `self()` runs in it. */
export function programFiles(): string[] {
  const bundles = ["bun", "everyday.js", "mcp.js", "parsers", "program.js"];
  const beside = runtime() === "executable" ? [] : bundles.map((name) => join(bundlesDir(), name));
  return [process.execPath, ...self(), ...beside];
}

export function credentialHelper(): string {
  return `!${self().map(shellQuoted).join(" ")} credential`;
}

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Each platform that Cairn has an executable for, with the npm package in which Bun's makers publish its Bun. */
export const BUN_PACKAGES = {
  "linux-x64": "@oven/bun-linux-x64",
  "linux-arm64": "@oven/bun-linux-aarch64",
  "linux-x64-musl": "@oven/bun-linux-x64-musl",
  "linux-arm64-musl": "@oven/bun-linux-aarch64-musl",
  "darwin-arm64": "@oven/bun-darwin-aarch64",
  "darwin-x64": "@oven/bun-darwin-x64",
} as const;

export type Platform = keyof typeof BUN_PACKAGES;

/** The whole environment for a Bun that builds: none of the user's settings, and no crash reports. */
export const BUN_ENVIRONMENT = { BUN_ENABLE_CRASH_REPORTING: "0" };

/** The Buns that npm has installed for the package at `root`: inside it, or beside it. */
export function installedBuns(root: string): { platform: Platform; file: string }[] {
  const folders = [join(root, "node_modules"), dirname(root)].filter(
    (dir) => basename(dir) === "node_modules",
  );
  return Object.entries(BUN_PACKAGES).flatMap(([platform, name]) => {
    const file = folders.map((folder) => join(folder, name, "bin/bun")).find((path) => existsSync(path));
    return file ? [{ platform: platform as Platform, file }] : [];
  });
}

/** The one that runs on this machine. Older versions of npm install one for each C library. */
export async function workingBun(root: string): Promise<string | undefined> {
  const { execFile } = process.getBuiltinModule("node:child_process");
  const run = process.getBuiltinModule("node:util").promisify(execFile);
  for (const { file } of installedBuns(root)) {
    try {
      await run(file, ["--version"], { env: BUN_ENVIRONMENT });
      return file;
    } catch {}
  }
  return undefined;
}

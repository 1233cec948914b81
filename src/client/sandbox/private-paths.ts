import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { quietly } from "../../system/files.ts";
import { USER_FOLDERS, userFolder } from "../user-folders.ts";

/** The server's settings that may name a path. Each is a flag or a variable. */
const STORAGE = ["data", "db", "ledger", "repos", "objects"];

/** Where common programs keep the user's keys to other services, from the home folder. */
const KEY_STORES = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".netrc",
  ".git-credentials",
  ".docker/config.json",
  ".config/gcloud",
  ".config/gh",
];

/** The user's keys to other services, but for the stores that are named in `granted`. */
export function keyStores(granted: string[]): string[] {
  return KEY_STORES.map((name) => join(homedir(), name)).filter(
    (path) => !granted.some((one) => resolve(one) === path),
  );
}

/** What would give a command more than its run's token does. */
export function privatePaths(): string[] {
  const { CAIRN_TOKEN_FILE, XDG_RUNTIME_DIR } = process.env;
  const own = USER_FOLDERS.map((kind) => userFolder(kind));
  // Only what exists can be covered, and a login may be saved while the command runs.
  for (const folder of own) quietly(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const tokenFiles = CAIRN_TOKEN_FILE ? [CAIRN_TOKEN_FILE] : [];
  const tokensServer = tokenFiles.map(dirname).filter((dir) => existsSync(join(dir, "format.json")));
  // Each of these sockets starts programs outside the confinement.
  const sockets = [XDG_RUNTIME_DIR || "/run/user", "/run/docker.sock", `/tmp/tmux-${process.getuid?.()}`];
  return [...tokenFiles, ...tokensServer, ...own, ...serverFolders(), ...sockets];
}

/** Where the servers that run on this machine were told to keep their data. */
function serverFolders(): string[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => quietly(() => foldersOf(pid)) ?? []);
}

function foldersOf(pid: string): string[] {
  const line = readFileSync(`/proc/${pid}/cmdline`, "utf8");
  if (!/cairn[^\0/]*\0(--json\0)?serve\0/.test(line)) return [];
  const options = Object.fromEntries(STORAGE.map((name) => [name, { type: "string" as const }]));
  const { values } = parseArgs({ args: line.split("\0"), options, strict: false });
  const variables = quietly(() => readFileSync(`/proc/${pid}/environ`, "utf8"))?.split("\0") ?? [];
  const env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2)));
  const cwd = quietly(() => readlinkSync(`/proc/${pid}/cwd`)) ?? "/";
  const named = STORAGE.flatMap((name) => values[name] || env[`CAIRN_${name.toUpperCase()}`] || []);
  // SQLite keeps its newest rows in a file beside the database.
  const paths = named.flatMap((path) => [path, `${path}-wal`]).map((path) => resolve(cwd, path));
  return [...paths, userFolder("data", env)];
}

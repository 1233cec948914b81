import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../../test/support/sandbox.ts";
import { TestServer } from "../../test/support/server.ts";

const PEERS_DIR = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cairn-bench", "bin");
const START_MS = 60_000;

const cleanUps: (() => void)[] = [];
process.on("exit", () => {
  for (const cleanUp of cleanUps.toReversed()) cleanUp();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export const onExit = (cleanUp: () => void) => void cleanUps.push(cleanUp);

export class MissingProgram extends Error {}

/** Looks at a variable such as `BENCH_GITEA`, then on PATH, then where install-peers.sh puts it. */
export function findProgram(name: string): string {
  const variable = `BENCH_${name.toUpperCase().replace("-", "_")}`;
  const dirs = [...(process.env.PATH ?? "").split(delimiter), PEERS_DIR];
  const given = process.env[variable];
  const found = (given ? [given] : dirs.map((dir) => join(dir, name))).find(existsSync);
  if (found) return found;
  throw new MissingProgram(
    `${name} was not found. Install it (see bench/install-peers.sh) or set ${variable}.`,
  );
}

/**
 * A folder that goes when the benchmark ends. What runs in it inherits nothing but PATH, so neither the
 * user's Git settings nor NODE_EXTRA_CA_CERTS, which slows Node's start, reach a timed process.
 */
export function scratch(): Sandbox {
  const sandbox = new Sandbox();
  cleanUps.push(() => sandbox.remove());
  return sandbox;
}

/** `cairn serve` with its default settings but for `args`, until the benchmark ends. */
export async function startCairn(args: string[] = [], env = {}, cli?: string): Promise<TestServer> {
  const server = new TestServer();
  server.cli = cli ?? server.cli;
  cleanUps.push(() => {
    server.running?.child.kill("SIGKILL");
    server.sandbox.remove();
  });
  return server.start({ args, env });
}

/** Starts a server that ends with the benchmark, and its children too, and waits until it answers. */
export async function startDaemon(
  [program, ...args]: string[],
  { isReady, ...options }: SpawnOptions & { isReady: () => unknown },
): Promise<void> {
  const child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", "ignore", "inherit"] });
  await once(child, "spawn");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  cleanUps.push(() => isRunning() && process.kill(-(child.pid as number), "SIGKILL"));
  for (const deadline = Date.now() + START_MS; !(await isReady()); await sleep(50))
    if (!isRunning() || Date.now() > deadline) throw new Error(`${program} did not start.`);
}

export const answers = (url: string) => fetch(url).then(Boolean, () => false);

/** Listens on loopback, and gives the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

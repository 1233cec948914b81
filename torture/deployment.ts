import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../test/support/sandbox.ts";
import { TestServer } from "../test/support/server.ts";

/** Servers that share one state, any of which may be killed. */
export interface Deployment {
  adminToken: string;
  /** One for each server. An address may change with a restart. */
  urls(): string[];
  /** Kills a server with SIGKILL, and returns once another has taken its place. */
  crash(index: number): Promise<void>;
  /** What else can go wrong, by name. Each returns once it is over. */
  outages?: Record<string, () => Promise<void>>;
  /** The folders of the bare repositories. */
  repositories(): string[];
  /** What the servers have logged. */
  log(): string;
  remove(): Promise<void>;
}

/** Processes of `cairn serve` on one data folder. `args` can point them at other storage. */
export async function oneDataFolder(count: number, { cli = CLI, args = [] } = {}): Promise<Deployment> {
  const servers = Array.from({ length: count }, () => new TestServer());
  const { data } = servers[0];
  for (const server of servers) await Object.assign(server, { data, cli }).start({ args });
  return {
    adminToken: servers[0].adminToken,
    urls: () => servers.map(({ url }) => url),
    async crash(index) {
      await servers[index].stop("SIGKILL");
      // The old port may have gone to a client by now.
      await Object.assign(servers[index], { port: 0 }).start({ args });
    },
    repositories: () => repositoriesIn(join(data, "repositories")),
    log: () => servers.map(({ log }) => log).join(""),
    async remove() {
      for (const server of servers.toReversed()) await server.remove();
    },
  };
}

export function repositoriesIn(repos: string): string[] {
  const inside = (dir: string) =>
    readdirSync(dir, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(dir, name));
  return inside(repos)
    .flatMap(inside)
    .filter((dir) => dir.endsWith(".git"));
}

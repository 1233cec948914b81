import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Database } from "../../storage/database.ts";
import { upsert } from "../../storage/inserts.ts";
import type { ServerRole } from "../config.ts";

/** One server process, as the others reach it. */
interface Node {
  url: string;
  cell: string;
  roles: ServerRole[];
}

const ANNOUNCE_MS = 60_000;
const FORGOTTEN_AFTER_MS = 10 * ANNOUNCE_MS;
const PROBE_TIMEOUT_MS = 2500;

/** The server processes of a cluster, from the database. One is probed for health only when a request to it is in doubt. */
export class Directory {
  private readonly listing: LRUCache<"all", Node[]>;
  private readonly probes = new LRUCache<string, Promise<boolean>>({ max: 1000, ttl: 500 });
  private readonly down = new Set<string>();

  constructor(private readonly database: Database) {
    const fetchMethod = async () => {
      const rows = await database
        .selectFrom("nodes")
        .selectAll()
        .where("seen_at", ">", Date.now() - FORGOTTEN_AFTER_MS)
        .execute();
      return rows.map(({ url, cell, roles }): Node => ({ url, cell, roles: JSON.parse(roles) }));
    };
    this.listing = new LRUCache({
      max: 1,
      ttl: 1000,
      fetchMethod,
      allowStaleOnFetchRejection: true,
      noDeleteOnFetchRejection: true,
    });
  }

  /** Lists this process until the function that it returns is called. */
  async announce({ url, cell, roles }: Node): Promise<() => Promise<void>> {
    const write = async () => {
      const row = { cell, roles: JSON.stringify(roles), seen_at: Date.now() };
      await this.database
        .deleteFrom("nodes")
        .where("seen_at", "<", Date.now() - FORGOTTEN_AFTER_MS)
        .execute();
      await upsert(this.database, "nodes", ["url"], { url, ...row }, row).execute();
    };
    await write();
    const timer = setInterval(() => write().catch(() => {}), ANNOUNCE_MS).unref();
    return async () => {
      clearInterval(timer);
      await this.database
        .deleteFrom("nodes")
        .where("url", "=", url)
        .execute()
        .catch(() => {});
    };
  }

  /** The nodes that play a role and are not known to be down, in order of preference for `key`. */
  async nodesFor(role: ServerRole, cell: string | undefined, key: string): Promise<string[]> {
    const nodes = (await this.listing.fetch("all")) ?? [];
    const urls = nodes
      .filter((node) => node.roles.includes(role) && (cell === undefined || node.cell === cell))
      .map(({ url }) => url);
    for (const url of urls) if (this.down.has(url)) void this.isUp(url);
    return byRendezvous(
      urls.filter((url) => !this.down.has(url)),
      key,
    );
  }

  isUp(url: string): Promise<boolean> {
    const probe = this.probes.get(url) ?? this.probe(url);
    this.probes.set(url, probe, { noUpdateTTL: true });
    return probe;
  }

  private async probe(url: string): Promise<boolean> {
    const isUp = await fetch(`${url}/healthz`, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
      .then(async (response) => (await response.text()) !== "" && response.ok)
      .catch(() => false);
    if (isUp) this.down.delete(url);
    else this.down.add(url);
    return isUp;
  }
}

/** Rendezvous hashing: every proxy computes the same order, and a node that leaves moves only the keys that it had. */
export function byRendezvous(urls: string[], key: string): string[] {
  const weighed = urls.map((url) => ({ url, weight: hash("sha1", `${url} ${key}`) }));
  return weighed.sort((a, b) => (a.weight < b.weight ? 1 : -1)).map(({ url }) => url);
}

import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { byRendezvous } from "../src/server/cluster/directory.ts";
import { WriteQueue } from "../src/service/accept/write-queue.ts";
import { Cluster } from "../test/support/cluster.ts";
import { Meddler } from "../test/support/meddler.ts";
import { Minio, Moto, Postgres } from "../test/support/services.ts";
import { type Deployment, repositoriesIn } from "./deployment.ts";

export const LEDGERS = ["postgres", "dynamodb"];

/** Longer than a proxy takes to give a frozen replica up, and PostgreSQL to end its transaction. */
const FREEZE_MS = 5000;
const OUTAGE_MS = 1500;

/** Replicas behind one proxy, on PostgreSQL and S3, with the ledger in PostgreSQL or DynamoDB. */
export async function behindProxy(count: number, { ledger = "postgres", args = [] }): Promise<Deployment> {
  const kinds = [Postgres, Minio, ...(ledger === "dynamodb" ? [Moto] : [])];
  const services = await Promise.all(kinds.map((Service) => new Service().start()));
  const [postgres, minio, moto] = services;
  const line = moto && (await Meddler.before(moto.endpoint));
  const cluster = await Cluster.start(await postgres.newDatabase());
  const { front } = cluster;
  const repos = front.sandbox.folder();
  const replicas = await cluster.addCell("main", count, {
    repos,
    objects: await minio.newBucket(),
    ledger: moto?.newTable().replace(moto.endpoint, line.endpoint),
    ...Object.fromEntries(args.flatMap((arg, index) => (index % 2 ? [] : [[arg.slice(2), args[index + 1]]]))),
  });
  const usual = () => {
    const [url] = byRendezvous(
      replicas.map((node) => node.url),
      readdirSync(repos).find((name) => !name.startsWith("cell-")),
    );
    return replicas.find((node) => node.url === url);
  };
  const queue = new WriteQueue();
  /** Two actors must not restart one replica at once. Its old port may have gone to a client by now. */
  const replace = (pick) =>
    queue.alone(async () => {
      const node = pick();
      await node.stop("SIGKILL");
      await Object.assign(node, { port: 0 }).start();
    });
  return {
    adminToken: front.adminToken,
    urls: () => replicas.map(() => front.url),
    crash: (index) => replace(() => replicas[index]),
    outages: {
      "killed the busy replica": () => replace(usual),
      "froze the busy replica": () => queue.alone(() => freeze(usual())),
      "crashed the database": () => queue.alone(() => interrupt(postgres)),
      "cut the object store off": () => queue.alone(() => interrupt(minio)),
      ...(line && { "lost the ledger's replies": () => queue.alone(() => loseReplies(line)) }),
    },
    repositories: () => repositoriesIn(repos),
    log: () => [front, ...replicas].map(({ log }) => log).join(""),
    async remove() {
      await cluster.remove();
      line?.close();
      await Promise.all(services.map((service) => service.remove()));
    },
  };
}

async function interrupt(service): Promise<void> {
  await service.stop();
  await sleep(OUTAGE_MS);
  await service.start();
}

async function freeze(node): Promise<void> {
  node.signal("SIGSTOP");
  await sleep(FREEZE_MS);
  node.signal("SIGCONT");
}

/** Every call does its work, and half of them never say so. */
async function loseReplies(line: Meddler): Promise<void> {
  let calls = 0;
  line.meddle = async ({ pass, response }) => {
    const reply = await pass();
    if (calls++ % 2 === 0) response.destroy();
    return reply;
  };
  await sleep(2 * OUTAGE_MS);
  line.meddle = undefined;
}

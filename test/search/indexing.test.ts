import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Cluster } from "../support/cluster.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { Postgres } from "../support/services.ts";

const LARGE = { "a.log": "all is well\n".repeat(200_000), "b.md": "A walrus.\n" };

/** How many texts each of a server's indexes holds. */
function cached({ data }) {
  const folder = join(data, "cache/search");
  const countIn = (dir) => (existsSync(dir) ? readdirSync(dir).length : 0);
  return existsSync(folder) ? readdirSync(folder).map((id) => countIn(join(folder, id, "texts"))) : [];
}

const comesToHold = (server, counts) =>
  expect.poll(() => cached(server), { timeout: 60_000 }).toEqual(counts);

test("a large project is indexed as changes land and after a restart, with no query", async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.remove());
  await server.project({ "small.md": "Nobody searches this.\n", "blank.bin": Buffer.alloc(3 * 2 ** 20) });
  const project = await server.project(LARGE);
  await comesToHold(server, [2]);
  await server.stop();
  rmSync(join(server.data, "cache/search"), { recursive: true });
  await server.start();
  await comesToHold(server, [2]);
  expect((await project.find({ question: "walrus" })).results).toMatchObject([{ path: "b.md" }]);
});

test.skipIf(lacks("postgres"))("each replica indexes what another accepted", async () => {
  const postgres = await new Postgres().start();
  const cluster = await Cluster.start(await postgres.newDatabase());
  onTestFinished(() => cluster.remove().then(() => postgres.remove()));
  const replicas = await cluster.addCell("main", 2);
  await cluster.front.project(LARGE);
  for (const replica of replicas) await comesToHold(replica, [2]);
  expect(cached(cluster.front)).toEqual([]);
});

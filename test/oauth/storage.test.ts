import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Cluster, Node } from "../support/cluster.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { freePort, Postgres } from "../support/services.ts";
import { Assistant } from "./support.ts";

/** Backs up three grants, then revokes one and refreshes another. Gives what each can do in a restored copy. */
async function afterRestore(server, storage = []) {
  const [project, assistant] = [await server.project(), await Assistant.register(server.url)];
  const connect = (name) => assistant.connect(server.admin, [project], { name });
  const [kept, revoked, spent] = [await connect("kept"), await connect("revoked"), await connect("spent")];
  const backup = join(server.sandbox.folder(), "backup");
  await server.admin.ok(["backup", backup, "--data", server.data, ...storage]);
  const { tokens } = await server.admin.sdk.tokens({ project: project.name });
  await server.admin.sdk.revokeToken(tokens.find(({ name }) => name === "revoked").id);
  const refreshed = await assistant.refresh(kept);
  await assistant.refresh(await assistant.refresh(spent));

  return async (...flags) => {
    const copy = new TestServer(server.sandbox, join(server.sandbox.folder(), "restored"));
    await server.admin.ok(["backup", "restore", backup, "--data", copy.data, ...flags]);
    await copy.serve();
    const there = new Assistant(copy.url, assistant.id);
    const reach = async (held) => {
      const fresh = await there.refresh(held);
      return fresh.error ?? there.reach(fresh, project);
    };
    const found = async () => ({
      refreshed: await reach(refreshed),
      revoked: await reach(revoked),
      spent: await reach(spent),
    });
    return found().finally(() => copy.stop());
  };
}

const AS_NOW = { refreshed: "write", revoked: "invalid_grant", spent: "invalid_grant" };

test("a restore keeps a grant as it is now, and revives no grant or refresh token", async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.remove());
  const restore = await afterRestore(server);
  expect(await restore()).toEqual(AS_NOW);
  expect(await restore("--end-tokens")).toEqual({ ...AS_NOW, refreshed: "invalid_grant" });
});

describe.skipIf(lacks("postgres"))("on PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await new Postgres().start();
  });
  afterAll(() => postgres.remove());

  test("a restore does the same", async () => {
    const storage = ["--db", await postgres.newDatabase()];
    const server = await TestServer.start({ args: storage });
    onTestFinished(() => server.remove());
    const restore = await afterRestore(server, storage);
    expect(await restore("--newer", storage[1])).toEqual(AS_NOW);
  });

  test("any server behind the public address takes any step, and of several only one spends a secret", async () => {
    const origin = "https://cairn.example";
    const front = new TestServer();
    const cluster = Object.assign(new Cluster(), { front, db: await postgres.newDatabase() });
    onTestFinished(() => cluster.remove());
    // With a public URL, a server does not print the port that it listens on.
    const serve = async (node, role) => {
      const port = await freePort();
      const args = ["--db", cluster.db, "--role", role, "--public-url", origin];
      await Object.assign(node, { port })[node === front ? "start" : "serve"]({ args });
      if (node !== front) cluster.nodes.push(node);
      return `http://127.0.0.1:${port}`;
    };
    const urls = [await serve(front, "control,proxy")];
    const more = ["control,proxy", "proxy"].map((role) => serve(new Node(front.sandbox), role));
    await Promise.all([...more, cluster.addCell("main", 1, { "public-url": origin, role: "git" })]);
    urls.push(...(await Promise.all(more)));
    const admin = front.user(front.adminToken, urls[2]);
    const project = await admin.sdk.createProject("deal");
    const { id, verifier } = await Assistant.register(urls[2]);
    const assistants = urls.map((url) => Object.assign(new Assistant(url, id, origin), { verifier }));
    const atAll = (step) => Promise.all(assistants.map(step));

    const challenge = (await fetch(`${urls[2]}/mcp`, { method: "POST" })).headers.get("www-authenticate");
    expect(challenge).toContain(`resource_metadata="${origin}/.well-known/`);
    const answer = () => assistants[0].answerOf(admin, { projects: ["deal"] });
    const { code, iss } = await answer();
    expect(iss).toBe(origin);
    const first = await assistants[1].redeem(code);
    const refreshed = await atAll((assistant) => assistant.refresh(first));
    expect(new Set(refreshed.map(({ refresh_token }) => refresh_token)).size).toBe(1);
    expect(await atAll((assistant) => assistant.reach(refreshed[0], project))).toEqual([
      "write",
      "write",
      "write",
    ]);
    await assistants[2].post("/oauth/revoke", { token: refreshed[1].refresh_token });
    expect(await atAll((assistant) => assistant.reach(refreshed[0], project))).toEqual([401, 401, 401]);

    const raced = await answer();
    const replies = await atAll((assistant) => assistant.redeem(raced.code));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400]);
  });
});

import { once } from "node:events";
import { createServer, get } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { signCredential, verifyCredential } from "../../src/api/credential.ts";
import { Keyring } from "../../src/control/keyring.ts";
import { byRendezvous, Directory } from "../../src/server/cluster/directory.ts";
import { readConfig } from "../../src/server/config.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { TestServer } from "../support/server.ts";
import { eventually } from "../support/services.ts";

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start({ env: { CAIRN_RATE_LIMIT: "20" } });
});
afterAll(() => server.remove());

test("a flag wins over its variable, and a bad value is named without being repeated", () => {
  const config = readConfig((name) => ({ port: "81" })[name], {
    CAIRN_PORT: "82",
    CAIRN_ROLE: "git, worker",
  });
  expect(config).toMatchObject({ port: 81, role: ["git", "worker"], host: "127.0.0.1" });
  const read = () =>
    readConfig(() => undefined, { CAIRN_DB: "mysql://root:hunter2@db/x", CAIRN_PORT: "70000" });
  expect(read).toThrow(/--port \(CAIRN_PORT\).*--db \(CAIRN_DB\)/);
  expect(read).not.toThrow(/hunter2/);
});

test("a token past its rate gets 429 with Retry-After, and other tokens are not held up", async () => {
  const project = await server.project();
  const eager = await server.agent(project, "eager");
  const replies = await Promise.all(
    Array.from({ length: 300 }, () => eager.http("GET", `/api/v1/projects/${project.name}`)),
  );
  const refused = replies.find(({ status }) => status === 429);
  expect(refused.headers.get("retry-after")).toBe("1");
  expect(await refused.json()).toMatchObject({ code: "unavailable" });
  expect((await server.admin.http("GET", `/api/v1/projects/${project.name}`)).status).toBe(200);
});

test("metrics count acceptances by outcome, and name no project", async () => {
  const project = await server.project({ "a.md": "1\n" });
  await project.commit({ message: "Blind", files: [{ path: "a.md", text: "2\n" }] }).catch(() => {});
  const metrics = await (await fetch(`${server.url}/metrics`)).text();
  expect(metrics).toContain('cairn_acceptance_seconds_count{door="change-set",outcome="conflict"} 1');
  expect(metrics).toMatch(/^cairn_queue_depth 0$/m);
  expect(metrics).toMatch(/^cairn_outbox_lag_changes\{follower="documents"\} \d+$/m);
  expect(metrics).not.toContain(project.name);
});

test("a refused request is logged under the id in its reply", async () => {
  const id = (await server.user("wrong").http("GET", "/api/v1/me")).headers.get("x-request-id");
  const line = await eventually(() => JSON.parse(server.log.split("\n").find((text) => text.includes(id))));
  expect(line).toMatchObject({ requestId: id, route: "GET /api/v1/me", status: 401 });
});

test("the audit log has every change of access, for owners and admins only", async () => {
  const project = await server.project();
  await project.addMember("reviewer", "read");
  const agent = await server.agent(project, "scribe");
  expect(await agent.json(["audit", "--project", project.name])).toMatchObject({ exit: 4 });
  expect(await agent.json(["audit"])).toMatchObject({ exit: 4 });
  await server.admin.sdk.revokeToken(agent.tokenId);
  await project.removeMember("reviewer");

  const { events } = await server.admin.ok(["audit", "--project", project.name]);
  expect(events.map(({ action, subject }) => `${action} ${subject}`)).toEqual([
    "member.remove reviewer",
    "token.revoke scribe",
    "token.create scribe",
    "member.set reviewer",
    `project.create ${project.name}`,
  ]);
  await project.delete();
  expect((await server.admin.sdk.audit({ limit: 1 })).events).toMatchObject([
    { action: "project.delete", subject: project.name },
  ]);
});

test("behind TLS, the public name is served and links lead to it", async () => {
  const published = await TestServer.start();
  await published.stop();
  const local = published.url;
  await published.start({ args: ["--public-url", "https://cairn.example.com"] });
  const statusFor = (headers) =>
    new Promise((resolve) =>
      get(`${local}/healthz`, { headers }, (reply) => resolve(reply.resume().statusCode)),
    );
  expect(await statusFor({ host: "cairn.example.com", origin: "https://cairn.example.com" })).toBe(200);
  expect(await statusFor({ host: "other.example.com" })).toBe(403);

  const admin = published.user(published.adminToken, local);
  await admin.sdk.createProject("deal");
  const batch = { operation: "upload", objects: [{ oid: "a".repeat(64), size: 1 }] };
  const { objects } = await (await admin.http("POST", "/git/deal.git/info/lfs/objects/batch", batch)).json();
  expect(objects[0].actions.upload.href).toMatch(/^https:\/\/cairn\.example\.com\/objects\//);
  await published.remove();
});

test("signing keys rotate: the last one still verifies, and older ones are gone", async () => {
  const database = await openDatabase(":memory:");
  let now = 10_000;
  const [signer, verifier] = [0, 1].map(() => new Keyring(database, 1000, () => now));
  const signed = await signCredential(
    { grant: { projectId: "p" }, expiresAtMs: Date.now() + 60_000 },
    "replica",
    signer,
  );
  const first = await signer.current();

  now += 1000;
  expect((await signer.current()).secret).not.toEqual(first.secret);
  expect((await verifyCredential(signed, "replica", verifier)).grant.projectId).toBe("p");
  now += 1000;
  await signer.current();
  await expect(verifyCredential(signed, "replica", verifier)).rejects.toMatchObject({ code: "unauthorized" });
  expect(await database.selectFrom("signing_keys").select("id").execute()).toEqual([{ id: 11 }, { id: 12 }]);
});

test("a node that dies in the middle of its health reply counts as silent", async () => {
  const dying = createServer((_, reply) =>
    reply.writeHead(200, { "content-length": 99 }).write("{", () => reply.destroy()),
  );
  await once(dying.listen(0, "127.0.0.1"), "listening");
  const directory = new Directory(await openDatabase(":memory:"));
  expect(await directory.isUp(`http://127.0.0.1:${dying.address().port}`)).toBe(false);
  dying.close();
});

test("when a replica leaves, only its own projects move", () => {
  const replicas = ["http://a", "http://b", "http://c"];
  const homes = Array.from({ length: 300 }, (_, key) => [
    byRendezvous(replicas, `${key}`)[0],
    byRendezvous(replicas.slice(1), `${key}`)[0],
  ]);
  expect(homes.filter(([before, after]) => before !== after && before !== "http://a")).toEqual([]);
  for (const replica of replicas)
    expect(homes.filter(([home]) => home === replica).length).toBeGreaterThan(70);
});

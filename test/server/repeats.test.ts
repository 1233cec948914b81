import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { TestServer, textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { commit } from "./support.ts";

const server = sharedServer();

async function send(user, method, path, body, key = "1") {
  const reply = await user.http(method, path, body, { "idempotency-key": key, "x-cairn-csrf": "1" });
  return { status: reply.status, cookie: reply.headers.get("set-cookie"), body: await reply.json() };
}

const secretOf = ({ url }) => new URL(url).hash.slice(1);

test.each([
  ["a fork", "POST", (project) => [project.route("/forks"), { name: `${project.name}-fork` }]],
  ["an invitation", "POST", (project) => [project.route("/invitations"), { role: "read" }]],
  ["a member", "PUT", (project) => [project.route(`/members/of-${project.name}`), { role: "read" }]],
  ["a credential", "POST", (project) => [project.route("/credentials")]],
  ["a sign-in link", "POST", () => ["/api/v1/me/link"]],
  ["an epoch", "POST", (project) => [project.route("/compact")]],
  ["a purge", "POST", (project) => [project.route("/purge"), { path: "a.md" }]],
  ["a project", "POST", ({ name }) => ["/api/v1/projects", { name: `${name}-new` }]],
  ["a token", "POST", ({ name }) => ["/api/v1/tokens", { name: "agent", projects: [name] }]],
])("%s is made once, whether its repeats come at once or later", async (_, method, requestFor) => {
  const project = await server.project({ "a.md": "a", "b.md": "b" });
  const [path, body] = requestFor(project);
  const ask = () => send(server.admin, method, path, body);
  const [first, ...repeats] = await Promise.all([ask(), ask(), ask()]);
  expect(first.status).toBeLessThan(300);
  await commit(project, [{ path: "log.md", append: "Later\n" }]);
  const logged = await server.admin.sdk.audit();
  expect([...repeats, await ask()]).toEqual([first, first, first]);
  expect(await server.admin.sdk.audit()).toEqual(logged);
});

test("a fork's repeat names the seq that it began at, and another request finds the name taken", async () => {
  const project = await server.project({ "a.md": "a" });
  const fork = (key) => send(server.admin, "POST", project.route("/forks"), { name: "grown" }, key);
  await fork("first");
  await commit(server.admin.sdk.project("grown"), [{ path: "b.md", text: "b" }]);
  expect(await fork("first")).toMatchObject({ status: 201, body: { name: "grown", seq: 1 } });
  expect((await fork("second")).body.code).toBe("exists");
});

test("a newcomer whose reply was lost gets the same session, and the link still works once", async () => {
  const secret = secretOf(await (await server.project()).invite("read"));
  const body = { secret, newcomer: { name: "nadia", password: "correct horse battery" } };
  const use = (key) =>
    send(Object.assign(server.user("none"), { token: undefined }), "POST", "/api/v1/links/use", body, key);
  const first = await use("first");
  expect(first.cookie).toContain("cairn_session=");
  expect(await use("first")).toEqual(first);
  expect((await use("second")).status).toBe(404);
});

test("an answer outlasts a restart, goes to its own caller alone, and is not stored readably", async () => {
  const project = await server.project();
  const owner = server.user((await project.addMember("olive", "owner")).token);
  const invite = (user) => send(user, "POST", project.route("/invitations"), { role: "read" });
  const first = await invite(owner);
  await server.stop();
  const folder = join(server.data, "database");
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name)).includes(secretOf(first.body))).toBe(false);
  await server.start();
  expect(await invite(owner)).toEqual(first);
  expect((await invite(server.admin)).body.url).not.toBe(first.body.url);
  await project.removeMember("olive");
  expect((await invite(owner)).status).toBeGreaterThanOrEqual(400);
});

test("a refusal is judged afresh", async () => {
  const project = await server.project({ "a.md": "a" });
  const purge = () => send(server.admin, "POST", project.route("/purge"), { path: "late.md" });
  expect((await purge()).status).toBe(404);
  await commit(project, [{ path: "late.md", text: "late" }]);
  expect((await purge()).status).toBe(200);
});

/** The work is done, and the server dies before it can store the answer. */
async function sendToDyingServer(path, body) {
  const env = crashAt("answer:unsaved");
  const victim = await new TestServer(server.sandbox, server.data).start({ env });
  await expect(send(victim.admin, "POST", path, body)).rejects.toThrow();
  expect((await victim.running).signal).toBe("SIGKILL");
}

test("after a crash, a repeat does not purge what was written since, but a compaction may run again", async () => {
  const project = await server.project({ "a.md": "secret" });
  const purge = [project.route("/purge"), { path: "a.md" }];
  await sendToDyingServer(project.route("/compact"));
  await sendToDyingServer(...purge);
  await commit(project, [{ path: "a.md", text: "new work" }]);
  for (const _ of ["waits for the lease", "comes later"]) {
    expect(await send(server.admin, "POST", ...purge)).toMatchObject({
      status: 409,
      body: { code: "failed", detail: expect.stringContaining("may or may not") },
    });
  }
  expect(await textOf(project, "a.md")).toBe("new work");
  expect((await send(server.admin, "POST", project.route("/compact"))).status).toBe(200);
  expect((await send(server.admin, "POST", ...purge, "another key")).status).toBe(200);
});

import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import type { ProjectClient } from "../../src/client/sdk/project-client.ts";
import { ROUTES } from "../../src/server/routes/index.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();
const users = {};
let project: ProjectClient;

/** Routes that anyone may call: pages, signed links and signing in. Adding one is a decision, so it is made here too. */
const PUBLIC = /^\/api\/v1\/(openapi\.json|session(\/provider)?|links\/(purpose|use))$|^(?!\/(api|git|mcp))/;

beforeAll(async () => {
  project = await server.project({ "notes/a.md": "Confidential\n" });
  const expiring = await server.admin.sdk.createToken({
    name: "late",
    projects: [project.name],
    ttlSeconds: 1,
  });
  users.expired = server.user(expiring.token);
  users.revoked = await server.agent(project, "gone");
  await users.revoked.sdk.project(project.name).state();
  await server.admin.sdk.revokeToken(users.revoked.tokenId);
  users.unknown = server.user(`cairn_${"0".repeat(64)}`);
  users.missing = Object.assign(server.user("none"), { token: undefined });
  users["read-only"] = await server.agent(project, "reader", { role: "read" });
  users["path-limited"] = await server.agent(project, "scribe", { paths: ["notes/**"] });
  const other = await server.project();
  users["other-project"] = await server.agent(other, "stranger");
  users["other-owner"] = server.user((await other.addMember("neighbour", "owner")).token);
  await sleep(Date.parse(expiring.expiresAt) - Date.now() + 10);
});

/** The body is left out, since access is settled before it is read. */
async function call(user, { method, path }, name = project.name) {
  const values = { project: name, repository: `${name}.git`, path: "notes/a.md" };
  const address = path.replace(/\{(\w+)\}/g, (_, key) => values[key] ?? "1");
  const reply = await user.http(
    method,
    path.endsWith("/info/refs") ? `${address}?service=git-upload-pack` : address,
  );
  if (!reply.ok) return { status: reply.status, text: await reply.text(), headers: reply.headers };
  await reply.body?.cancel();
  return { status: reply.status };
}

describe.each(ROUTES.map((route) => [`${route.method} ${route.path}`, route]))("%s", (_name, route) => {
  if (route.needs === "nothing") {
    test("is meant to be public", async () => {
      expect(route.path).toMatch(PUBLIC);
      expect((await call(users.missing, route)).status).toBeLessThan(500);
    });
    return;
  }

  test("turns away a missing, unknown, expired or revoked token", async () => {
    for (const kind of ["missing", "unknown", "expired", "revoked"]) {
      const { status, headers, text } = await call(users[kind], route);
      expect(status, kind).toBe(401);
      expect(headers.get("www-authenticate")).toMatch(route.path.startsWith("/git/") ? /^Basic/ : /^Bearer/);
      expect(text).not.toContain(users[kind].token ?? "cairn_");
    }
  });
  if (route.needs === "token") return;

  test("looks the same for another's project as for none", async () => {
    for (const kind of ["other-project", "other-owner"]) {
      const [there, absent] = [await call(users[kind], route), await call(users[kind], route, "absent")];
      expect(there.status, kind).toBe(404);
      expect(there.text.replaceAll(project.name, "absent")).toBe(absent.text);
    }
  });

  test(`needs the role ${route.needs}`, async () => {
    const mayCall = { "read-only": route.needs === "read", "path-limited": route.needs !== "owner" };
    for (const [kind, isAllowed] of Object.entries(mayCall)) {
      const { status, text = "" } = await call(users[kind], route);
      if (isAllowed) expect(`${status} ${text}`, kind).not.toMatch(/^(401|500)|needs the role/);
      else expect(status, kind).toBe(403);
    }
  });
});

test("none of these calls changed the project", async () => {
  expect(await project.state()).toMatchObject({ seq: 1 });
});

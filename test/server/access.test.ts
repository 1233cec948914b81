import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { TestServer, textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { batch, commit, pointerTo } from "./support.ts";

const server = sharedServer({ args: ["--log-level", "debug"] });
const write = (user, project, path) => commit(user.sdk.project(project.name), [{ path, append: "x\n" }]);
const codeOf = async (call) => (await refusal(call)).code;

test("a token mints only narrower ones, which end with it", async () => {
  const [project, other] = [await server.project(), await server.project()];
  const parent = await server.agent(project, "lead", { paths: ["notes/**"], ttlSeconds: 600 });
  const mint = (limits, by = parent) =>
    by.sdk.createToken({ name: "sub", projects: [project.name], ...limits });
  expect(await codeOf(mint({ projects: [other.name] }))).toBe("forbidden");
  expect(await codeOf(mint({ role: "owner" }))).toBe("invalid");
  for (const wider of ["**", "notes*", "notes-2/a", "/"])
    expect(await codeOf(mint({ paths: [wider] }))).toBe("forbidden");

  const child = await mint({ ttlSeconds: 99_999 });
  expect(child).toMatchObject({ paths: ["notes/**"], expiresAt: (await parent.sdk.me()).expiresAt });
  const reader = server.user((await mint({ role: "read" }, server.user(child.token))).token);
  expect(await codeOf(mint({ role: "write" }, reader))).toBe("forbidden");
  expect((await mint({}, reader)).role).toBe("read");
  expect(await codeOf(reader.sdk.revokeToken(parent.tokenId))).toBe("not-found");
  expect(await codeOf(parent.sdk.createProject("mine"))).toBe("forbidden");

  await write(server.user(child.token), project, "notes/a.md");
  expect((await project.changes()).changes[0].actor).toMatchObject({
    name: "sub",
    via: "lead",
    kind: "agent",
  });
  await server.admin.sdk.revokeToken(parent.tokenId);
  expect(await codeOf(write(server.user(child.token), project, "notes/a.md"))).toBe("unauthorized");
  expect(await codeOf(reader.sdk.me())).toBe("unauthorized");
});

test.each(["notes/}{a,**", "notes/a\\\\|**", "notes/a|**", `notes/${"\\".repeat(5)}`, "notes/{a,../b.md}"])(
  "the glob %s reaches no further than its folder",
  async (glob) => {
    const project = await server.project();
    const parent = await server.agent(project, "lead", { paths: ["notes"] });
    const { token } = await parent.sdk.createToken({ name: "sub", projects: [project.name], paths: [glob] });
    expect(await codeOf(write(server.user(token), project, "b.md"))).toBe("forbidden");
  },
);

test.each(["notes", "notes/", "/notes", "./notes/", "notes/**", "/notes/*.md", "/"])(
  "%s lets a token write notes/a.md",
  async (scope) => {
    const project = await server.project();
    const parent = await server.agent(project, "lead", { paths: [scope] });
    expect((await write(parent, project, "notes/a.md")).seq).toBe(1);
    if (scope.endsWith(".md")) return;
    await parent.sdk.createToken({ name: "sub", projects: [project.name], paths: ["notes/a.md"] });
  },
);

test("a read-only token can neither push nor upload", async () => {
  const project = await server.project();
  const reader = await server.agent(project, "reader", { role: "read" });
  const asked = await Promise.all([
    reader.http("GET", `${project.gitPath}/info/refs?service=git-receive-pack`),
    reader.http("POST", `${project.gitPath}/info/lfs/objects/batch`, { operation: "upload", objects: [] }),
  ]);
  expect(asked.map(({ status }) => status)).toEqual([403, 403]);
});

test("a member's agents rise and fall with the member", async () => {
  const project = await server.project();
  const ada = server.user((await project.addMember("ada", "write")).token);
  const agent = server.user((await ada.sdk.createToken({ name: "bot", projects: [project.name] })).token);
  await write(agent, project, "a.md");
  expect((await project.changes()).changes[0].actor).toEqual({ name: "bot", kind: "agent", for: "ada" });
  expect((await ada.sdk.tokens()).tokens.map(({ name }) => name).sort()).toEqual(["ada", "bot"]);

  expect(await project.addMember("ADA", "read")).toEqual({ name: "ada", role: "read" });
  expect(await codeOf(write(agent, project, "a.md"))).toBe("forbidden");
  await project.removeMember("ada");
  expect(await codeOf(agent.sdk.project(project.name).state())).toBe("unauthorized");
  expect((await ada.sdk.projects()).projects).toEqual([]);

  const [{ name: owner }] = await project.members();
  expect(await codeOf(project.removeMember(owner))).toBe("invalid");
  expect(await codeOf(project.addMember(owner, "write"))).toBe("invalid");
});

test("a token that an owner saw opens only that owner's project, and its person can still join others", async () => {
  const [first, second] = [await server.project(), await server.project()];
  const owner = server.user((await first.addMember("olga", "owner")).token);
  const seen = server.user((await owner.sdk.project(first.name).addMember("ben", "write")).token);
  const { token } = await second.addMember("ben", "write");
  expect(await codeOf(write(seen, second, "a.md"))).toBe("forbidden");
  expect((await write(server.user(token), second, "a.md")).seq).toBe(1);
  const admin = (await server.admin.sdk.me()).actor.name;
  expect((await owner.sdk.project(first.name).addMember(admin, "owner")).token).toBeUndefined();
});

test("a project made under a deleted one's name inherits no access", async () => {
  const project = await server.project({ "a.md": "old" });
  const agent = await server.agent(project, "bot");
  const { credential } = await project.credential();
  await project.delete();
  await server.admin.sdk.createProject(project.name);
  for (const user of [agent, server.user(credential)])
    expect(await codeOf(write(user, project, "a.md"))).toBe("forbidden");
});

test("a credential serves one project, and ends with its token", async () => {
  const [project, other] = [await server.project(), await server.project()];
  const agent = await server.agent(project, "bot", {
    projects: [project.name, other.name],
    paths: ["notes"],
  });
  const { credential } = await agent.sdk.project(project.name).credential();
  const holder = server.user(credential);
  await write(holder, project, "notes/a.md");
  expect(await codeOf(write(holder, project, "b.md"))).toBe("forbidden");
  expect(await codeOf(write(holder, other, "notes/a.md"))).toBe("forbidden");
  expect(await codeOf(holder.sdk.project(project.name).credential())).toBe("unauthorized");
  const [header, claims, signature] = credential.split(".");
  const altered = Buffer.from(Buffer.from(claims, "base64url").toString().replace("write", "owner")).toString(
    "base64url",
  );
  expect(await codeOf(write(server.user(`${header}.${altered}.${signature}`), project, "notes/a.md"))).toBe(
    "unauthorized",
  );
  await server.admin.sdk.revokeToken(agent.tokenId);
  expect(await codeOf(write(holder, project, "notes/a.md"))).toBe("unauthorized");
});

test("credentials and links expire, and a token goes on working", async () => {
  const brief = await TestServer.start({ args: ["--credential-seconds", "1"] });
  onTestFinished(() => brief.remove());
  const project = await brief.project({ "a.png": "picture" });
  const { credential } = await project.credential();
  const [{ actions }] = await batch(brief.admin, project, "download", [pointerTo("picture")]);
  await sleep(2050);
  expect(await codeOf(brief.user(credential).sdk.project(project.name).state())).toBe("unauthorized");
  expect((await fetch(actions.download.href)).status).toBe(403);
  expect(await textOf(project, "a.png")).toBe("picture");
});

test("revoking a token ends its live feed", async () => {
  const project = await server.project();
  const agent = await server.agent(project, "bot");
  const feed = await agent.http("GET", project.route("/changes"), undefined, { accept: "text/event-stream" });
  await server.admin.sdk.revokeToken(agent.tokenId);
  await project.commit({ message: "Confidential", files: [{ path: "a.md", text: "a" }] });
  let heard = "";
  try {
    for await (const chunk of feed.body) heard += Buffer.from(chunk);
  } catch {
    // The server may cut the line.
  }
  expect(heard).not.toContain("Confidential");
});

test("other sites' host names and pages are refused, on loopback too", async () => {
  const statusWith = (headers) =>
    new Promise((done) =>
      request(`${server.url}/healthz`, { headers }, (reply) => done(reply.resume().statusCode)).end(),
    );
  for (const headers of [
    { host: "example.com" },
    { host: "localhost.example.com" },
    { origin: "http://example.com" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ])
    expect(await statusWith(headers), JSON.stringify(headers)).toBe(403);
  for (const headers of [{}, { host: `localhost:${server.port}` }, { origin: server.url }])
    expect(await statusWith(headers)).toBe(200);
});

test("a stored page cannot run in a browser", async () => {
  const project = await server.project({ "a.html": "<script>alert(1)</script>" });
  const { headers } = await server.admin.http("GET", project.route("/files/a.html"));
  expect(headers.get("content-security-policy")).toMatch(/^sandbox;/);
  expect(headers.get("x-content-type-options")).toBe("nosniff");
});

test("a token put in the wrong place reaches no error, log or stored file", async () => {
  const project = await server.project();
  const agent = await server.agent(project, "bot");
  const { token } = agent;
  const changes = project.route("/changes");
  const replies = await Promise.all([
    agent.http("GET", `/api/v1/projects/${token}`),
    agent.http("GET", `/git/${token}.git/info/refs?service=git-upload-pack`),
    agent.http("GET", project.route(`/files/${token}`)),
    agent.http("POST", changes, `{${token}`),
    agent.http("POST", changes, { [token]: 1 }),
    agent.http("POST", changes, { message: token, files: [{ path: "a.md", text: "a" }] }),
    agent.http("POST", changes, { message: "Add", files: [{ path: token, text: "a" }] }),
    agent.http("POST", changes, { message: "Add", files: [{ path: "a.md", text: token }] }),
    agent.http("POST", changes, { message: "Add", files: [{ path: "a.bin", text: `\0${token}` }] }),
    agent.http("POST", changes, { message: "Add", files: [{ path: "a", symlink: token }] }),
  ]);
  for (const reply of replies)
    expect(`${reply.ok} ${await reply.text()}`).toMatch(new RegExp(`^false (?!.*${token})`));
  await agent.sdk
    .project(project.name)
    .commit({ message: "Add", files: [{ path: "a.md", text: "a" }] }, { id: token });

  expect(server.log).not.toMatch(/cairn_[0-9a-f]{64}/);
  const files = readdirSync(server.data, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const holders = (secret) =>
    files
      .filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(secret))
      .map(({ name }) => name);
  expect(holders(token)).toEqual([]);
  expect(holders(server.adminToken)).toEqual(["admin-token"]);
});

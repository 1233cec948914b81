import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { Postgres } from "../support/services.ts";
import { startReceiver } from "../webhooks/receiver.ts";

/** A server with a backup, after which a token, a member, a role and a webhook were taken away. */
async function revokedSinceBackup(storage = []) {
  const server = await TestServer.start({ args: [...storage, "--webhook-allow", "127.0.0.1"] });
  onTestFinished(() => server.remove());
  const project = await server.project({ "a.md": "A", "key.txt": "swordfish" });
  const member = async (name) => server.user((await project.addMember(name, "write")).token);
  const [kept, revoked] = [await server.agent(project, "kept"), await server.agent(project, "revoked")];
  const users = { kept, revoked, removed: await member("removed"), demoted: await member("demoted") };
  const hook = await project.webhooks.add({ url: (await startReceiver()).url });
  const backUp = async () => {
    const dir = join(server.sandbox.folder(), "backup");
    await server.admin.ok(["backup", dir, "--data", server.data, ...storage]);
    return dir;
  };
  const backup = await backUp();
  await server.admin.sdk.revokeToken(revoked.tokenId);
  await project.removeMember("removed");
  await project.addMember("demoted", "read");
  await project.webhooks.remove(hook.id);

  const copy = new TestServer(server.sandbox, join(server.sandbox.folder(), "restored"));
  const restore = (...flags) =>
    server.admin.json(["backup", "restore", backup, "--data", copy.data, ...flags]);
  /** Starts the restored server, and says what each user can do there. */
  const access = async () => {
    await copy.start();
    onTestFinished(() => copy.stop());
    const found = { webhooks: (await copy.admin.sdk.project(project.name).webhooks.list()).length };
    for (const [name, { token }] of Object.entries(users)) {
      const theirs = copy.user(token).sdk.project(project.name);
      const can = (action) => action.then(Boolean, () => false);
      const canWrite = await can(theirs.write(`${name}.md`, "Mine"));
      found[name] = canWrite ? "write" : (await can(theirs.read("a.md"))) ? "read" : "none";
    }
    return found;
  };
  const moveAway = async () => {
    await server.stop();
    renameSync(server.data, `${server.data}.old`);
    return `${server.data}.old`;
  };
  return { project, backUp, restore, access, moveAway };
}

const AS_NOW = { kept: "write", revoked: "none", removed: "none", demoted: "read", webhooks: 0 };

test("what was revoked since a backup stays revoked", async () => {
  const { restore, access } = await revokedSinceBackup();
  expect(await restore()).toMatchObject({ exit: 0 });
  expect(await access()).toEqual(AS_NOW);
});

test.each(["data folder", "later backup"])("a %s elsewhere must be named, and then counts", async (kind) => {
  const { backUp, restore, access, moveAway } = await revokedSinceBackup();
  const [later, moved] = [await backUp(), await moveAway()];
  expect(await restore()).toMatchObject({ code: "invalid", hint: expect.stringContaining("--newer") });
  expect(await restore("--newer", kind === "data folder" ? moved : later)).toMatchObject({ exit: 0 });
  expect(await access()).toEqual(AS_NOW);
});

test.each([
  ["--end-tokens", "none"],
  ["--keep-access", "write"],
])("when the server is lost, %s leaves every old token with %s", async (flag, all) => {
  const { restore, access, moveAway } = await revokedSinceBackup();
  await moveAway();
  const stranger = await TestServer.start();
  onTestFinished(() => stranger.remove());
  expect(await restore("--newer", stranger.data)).toMatchObject({ code: "invalid" });
  expect(await restore(flag)).toMatchObject({ exit: 0 });
  expect(await access()).toEqual({ kept: all, revoked: all, removed: all, demoted: all, webhooks: 1 });
});

test("purged files come back only when that is asked for", async () => {
  const { project, restore, access } = await revokedSinceBackup();
  await project.purge("key.txt");
  expect(JSON.stringify(await restore())).toContain(`Files purged from ${project.name}`);
  expect(await restore("--with-purged")).toMatchObject({ exit: 0, revocations: { purged: [project.name] } });
  expect(await access()).toEqual(AS_NOW);
});

test.skipIf(lacks("postgres"))("a PostgreSQL database counts once it is named", async () => {
  const postgres = await new Postgres().start();
  onTestFinished(() => postgres.remove());
  const db = await postgres.newDatabase();
  const { restore, access } = await revokedSinceBackup(["--db", db]);
  expect(await restore()).toMatchObject({ code: "invalid" });
  expect(await restore("--newer", db)).toMatchObject({ exit: 0 });
  expect(await access()).toEqual(AS_NOW);
});

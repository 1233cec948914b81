import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { Desk, startProxy, useServer } from "./support.ts";

const { server, team } = useServer({ args: ["--credential-seconds", "2"] });
const SUBMIT = /^POST \S+\/update/;

/** A checkout whose requests pass a proxy, and another writer's. */
async function behindProxy(files, retrySeconds) {
  const [project, other] = await team(files, 1);
  const proxy = await startProxy(server);
  onTestFinished(proxy.close);
  const user = server.user(server.adminToken, proxy.url);
  user.sdk = connect({ url: proxy.url, token: user.token, retrySeconds });
  return { project, proxy, other, desk: await Desk.open(user, project) };
}

test.for([0, 400])(
  "a reply that is cut after %i bytes is asked for again, and the change lands once",
  async (bytes) => {
    const { project, proxy, desk } = await behindProxy({ "log.md": "start\n" }, 30);
    let cuts = 0;
    proxy.rule = (request) => (SUBMIT.test(request) && cuts++ < 2 ? bytes : undefined);
    expect(await desk.save({ "log.md": "start\nmine\n" })).toMatchObject({ seq: 2, paths: ["log.md"] });
    expect([cuts, (await project.changes()).changes.length]).toEqual([3, 2]);
  },
);

test.for(["submit", "sync", "status"])(
  "a submit that never got its reply is settled by the next %s",
  async (next) => {
    const { project, proxy, desk, other } = await behindProxy({ "log.md": "start\n", n: "0" }, 0);
    proxy.rule = (request) => (SUBMIT.test(request) ? 0 : undefined);
    expect((await refusal(desk.save({ "log.md": "start\nmine\n", n: "1" }))).code).toBe("unavailable");
    expect((await desk.status()).unsettled).toBe(true);
    await other.sync();
    await other.save({ "log.md": "start\nmine\ntheirs\n", n: "2" });
    desk.append("log.md", "later\n");
    proxy.rule = () => undefined;
    await desk[next]();
    await desk.submit();
    expect(desk.files()).toEqual({ "log.md": "start\nmine\ntheirs\nlater\n", n: "2" });
    expect((await project.state()).seq).toBe(4);
  },
);

test("a lost reply and then `git pull` double nothing", async () => {
  const { project, proxy, desk, other } = await behindProxy({ "log.md": "start\n" }, 0);
  proxy.rule = (request) => (SUBMIT.test(request) ? 0 : undefined);
  await refusal(desk.save({ "log.md": "start\nmine\n" }));
  proxy.rule = () => undefined;
  await other.sync();
  await other.save({ "log.md": "start\nmine\ntheirs\n" });
  await desk.sh("git stash; git pull; echo later >> log.md");
  await desk.submit();
  expect(await textOf(project, "log.md")).toBe("start\nmine\ntheirs\nlater\n");
});

test("links that expire on the way are renewed", async () => {
  const { proxy, desk } = await behindProxy({}, 30);
  const bytes = randomBytes(3_000_000);
  const tries = { PUT: 0, GET: 0 };
  proxy.rule = (request) => {
    const [, method] = /^(PUT|GET) \S+[0-9a-f]{64}/.exec(request) ?? [];
    return method && tries[method]++ === 0 ? sleep(3100) : undefined;
  };
  await desk.save({ "big.bin": bytes });
  await desk.checkout.evict(["big.bin"]);
  await desk.download("big.bin");
  expect([desk.bytes("big.bin").equals(bytes), tries.PUT > 1, tries.GET > 1]).toEqual([true, true, true]);
});

test("a download that breaks leaves the pointer, and the next one carries on from there", async () => {
  const bytes = randomBytes(8_000_000);
  const { proxy, desk } = await behindProxy({ "big.bin": bytes }, 0);
  proxy.rule = (request) => (/^GET \S+[0-9a-f]{64}/.test(request) ? 6_000_000 : undefined);
  expect((await refusal(desk.download("big.bin"))).code).toBe("unavailable");
  expect(await desk.changed()).toEqual([]);
  await desk.download("big.bin");
  expect(desk.bytes("big.bin").equals(bytes)).toBe(true);
  expect(proxy.requests).toMatch(/range: bytes=[1-9]/i);
});

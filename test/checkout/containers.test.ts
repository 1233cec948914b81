import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, utimesSync, watch } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../support/server.ts";
import { startProxy, useServer } from "./support.ts";

const { server, team } = useServer();
const CONTAINER = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"];
const canContain = spawnSync("unshare", [...CONTAINER, "true"]).status === 0;
const TURNS = ".git/cairn/turns";

function contained(desk, args, env = {}) {
  const options = { cwd: desk.dir, env: { ...desk.user.env, ...env } };
  return server.sandbox.run("unshare", [...CONTAINER, process.execPath, server.cli, ...args], options);
}

/** Starts a submit in a container, and holds its request back. */
async function heldSubmit(desk) {
  const proxy = await startProxy(server);
  onTestFinished(proxy.close);
  let release = () => {};
  const isReleased = new Promise((resolve) => {
    release = () => resolve(undefined);
  });
  proxy.rule = () => isReleased;
  const running = contained(desk, ["submit", "-m", "Edit"], { CAIRN_URL: proxy.url });
  await vi.waitUntil(() => proxy.requests.includes("POST"), { timeout: 60_000 });
  return { running, release };
}

/** Resolves with whether the command kept waiting: it tries again and again, which changes the folder each time. */
async function waits(desk, command) {
  const marks = new Set();
  const watcher = watch(desk.path(TURNS), (_, name) => marks.add(name));
  onTestFinished(() => watcher.close());
  const tries = vi.waitUntil(() => marks.size > 20, { timeout: 60_000 }).catch(() => false);
  return Promise.race([tries, command.then(() => false)]);
}

describe.runIf(canContain)("commands in two containers", () => {
  test("take turns, however long ago the holder renewed its mark", async () => {
    const [project, a] = await team({ "log.md": "start\n" }, 1);
    a.append("log.md", "mine\n");
    const { running, release } = await heldSubmit(a);
    for (const mark of readdirSync(a.path(TURNS))) utimesSync(a.path(`${TURNS}/${mark}`), 0, 0);
    const second = contained(a, ["submit", "-m", "Again"]);
    expect([await waits(a, second), (await project.state()).seq]).toEqual([true, 1]);
    release();
    expect((await Promise.all([running, second])).map(({ code }) => code)).toEqual([0, 0]);
    expect([await textOf(project, "log.md"), readdirSync(a.path(TURNS))]).toEqual(["start\nmine\n", []]);
  });

  test("take over from one that was killed, however fresh its mark is", async () => {
    const [project, a] = await team({ "log.md": "start\n" }, 1);
    a.append("log.md", "mine\n");
    const { running } = await heldSubmit(a);
    running.child.kill("SIGKILL");
    await running;
    const tomorrow = new Date(Date.now() + 24 * 3600_000);
    for (const mark of readdirSync(a.path(TURNS))) utimesSync(a.path(`${TURNS}/${mark}`), tomorrow, tomorrow);
    expect((await contained(a, ["submit", "-m", "Again"])).code).toBe(0);
    expect([await textOf(project, "log.md"), readdirSync(a.path(TURNS))]).toEqual(["start\nmine\n", []]);
  });
});

test("the turn of another machine, or of the last boot, ends when it is no longer renewed", async () => {
  const [, a] = await team({}, 1);
  const mark = `${TURNS}/1-0-x-elsewhere-elsewhere`;
  a.write({ [mark]: "" });
  const status = a.status();
  expect(await waits(a, status)).toBe(true);
  utimesSync(a.path(mark), 0, 0);
  await status;
  expect(existsSync(a.path(mark))).toBe(false);
});

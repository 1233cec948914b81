import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

const soon = (look) => expect.poll(look, { timeout: 30_000 });

function watch(user, flags, cwd) {
  const ended = user.run(["watch", "--json", ...flags], { cwd });
  const stop = () => ended.child.kill("SIGINT") && ended;
  onTestFinished(async () => void (await stop()));
  let text = "";
  ended.child.stdout.on("data", (chunk) => {
    text += chunk;
  });
  const all = () =>
    text
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ended, stop, events: (kind) => all().filter(({ event }) => event === kind) };
}

async function syncing(project, name) {
  const folder = await server.checkout(project, name);
  return { folder, ...watch(folder.user, ["--sync", "--quiet-ms", "50"], folder.dir) };
}

test("each change is one line, and no file moves", async () => {
  const project = await server.project({ a: "1\n" });
  const folder = await server.checkout(project, "reader");
  const { events, stop } = watch(folder.user, ["--since", "0"], folder.dir);
  await project.commit({ message: "More", files: [{ path: "a", append: "2\n" }] });
  await soon(() => events("change")).toMatchObject([{ seq: 1 }, { seq: 2, paths: ["a"] }]);
  expect([(await stop()).code, folder.read("a")]).toEqual([0, "1\n"]);
});

test("two folders stay alike across a restart, and rest when idle", async () => {
  const project = await server.project({ "old.md": "Old\n" });
  const [one, two] = await Promise.all([syncing(project, "one"), syncing(project, "two")]);
  one.folder.write({ "new/deep/a.md": "A\n", "old.md": null });
  await soon(two.folder.files).toEqual({ "new/deep/a.md": "A\n" });

  await server.stop("SIGKILL");
  two.folder.write({ "new/deep/a.md": "B\n" });
  await server.start();
  await soon(one.folder.files).toEqual({ "new/deep/a.md": "B\n" });

  // Even a look at the files rewrites the index.
  const traces = async () => [
    (await project.state()).seq,
    ...[one, two].map(({ folder }) => statSync(folder.path(".git/cairn/index")).ctimeMs),
  ];
  const { seq } = await project.state();
  await soon(async () => String(await traces()) === String(await sleep(1000).then(traces))).toBe(true);
  expect((await project.state()).seq).toBe(seq);
});

test("a folder that is removed and made again is still watched", async () => {
  const project = await server.project({ "out/deep/a.md": "A\n" });
  const { folder, ended, events } = await syncing(project, "builder");
  folder.write({ "first.md": "1\n" });
  await soon(() => events("submitted")).toHaveLength(1);
  // So it never sees the folder missing.
  ended.child.kill("SIGSTOP");
  rmSync(folder.path("out"), { recursive: true });
  folder.write({ "out/deep/a.md": "B\n" });
  ended.child.kill("SIGCONT");
  await soon(() => events("submitted")).toHaveLength(2);
  // The rounds that follow a submit would find the next file by themselves.
  await sleep(700);
  folder.write({ "out/deep/b.md": "C\n" });
  await soon(() => events("submitted").at(-1).paths).toEqual(["out/deep/b.md"]);
});

test("a conflict or a refused file is reported once, and stops nothing", async () => {
  const project = await server.project({ n: "0\n" });
  const folder = await server.checkout(project, "person");
  folder.write({ n: "mine\n", ".mcp.json": "{}" });
  await project.commit({ message: "Theirs", base: 1, files: [{ path: "n", text: "theirs\n" }] });
  const { events } = watch(folder.user, ["--sync", "--quiet-ms", "50"], folder.dir);
  await soon(() => events("conflict")).toMatchObject([{ conflicts: [{ path: "n" }] }]);

  folder.write({ other: "Fine\n" });
  await soon(() => events("submitted")).toMatchObject([{ paths: ["other"] }]);
  await folder.ok("resolve", "n", "--mine");
  await soon(() => textOf(project, "n")).toBe("mine\n");
  expect([events("conflict").length, events("error")]).toMatchObject([
    1,
    [{ detail: expect.stringContaining(".mcp.json") }],
  ]);
});

test("an edit under review is proposed once, and the folder follows its acceptance", async () => {
  const project = await server.project({ "log.md": "- start\n" });
  await project.amendContract({ review: ["log.md"] });
  const { folder, events } = await syncing(project, "analyst");
  folder.write({ "log.md": "- start\n- mine\n" });
  await soon(() => events("proposed")).toHaveLength(1);
  await project.acceptProposal(events("proposed")[0].proposal);
  await project.commit({ message: "More", files: [{ path: "log.md", append: "- theirs\n" }] });
  await soon(() => folder.read("log.md")).toBe("- start\n- mine\n- theirs\n");
  expect([events("proposed").length, events("submitted"), events("error")]).toEqual([1, [], []]);
});

test("an interruption saves what was still waiting for a quiet moment", async () => {
  const project = await server.project();
  const folder = await server.checkout(project, "person");
  folder.write({ first: "1\n" });
  const { events, stop } = watch(folder.user, ["--sync", "--quiet-ms", "600000"], folder.dir);
  await soon(() => events("submitted")).toHaveLength(1);
  folder.write({ last: "2\n" });
  expect([(await stop()).code, await textOf(project, "last")]).toEqual([0, "2\n"]);
});

test("a revoked token ends the watch", async () => {
  const project = await server.project();
  const { folder, events, ended } = await syncing(project, "person");
  folder.write({ a: "1\n" });
  await soon(() => events("submitted")).toHaveLength(1);
  await server.admin.sdk.revokeToken(folder.user.tokenId);
  folder.write({ a: "2\n" });
  expect((await ended).code).toBe(4);
});

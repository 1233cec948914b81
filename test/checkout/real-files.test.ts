import { expect, onTestFinished, test } from "vitest";
import { Checkout } from "../../src/client/index.ts";
import { crashAt } from "../support/crash.ts";
import { binary, Desk, lines, POINTER, useServer } from "./support.ts";

const { server, desk, team } = useServer();
const LIMIT = 8192;
const SHORT = lines("log", 500);
const LONG = lines("log", 1000);

const pointersIn = (folder) =>
  Object.entries(folder.files())
    .flatMap(([path, text]) => (POINTER.test(text) ? [path] : []))
    .sort();

/** Two checkouts of a project whose text limit lies between SHORT and LONG. */
async function start(files) {
  const project = await server.project(files);
  await project.amendContract({ maxTextBytes: LIMIT });
  return [project, await desk(project, "a"), await desk(project, "b")];
}

test("a log that passes the limit stays real in every checkout, until it is evicted", async () => {
  const [project, a, b] = await start({ "app.log": SHORT });
  await a.save({ "app.log": LONG });
  await b.sync();
  expect([a.read("app.log"), b.read("app.log")]).toEqual([LONG, LONG]);
  expect([await b.changed(), await b.git("status", "--porcelain")]).toEqual([[], ""]);
  expect(pointersIn(await desk(project))).toEqual(["app.log"]);

  await a.checkout.evict(["app.log"]);
  await project.commit({ message: "More", files: [{ path: "app.log", append: "more\n" }] });
  for (const each of [a, b]) await each.sync();
  expect([pointersIn(a), b.read("app.log")]).toEqual([["app.log"], `${LONG}more\n`]);
});

test("it stays real under `watch --sync`", async () => {
  const [project, a] = await start({ "app.log": SHORT, "data/a.pdf": binary(0) });
  await a.download("data");
  const watching = a.user.run(["watch", "--sync", "--quiet-ms", "50"], { cwd: a.dir });
  onTestFinished(() => void watching.child.kill());
  const files = [
    { path: "app.log", append: LONG },
    { path: "data/b.pdf", text: binary(1) },
  ];
  await project.commit({ message: "More", files });
  await expect
    .poll(() => a.files(), { timeout: 30_000 })
    .toMatchObject({ "app.log": SHORT + LONG, "data/b.pdf": binary(1) });
});

test.for([
  ["to another folder, and rewritten", "old/app.log", lines("new", 1000), false],
  ["and appended to", "app-1.txt", LONG, false],
  ["and rewritten in a later change", "app-1.txt", lines("new", 1000), true],
])(
  "a real file that is moved %s stays real, and a stranger does not become so",
  async ([, to, text, apart]) => {
    const [, a, b] = await start({ "app.log": SHORT });
    a.move("app.log", to);
    if (apart) await a.submit();
    await a.save({ [to]: text, "stranger.txt": lines("other", 1000) });
    await b.sync();
    expect([b.read(to), pointersIn(b)]).toEqual([text, ["stranger.txt"]]);
  },
);

test("a downloaded folder's later files are real, but for what is evicted", async () => {
  const [, a, b] = await team({ "d/1.pdf": binary(1), "d/raw/2.pdf": binary(2), "e/3.pdf": binary(3) });
  await b.download("d");
  await b.checkout.evict(["d/raw", "d/1.pdf"]);
  await a.save({
    "d/1.pdf": binary(4),
    "d/new/5.pdf": binary(5),
    "d/raw/6.pdf": binary(6),
    "d7.pdf": binary(7),
  });
  await b.sync();
  expect(pointersIn(b)).toEqual(["d/1.pdf", "d/raw/2.pdf", "d/raw/6.pdf", "d7.pdf", "e/3.pdf"]);
  expect(b.read("d/new/5.pdf")).toBe(binary(5));

  b.move("e/3.pdf", "d/3.pdf");
  await b.submit();
  expect([b.read("d/3.pdf"), await b.changed()]).toEqual([binary(3), []]);

  await b.checkout.evict(["d"]);
  await a.save({ "d/8.pdf": binary(8) });
  await b.sync();
  expect(Object.values(b.files()).filter((text) => text.startsWith("\0"))).toEqual([]);
});

test("a downloaded folder stays so under a new name, unless it joins another", async () => {
  const [, a, b] = await team({ "d/1.pdf": binary(1), "e/2.pdf": binary(2), "old/3.pdf": binary(3) });
  await b.download("d", "e");
  a.move("d", "2026/d");
  a.move("e/2.pdf", "old/2.pdf");
  await a.submit();
  await b.sync();
  await a.save({ "2026/d/4.pdf": binary(4), "2026/5.pdf": binary(5) });
  await b.sync();
  expect(pointersIn(b)).toEqual(["2026/5.pdf", "old/3.pdf"]);
});

test.for(["checkout:begun", "checkout:staged", "checkout:moved", "download:staged"])(
  "`checkout --download` that is killed at %s is finished by a sync, and holds for later files",
  async (point) => {
    const [project, a] = await team({ "1.pdf": binary(1), "d/2.pdf": binary(2) }, 1);
    const b = new Desk(server.admin, server.sandbox.folder());
    const args = ["checkout", project.name, ".", "--download"];
    expect((await b.user.run(args, { cwd: b.dir, env: crashAt(point) })).signal).toBe("SIGKILL");
    await a.save({ "new/3.pdf": binary(3) });
    await b.ok("sync");
    expect(b.files()).toMatchObject({ "1.pdf": binary(1), "d/2.pdf": binary(2), "new/3.pdf": binary(3) });
    expect((await b.ok("status")).changed).toEqual([]);
  },
);

test("`checkout --download` works on an existing checkout, and outlasts a torn state and a torn file", async () => {
  const [project, a, b] = await team({ "1.pdf": binary(1), "2.pdf": binary(2) });
  await Checkout.create(project.name, b.dir, { cairn: b.user.sdk, download: true });
  expect(pointersIn(b)).toEqual([]);
  b.write({ ".git/cairn/state.json": "", "1.pdf": "" });
  await a.save({ "3.pdf": binary(3) });
  await b.sync();
  expect(b.files()).toMatchObject({ "1.pdf": binary(1), "2.pdf": binary(2), "3.pdf": binary(3) });
});

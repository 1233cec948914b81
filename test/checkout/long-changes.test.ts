import { existsSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { crashAt } from "../support/crash.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { Desk, lines, useServer } from "./support.ts";

const { server, team } = useServer();
const MIB = 1024 ** 2;
const OVERFLOW = ".git/cairn/submission-files";

/** More text than client or server holds in memory. The log comes last, among what waits on disk. */
const LONG = Object.fromEntries(
  Array.from({ length: 20 }, (_, index) =>
    [`a/${index}.txt`, `"é${index}\\\n`.padEnd(MIB, "\n😀.")].map((text) => text.toWellFormed()),
  ),
);
const isWhole = (files) => Object.entries(LONG).every(([path, text]) => files[path] === text);

test("`create --from` makes one change of much text, and the SDK one too", async () => {
  await server.admin.ok(["create", "long", "--from", server.sandbox.folder(LONG)]);
  const copy = await server.project();
  await copy.commit({ message: "Add", files: Object.entries(LONG).map(([path, text]) => ({ path, text })) });
  for (const project of [server.admin.sdk.project("long"), copy]) {
    const reader = await Desk.open(server.admin, project);
    expect([(await reader.status()).seq, isWhole(reader.files())]).toEqual([1, true]);
  }
});

test.for([
  ["submit:written-down", false],
  ["submit:answered", false],
  ["submit:answered", true],
])("a long submit that is killed at %s lands once (its record torn: %s)", async ([point, isTorn]) => {
  const [project, a, b] = await team({ "z.log": lines("start") });
  await b.save({ "z.log": `${lines("start")}theirs\n` });
  a.write({ ...LONG, "z.log": `${lines("start")}mine\n` });
  const killed = await a.user.run(["submit", "-m", "Add"], { cwd: a.dir, env: crashAt(point) });
  expect(killed.signal).toBe("SIGKILL");
  if (isTorn) truncateSync(a.path(OVERFLOW), MIB);
  a.append("z.log", "later\n");
  const { exit } = await a.json("submit", "-m", "More");
  const merged = `${lines("start")}theirs\nmine\n`;
  expect([exit, await textOf(project, "z.log")]).toEqual(isTorn ? [3, merged] : [0, `${merged}later\n`]);
  await b.sync();
  expect([isWhole(a.files()), isWhole(b.files()), existsSync(a.path(OVERFLOW))]).toEqual([true, true, false]);
});

test("one bad file among much text refuses all of it", async () => {
  const project = await server.project();
  const files = [
    ...Object.entries(LONG).map(([path, text]) => ({ path, text })),
    { path: ".env", text: "A=1" },
  ];
  expect((await refusal(project.commit({ message: "Add", files }))).code).toBe("contract");
  expect((await project.state()).seq).toBe(0);
});

test.for([
  [300, 4 * MIB, "1 GiB"],
  [1, 300 * MIB, "256 MiB"],
])("the SDK refuses %i texts of %i bytes, and names the limit", async ([count, bytes, limit]) => {
  const text = "x".repeat(bytes);
  const files = Array.from({ length: count }, (_, index) => ({ path: `${index}`, text }));
  const { code, message } = await refusal((await server.project()).commit({ message: "Add", files }));
  expect([code, message]).toEqual(["contract", expect.stringContaining(limit)]);
});

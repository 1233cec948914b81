import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { test as anyTest, expect } from "vitest";
import { keepsFolderTimes } from "../../src/client/folder/folder-cache.ts";
import { useServer } from "./support.ts";

const { team } = useServer();
const test = anyTest.runIf(keepsFolderTimes(tmpdir()));
const REMEMBERED = ".git/cairn/quiet-folders.json";

/** Waits until the folders are older than the file system's clock, and so remembered. */
async function settle(desk, folder) {
  const isQuiet = () => existsSync(desk.path(REMEMBERED)) && desk.read(REMEMBERED).includes(`["${folder}",`);
  while (!isQuiet()) await sleep(5).then(() => desk.status());
}

test("a file that others delete, and that its writer keeps, is news in a folder that never changed", async () => {
  const [, a, b] = await team({ "notes/a.md": "a\n", "notes/b.md": "b\n" });
  await settle(a, "notes");
  a.append("notes/a.md", "mine\n");
  rmSync(b.path("notes/a.md"));
  await b.submit();
  await expect(a.sync()).rejects.toMatchObject({ code: "conflict" });
  await a.resolve("mine", "notes/a.md");
  expect((await a.submit()).paths).toEqual(["notes/a.md"]);
});

test("a damaged note of quiet folders is passed over", async () => {
  const [, a] = await team({ "notes/a.md": "a\n" }, 1);
  await settle(a, "notes");
  a.write({ [REMEMBERED]: '[["notes', "notes/b.md": "b\n" });
  expect(await a.changed()).toEqual(["notes/b.md"]);
});

test("whatever happens to a checkout, status says what it would with nothing remembered", async () => {
  const [, a, b] = await team({ "a/a/a": "0", "a/b": "0", "b/a": "0", "a.b/a": "0", ".gitignore": "c\n" });
  const path = fc
    .array(fc.constantFrom("a", "b", "a.b", "c"), { minLength: 1, maxLength: 3 })
    .map((names) => names.join("/"));
  const deeds = {
    write: (path, turn) => a.write({ [path]: `${turn}` }),
    remove: (path) => rmSync(a.path(path), { recursive: true }),
    folder: (path) => mkdirSync(a.path(path), { recursive: true }),
    move: (path, turn) => a.move(path, `b/${turn}`),
    submit: () => a.submit(),
    name: (path) => a.submit({ paths: [path] }),
    sync: () => a.sync(),
    keep: () => a.resolve("mine", ""),
    theyWrite: (path, turn) => b.sync().then(() => b.save({ [path]: `${turn}` })),
    theyRemove: (path) => b.sync().then(() => rmSync(b.path(path), { recursive: true }) ?? b.submit()),
  };
  const steps = fc.sample(fc.tuple(fc.constantFrom(...Object.keys(deeds)), path), { seed: 1, numRuns: 150 });
  await settle(a, "a/a");
  for (const [turn, [deed, path]] of steps.entries()) {
    // Many make no sense where they fall, such as writing below a file.
    await (async () => deeds[deed](path, turn))().catch(() => {});
    const status = await a.status();
    if (!existsSync(a.path(REMEMBERED))) continue;
    const remembered = readFileSync(a.path(REMEMBERED));
    rmSync(a.path(REMEMBERED));
    expect(await a.status(), `${turn}: ${deed} ${path}`).toEqual(status);
    writeFileSync(a.path(REMEMBERED), remembered);
  }
});

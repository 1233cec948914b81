import { existsSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { repack } from "./repack.ts";
import { listPacks, Repository } from "./repository.ts";
import { runGit } from "./run.ts";
import { Scratch } from "./scratch.ts";

const PACKS = 20;

/** One repository of small packs, as two servers hold it. */
async function shared() {
  const dir = mkdtempSync(join(tmpdir(), "cairn-repack-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [mine, theirs] = ["a", "b"].map(
    (name) => new Repository(join(dir, "1.git"), new Scratch(join(dir, name))),
  );
  await mine.create();
  for (let index = 0; index < PACKS; index++)
    await runGit(
      mine.context,
      ["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"],
      `blob\ndata <<END\n${index}\nEND\n`,
    );
  const list = ["cat-file", "--batch-all-objects", "--batch-check"];
  return {
    mine,
    theirs,
    lease: join(mine.dir, "repack.lease"),
    packs: () => listPacks(mine.packDir).length,
    objects: async () => (await runGit(mine.context, list)).toString().match(/ blob /g).length,
  };
}

function onCombined(listener) {
  const hear = (name) => name === "repack:combined" && listener();
  process.on("cairn:crash-point", hear);
  onTestFinished(() => void process.off("cairn:crash-point", hear));
}

test("of two servers that repack at once, one does the work", async () => {
  const { mine, theirs, lease, packs, objects } = await shared();
  let combined = 0;
  onCombined(() => combined++);
  await Promise.all([repack(mine), repack(theirs)]);
  expect([combined, packs(), await objects(), existsSync(lease)]).toEqual([1, 1, PACKS, false]);
});

test("another machine's lease is respected until it lapses", async () => {
  const { mine, lease, packs } = await shared();
  writeFileSync(lease, "elsewhere 1-1-a");
  await repack(mine);
  expect(packs()).toBe(PACKS);
  utimesSync(lease, 0, 0);
  await repack(mine);
  expect(packs()).toBe(1);
});

test("a server that has lost its lease removes nothing", async () => {
  const { mine, lease, packs } = await shared();
  onCombined(() => writeFileSync(lease, "elsewhere 1-1-a"));
  await repack(mine);
  expect([packs(), readFileSync(lease, "utf8")]).toEqual([PACKS + 1, "elsewhere 1-1-a"]);
});

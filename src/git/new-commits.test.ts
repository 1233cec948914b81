import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { foldersAbove } from "../model/paths.ts";
import { blobId, EXECUTABLE, FILE } from "../model/version.ts";
import { Repository } from "./repository.ts";
import { Scratch } from "./scratch.ts";

function open() {
  const dir = mkdtempSync(join(tmpdir(), "cairn-test-"));
  const repository = new Repository(join(dir, "1.git"), new Scratch(join(dir, "scratch")));
  onTestFinished(async () => {
    await repository.objects.stopReader();
    rmSync(dir, { recursive: true });
  });
  const git = (...args) => execFileSync("git", ["-C", repository.dir, ...args], { maxBuffer: 1e9 });
  return { repository, git };
}

/** Applies writes to `files` as acceptance would: what is in a new file's way is deleted. */
function commitOf(files, writes) {
  const before = new Map(files);
  const blobs = new Map();
  for (const { path, text, mode = FILE } of writes) {
    for (const other of files.keys())
      if (other === path || other.startsWith(`${path}/`) || foldersAbove(path).includes(other))
        files.delete(other);
    if (text === null) continue;
    const bytes = Buffer.from(text);
    blobs.set(blobId(bytes), bytes);
    files.set(path, { mode, oid: blobId(bytes) });
  }
  const differences = [...new Set([...before.keys(), ...files.keys()])]
    .sort()
    .map((path) => ({ path, before: before.get(path), after: files.get(path) }))
    .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
  return { author: "Zoë", time: new Date(), message: "Change", files: differences, blobs };
}

// These sort differently as files and as folders, and as UTF-8 and UTF-16.
const name = fc.constantFrom("a", "a.b", "a0", "a b", "a-", "b", "é", "\uff5e", "😀", "long".repeat(60));
const write = fc.record({
  path: fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/")),
  text: fc.option(fc.nat(9).map((lines) => "a line of some length\n".repeat(lines * 9))),
  mode: fc.constantFrom(FILE, EXECUTABLE),
});

test("Git finds every pack sound, and each commit holding the files that were meant", async () => {
  const { repository, git } = open();
  const groups = fc.sample(fc.array(fc.array(write, { minLength: 1 }), { minLength: 1, maxLength: 6 }), {
    seed: 1,
    numRuns: 40,
  });
  const files = new Map();
  let parent = null;
  for (const group of groups) {
    const states = [];
    const commits = group.map((writes) => {
      const commit = commitOf(files, writes);
      states.push([...files].map(([path, { mode, oid }]) => `${mode} blob ${oid}\t${path}`).sort());
      return commit;
    });
    for (const [index, id] of (await repository.write(parent, commits)).entries()) {
      expect(git("ls-tree", "-rz", id).toString().split("\0").slice(0, -1).sort()).toEqual(states[index]);
      const [was, is] = await Promise.all([repository.snapshot(parent), repository.snapshot(id)]);
      expect((await is.changesSince(was)).files).toEqual(commits[index].files);
      for (const { path, after } of commits[index].files) expect(await is.file(path)).toEqual(after);
      parent = id;
    }
  }
  const everything = [...files.keys()].map((path) => ({ path, text: null }));
  const [last] = await repository.write(parent, [commitOf(files, everything)]);
  repository.writeMainRef(last);
  expect(git("ls-tree", "main").toString()).toBe("");
  git("fsck", "--strict", "--full");
});

test("appends that land together are stored as differences, however large the file", async () => {
  const { repository, git } = open();
  const start = fc.sample(fc.uuid(), { seed: 1, numRuns: 3000 }).join("\n");
  const texts = Array.from({ length: 60 }, (_, count) => start + "one more line\n".repeat(count * 20));
  const huge = "x".repeat(17 * 1024 ** 2);
  const files = new Map();
  const ids = await repository.write(null, [
    ...texts.map((text) => commitOf(files, [{ path: "a.log", text }])),
    ...[huge, `${huge}y`].map((text) => commitOf(files, [{ path: "b.log", text }])),
  ]);
  repository.writeMainRef(ids.at(-1));
  git("fsck", "--strict", "--full");
  expect(git("show", "main:a.log").toString()).toBe(texts.at(-1));
  expect(git("show", "main:b.log").equals(Buffer.from(`${huge}y`))).toBe(true);
  expect(repository.bytes()).toBeLessThan(4 * start.length);
});

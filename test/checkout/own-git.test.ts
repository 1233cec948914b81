import { closeSync, openSync } from "node:fs";
import { expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { refusal } from "../support/refusal.ts";
import { binary, lines, POINTER, useServer } from "./support.ts";

const { server, team, head } = useServer();
const START = {
  "log.md": "start\n",
  "mine.md": lines("mine"),
  "theirs.md": lines("theirs"),
  "a.pdf": binary(1),
};
const EDIT = "echo mine >> log.md; echo mine >> mine.md";
const EDIT_APART = "echo mine >> mine.md";
const COMMIT = "git add -A; git commit -qm mine";

/** In each, `cairn` is the CLI and `they` makes another writer's change. */
const STORIES = {
  "add and commit": `${EDIT}; ${COMMIT}; they`,
  "staging an older version": `echo draft >> log.md; git add -A; echo start > log.md; ${EDIT}; they`,
  "rm --cached and assume-unchanged": `git rm -q --cached theirs.md; git update-index --assume-unchanged mine.md; ${EDIT}; they`,
  "stash around a sync": `${EDIT_APART}; git stash; they; cairn sync; git stash pop; echo mine >> log.md`,
  pull: `they; they; git pull; ${EDIT}`,
  "pull with an edit": `${EDIT_APART}; they; git pull; cairn status; they; git pull; echo mine >> log.md`,
  "pull that merges": `${EDIT_APART}; ${COMMIT}; they; git pull --no-rebase --no-edit; echo mine >> log.md; they`,
  "pull --rebase": `${EDIT_APART}; ${COMMIT}; they; git pull --rebase; echo mine >> log.md`,
  "fetch alone": `they; git fetch; ${EDIT}`,
  push: `${EDIT_APART}; ${COMMIT}; git push; they; echo mine >> log.md`,
  "reset --hard ahead": `they; git fetch; git reset --hard origin/main; ${EDIT}`,
  "reset --soft ahead": `${EDIT}; they; git fetch; git reset --soft origin/main`,
  "reset ahead, then restore": `they; git fetch; git reset origin/main; cairn status; git restore .; ${EDIT}`,
  "reset --hard back": `they; cairn sync; git reset --hard HEAD~1; ${EDIT}`,
  "reset --soft back": `they; cairn sync; git reset --soft HEAD~1; ${EDIT}`,
  "amending their commit": `they; cairn sync; ${EDIT}; git commit -qa --amend -m mine`,
  "a branch": `git checkout -b side; ${EDIT}; ${COMMIT}; they`,
  "a branch left behind": `git branch side; they; they; cairn sync; git checkout side; ${EDIT}`,
  "a look at an older commit": `they; cairn sync; git checkout HEAD~1; cairn status; git checkout main; ${EDIT}`,
  "gc and clean": `${EDIT}; they; cairn sync; git reflog expire --expire=now --all; git gc --prune=now; git clean -fdx; they`,
  "stale locks": `touch .git/index.lock .git/refs/heads/main.lock; ${EDIT}; they`,
};

test.each(Object.keys(STORIES))("after %s, exactly the agent's own work is submitted", async (story) => {
  const [project, a, b] = await team(START);
  await a.download("a.pdf");
  let theirs = "";
  for (const step of STORIES[story].split("; ")) {
    if (step === "they") {
      const line = `theirs ${theirs.length}\n`;
      theirs += line;
      await b.sync();
      for (const path of ["log.md", "theirs.md"]) b.append(path, line);
      await b.save({ "new.md": theirs });
    } else await (step.startsWith("cairn") ? a[step.split(" ")[1]]() : a.sh(step));
  }
  expect((await a.submit()).paths).toEqual(story === "push" ? ["log.md"] : ["log.md", "mine.md"]);
  const expected = {
    "log.md": expect.anything(),
    "mine.md": `${START["mine.md"]}mine\n`,
    "theirs.md": START["theirs.md"] + theirs,
    "new.md": theirs,
    "a.pdf": binary(1),
  };
  expect([await head(project), a.files()]).toEqual([expected, expected]);
  expect(a.read("log.md").split("\n").sort()).toEqual(`start\n${theirs}mine\n`.split("\n").sort());
  expect([await a.git("status", "--short"), a.manifest().length]).toEqual(["", 1]);
  await a.git("fsck", "--strict");
});

test.each([
  `${COMMIT}; git pull --no-rebase`,
  `${COMMIT}; git pull --rebase`,
  "git stash; git pull; git stash pop",
])("the markers that `%s` leaves are not submitted", async (line) => {
  const [, a, b] = await team({ "n.txt": "0\n" });
  await b.save({ "n.txt": "1\n" });
  await a.run("sh", "-c", `echo 2 > n.txt; ${line}`);
  expect(a.read("n.txt")).toContain("<<<<<<<");
  expect((await refusal(a.submit())).hint).toContain("git status");
});

test("a conflict outlives gc and clean", async () => {
  const [project, a, b] = await team({ "n.txt": "0\n" });
  await b.save({ "n.txt": "1\n" });
  await refusal(a.save({ "n.txt": "2\n" }));
  await b.save({ other: "1" });
  await b.save({ "n.txt": "3\n" });
  await refusal(a.sync());
  await a.sh("git reflog expire --expire=now --all; git gc --prune=now; git clean -fdx");
  const [{ base, theirs }] = (await refusal(a.submit())).conflicts;
  expect([a.read(base), a.read(theirs)]).toEqual(["0\n", "1\n"]);
  await a.resolve("theirs", "n.txt");
  await a.sync();
  expect(a.files()).toEqual(await head(project));
});

test("Git settings and variables change no byte, and run nothing", async () => {
  const [project, b] = await team({ "a.txt": "a\nb\n", ".gitattributes": "* text eol=crlf\n" }, 1);
  const settings = `[core]\nautocrlf = true\nfileMode = false\nhooksPath = ${b.path("hooks")}\n[commit]\ngpgsign = true\n[gpg]\nprogram = false\n`;
  const home = server.sandbox.folder({ ".gitconfig": settings });
  await b.sh(
    "mkdir hooks; for h in pre-commit post-checkout post-index-change reference-transaction; do printf '#!/bin/sh\\ntouch hooked; exit 1' > hooks/$h; done; chmod +x hooks/*",
  );
  const env = { HOME: home, GIT_DIR: b.path(".git"), GIT_WORK_TREE: b.dir, GIT_INDEX_FILE: b.path("index") };
  const [, a] = await team({}, 1);
  a.write({ ".git": null, _parsed: null });
  await server.admin.ok(["checkout", project.name, a.dir], { env });
  a.append(".git/config", settings);
  a.write({ "b.txt": "a\r\nb\n" });
  await server.admin.ok(["submit", "-m", "Edit"], { cwd: a.dir, env });
  expect([a.files(), await head(project)]).toEqual(Array(2).fill({ "a.txt": "a\nb\n", "b.txt": "a\r\nb\n" }));
});

test.skipIf(lacks("git-lfs"))("with git-lfs installed, pointers stay lazy and Git stays clean", async () => {
  const [project, a, b] = await team({ "a.pdf": binary(1), "b.pdf": binary(2) });
  await a.sh("git lfs install");
  await a.download("a.pdf");
  await b.save({ "b.pdf": binary(3) });
  await a.sh("echo a > a.md; git add -A; git commit -qm a; git pull --rebase; git gc -q; git stash");
  expect(a.read("b.pdf")).toMatch(POINTER);
  expect((await a.save({ "c.pdf": binary(4) })).paths).toEqual(["a.md", "c.pdf"]);
  await a.sh("git gc -q");
  await a.download("b.pdf");
  expect([await a.git("status", "--short"), a.files()]).toEqual(["", await head(project)]);
});

test.each([
  ["git checkout side", ""],
  ["git checkout side; echo more >> log.md", "more\n"],
  ["git checkout side; echo more >> log.md; git commit -qam more", "more\n"],
  ["git checkout side; cairn; git checkout main; echo more >> log.md", "more\n"],
])("a commit that was submitted is not submitted again after `%s`", async (line, more) => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\ntheirs\n" });
  await a.sh(`git checkout -b side; echo mine >> log.md; ${COMMIT}`);
  await a.submit();
  await b.sync();
  await b.save({ "log.md": `${b.read("log.md")}theirs again\n` });
  await a.sync();
  for (const step of line.split("; ")) await (step === "cairn" ? a.status() : a.sh(step));
  await a.submit();
  const expected = { "log.md": `start\ntheirs\nmine\ntheirs again\n${more}` };
  expect([await head(project), a.files()]).toEqual([expected, expected]);
});

test("the part of a commit that was not submitted is still the agent's work", async () => {
  const [project, a] = await team({ "a.md": "a\n", "b.md": "b\n" }, 1);
  await a.sh(`git checkout -b side; echo mine | tee -a a.md b.md; ${COMMIT}`);
  await a.submit({ paths: ["a.md"] });
  await a.sh("git checkout -f side");
  await a.submit();
  expect(await head(project)).toEqual({ "a.md": "a\nmine\n", "b.md": "b\nmine\n" });
});

test.each([
  ["", "git checkout -f side", ""],
  ["", "git checkout -f side; echo more >> a.md; git commit -qam more", "more\n"],
  ["", "git checkout -f side; cairn; git checkout main; cairn; git checkout side", ""],
  ["cairn submit", "git checkout side", ""],
  ["cairn submit", "git checkout side; echo more >> a.md", "more\n"],
])("a branch submitted in part, then `%s`, has each line once after `%s`", async (rest, line, more) => {
  const [project, a, b] = await team({ "a.md": "a\n", "b.md": "b\n" });
  await b.save({ "a.md": "a\ntheirs\n", "b.md": "b\ntheirs\n" });
  await a.sh(`git checkout -b side; echo mine | tee -a a.md b.md; ${COMMIT}`);
  await a.submit({ paths: ["a.md"] });
  if (rest) await a.submit();
  for (const step of line.split("; ")) await (step === "cairn" ? a.status() : a.sh(step));
  await a.submit();
  const expected = { "a.md": `a\ntheirs\nmine\n${more}`, "b.md": "b\ntheirs\nmine\n" };
  expect([await head(project), a.files()]).toEqual([expected, expected]);
});

test("a branch's lines are still the agent's work when their file was submitted without them", async () => {
  const [project, a] = await team({ "a.md": "a\n", "b.md": "b\n" }, 1);
  await a.sh(`git checkout -b side; echo mine | tee -a a.md b.md; ${COMMIT}`);
  await a.submit({ paths: ["a.md"] });
  await a.save({ "b.md": "b\nother\n" });
  await a.sh("git checkout side");
  await a.submit();
  expect(await head(project)).toEqual({ "a.md": "a\nmine\n", "b.md": "b\nother\nmine\n" });
});

// Only Linux tells which files are open.
test.runIf(process.platform === "linux").each([
  ["git restore log.md", ""],
  ["git restore --source origin/main log.md; echo mine >> log.md", "mine\n"],
  ["git restore log.md; echo mine >> log.md", "mine\n"],
  ["git restore log.md; echo mine >> log.md; git add log.md", "mine\n"],
  [`git restore log.md; echo mine >> log.md; ${COMMIT}`, "mine\n"],
  ["git restore log.md; echo mine >> log.md; git add log.md; git reset", "mine\n"],
  ["git restore log.md; echo mine >> log.md; git stash; git stash pop", "mine\n"],
  ["echo mine >> log.md; git add log.md", "mine\n"],
  ["echo theirs >> log.md", "theirs\n"],
])("a log that lags behind the head has each line once after `%s`", async (line, mine) => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\ntheirs\n" });
  const descriptor = openSync(a.path("log.md"), "a");
  expect((await a.sync()).behind).toEqual(["log.md"]);
  closeSync(descriptor);
  await a.sh(line);
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": `start\ntheirs\n${mine}` });
});

test.runIf(process.platform === "linux").each(["", "git add log.md"])(
  "a restored log that is edited higher up has each line once after `%s`",
  async (line) => {
    const [project, a, b] = await team({ "log.md": lines("old") });
    await b.save({ "log.md": `${lines("old")}theirs\n` });
    const descriptor = openSync(a.path("log.md"), "a");
    await a.sync().finally(() => closeSync(descriptor));
    await a.sh(`git restore log.md; sed -i 1s/old/new/ log.md; echo mine >> log.md; ${line}`);
    await a.submit();
    expect(await head(project)).toEqual({ "log.md": `${lines("old").replace("old", "new")}theirs\nmine\n` });
  },
);

test.each([
  [[], "git checkout w~1", ""],
  [[], "git checkout w~2; cairn; git checkout w~1", ""],
  [[], "git checkout w~1; echo more >> log.md", "more\n"],
  [[], "git checkout -b again w~2; echo more >> log.md; git commit -qam more", "more\n"],
  [["log.md"], "git checkout -f w~1", ""],
  [["log.md"], "git checkout -f w~2; echo more >> log.md", "more\n"],
])("a branch submitted with the paths %j has each line once after `%s`", async (named, line, more) => {
  const [project, a] = await team({ "log.md": "start\n" }, 1);
  await a.sh(`git checkout -b w; for n in 1 2; do echo $n >> log.md; ${COMMIT}; done`);
  await a.sh(`echo 3 >> log.md; touch last; ${COMMIT}`);
  await a.submit({ paths: named });
  for (const step of line.split("; ")) await (step === "cairn" ? a.status() : a.sh(step));
  await a.submit();
  expect((await head(project))["log.md"]).toBe(`start\n1\n2\n3\n${more}`);
});

const RESTORE = "git restore --source origin/main log.md";
const APPEND = "echo mine >> log.md";

test.each([
  [`they; git fetch; ${RESTORE}; ${APPEND}; git add log.md`, "start 1 mine"],
  [`they; git fetch; ${RESTORE}; ${APPEND}`, "start 1 mine"],
  [`they; git fetch; ${RESTORE}`, "start 1"],
  [`they; git fetch; git checkout origin/main -- .; ${APPEND}; ${COMMIT}; they`, "start 1 2 mine"],
  [`they; git fetch; ${RESTORE}; they; git fetch; ${APPEND}`, "start 1 2 mine"],
  [`they; git fetch; ${RESTORE}; cairn; they; git fetch; ${RESTORE}; ${APPEND}`, "start 1 2 mine"],
  [`they; they; git fetch; git restore --source origin/main~1 log.md; ${APPEND}`, "start 1 2 mine"],
  [`they; git pull; they; git fetch; ${RESTORE}; ${APPEND}`, "start 1 2 mine"],
  [`they; git fetch; ${RESTORE}; cairn; git restore log.md; ${APPEND}`, "start 1 mine"],
  // The agent's own line, which only reads like theirs.
  ["they; echo 1 >> log.md; sleep 0.1; git fetch; git add log.md", "start 1 1"],
])("after `%s` the log reads `%s`", async (story, expected) => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  let count = 0;
  for (const step of story.split("; ")) {
    if (step === "they") await b.save({ "log.md": `${b.read("log.md")}${++count}\n` });
    else await (step === "cairn" ? a.status() : a.sh(step));
  }
  await a.submit();
  expect(await head(project)).toEqual({ "log.md": `${expected.replaceAll(" ", "\n")}\n` });
});

test.each([
  ["that they also edited higher up", { "log.md": "old\nstart\n" }, "new\nstart\ntheirs\n"],
  ["that they made", { other: "" }, "theirs\n"],
])("a restored log %s has each line once", async (_, files, theirs) => {
  const [project, a, b] = await team(files);
  await b.save({ "log.md": theirs });
  await a.sh(`git fetch; ${RESTORE}; ${APPEND}`);
  await a.submit();
  expect((await head(project))["log.md"]).toBe(`${theirs}mine\n`);
});

test.each([
  [`git show origin/main:log.md > log.md; ${APPEND}`, "start\n1\nmine\n2\n"],
  ["echo 1 >> log.md", "start\n1\n2\n"],
])("fetched lines that `%s` may have copied are a conflict, and then stand once", async (line, expected) => {
  const [project, a, b] = await team({ "log.md": "start\n" });
  await b.save({ "log.md": "start\n1\n" });
  await a.sh(`git fetch; ${line}`);
  expect(await refusal(a.submit())).toMatchObject({ code: "conflict", conflicts: [{ path: "log.md" }] });
  await a.resolve("mine", "log.md");
  await a.submit();
  await b.sync();
  await b.save({ "log.md": `${b.read("log.md")}2\n` });
  expect(await head(project)).toEqual({ "log.md": expected });
});

test("a version that is only in Git's staging area is kept when the checkout moves", async () => {
  const [, a, b] = await team({ "a.md": "a\n", "b.md": "b\n" });
  await a.sh(
    "echo draft >> a.md; echo gone > new.md; echo both >> b.md; git add -A; echo a > a.md; rm new.md",
  );
  await b.save({ "c.md": "c\n" });
  const { discarded } = await a.sync();
  expect(discarded.map((copy) => a.read(copy))).toEqual(["a\ndraft\n", "gone\n"]);
  await b.save({ "c.md": "d\n" });
  expect((await a.sync()).discarded).toEqual([]);
});

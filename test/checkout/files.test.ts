import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createFrom } from "../../src/client/index.ts";
import { unprivilegedCli } from "../support/other-user.ts";
import { refusal } from "../support/refusal.ts";
import { readFiles } from "../support/sandbox.ts";
import { textOf } from "../support/server.ts";
import { binary, Desk, paths, useServer } from "./support.ts";

const { server, team, head } = useServer();

test("a same-size edit is seen right after a checkout, a submit, a sync and a download", async () => {
  const [, a, b] = await team({ "n.txt": "0", "a.pdf": binary(0) });
  for (let count = 1; count < 9; count++) {
    const [writer, reader] = count % 4 < 2 ? [a, b] : [b, a];
    await writer.download("a.pdf");
    expect((await writer.save({ "n.txt": `${count}`, "a.pdf": binary(count) })).paths).toEqual([
      "a.pdf",
      "n.txt",
    ]);
    await reader.sync();
  }
});

test("an edit that keeps the size and puts the time back is seen", async () => {
  const [, a] = await team({ "n.txt": "0" }, 1);
  const { atime, mtime } = statSync(a.path("n.txt"));
  a.write({ "n.txt": "1" });
  utimesSync(a.path("n.txt"), atime, mtime);
  expect(await a.changed()).toEqual(["n.txt"]);
});

test("a folder with its own .git is saved as plain files", async () => {
  const [project, a] = await team({}, 1);
  a.write({ "fresh/a.md": "a", "used/b.md": "b", "linked/.git": "gitdir: /nowhere", "linked/c.md": "c" });
  await a.sh("git init -q fresh; cd used; git init -q; git add .; git commit -qm b");
  expect(paths((await a.submit()).skipped)).toEqual(["fresh/.git", "linked/.git", "used/.git"]);
  await a.save({ "used/b.md": "b2" });
  expect(await head(project)).toEqual({ "fresh/a.md": "a", "used/b.md": "b2", "linked/c.md": "c" });
});

test("litter and secrets are left out and listed, by a submit and by create --from", async () => {
  const [project, a] = await team({}, 1);
  const key = `-----BEGIN ${"PRIVATE"} KEY-----\nabc\n`;
  const files = [
    ".env",
    "sub/.env.local",
    "id_rsa",
    ".DS_Store",
    "~$deal.docx",
    ".~lock.a.odt#",
    "bad\nname",
  ];
  const folders = ["node_modules", ".venv", "sub/__pycache__"];
  const kept = { "sub/a.md": "a", ".env.example": "A=" };
  a.write(Object.fromEntries([...files, ...folders.map((name) => `${name}/x/y`)].map((path) => [path, "x"])));
  a.write({ ...kept, "server.pem": key });
  await a.sh("mkdir empty; ln -s /etc outside; ln -s ../.. sub/up; mkfifo pipe");
  const left = [...files, ...folders, "server.pem", "empty", "outside", "sub/up", "pipe"].sort();
  expect(paths((await a.submit()).skipped)).toEqual(left);
  expect(await head(project)).toEqual(kept);
  expect((await refusal(a.submit({ paths: [".env"] }))).code).toBe("contract");

  const { skipped } = await createFrom(server.admin.sdk, { name: "copy", dir: a.dir });
  expect(paths(skipped)).toEqual(expect.arrayContaining(left));
  expect(await head({ name: "copy" })).toEqual(kept);
});

test("an ignored file is listed, saved when named, and tracked from then on", async () => {
  const [, a] = await team({ ".gitignore": "output/\n*.tmp\n" }, 1);
  const first = await a.save({ "output/report.md": "1", "output/other.md": "1", "a.tmp": "1" });
  expect([first.paths, paths(first.skipped)]).toEqual([[], ["a.tmp", "output"]]);
  expect((await a.submit({ paths: ["output/report.md"] })).paths).toEqual(["output/report.md"]);
  const last = await a.save({ "output/report.md": "2" });
  expect([last.paths, paths(last.skipped)]).toEqual([["output/report.md"], ["a.tmp", "output/other.md"]]);
});

test("odd names go through submit, sync, the feed, the manifest and a conflict", async () => {
  const stems = [
    "a b",
    `"q'`,
    "[x]",
    "#1",
    "100%25",
    "*",
    "-rf",
    "資料",
    "🙂",
    "e\u0301",
    "a\\b",
    ":(top)",
    " x ",
    "!x",
  ];
  const names = [
    ...stems.flatMap((stem) => [`${stem}/${stem}.md`, `${stem}.pdf`]),
    `${"n".repeat(251)}.pdf`,
  ].sort();
  const version = (label) =>
    Object.fromEntries(names.map((name) => [name, name.endsWith("pdf") ? binary(label + name) : label]));
  const [project, a, b] = await team({});
  expect((await a.save(version("1"))).paths.sort()).toEqual(names);
  expect((await b.sync()).incoming).toEqual(names);
  expect((await project.changes()).changes[0].paths.sort()).toEqual(names);
  expect(paths(b.manifest())).toEqual(names.filter((name) => name.endsWith("pdf")));
  await a.save(version("2"));
  const { conflicts } = await refusal(b.save(version("3")));
  expect(Object.fromEntries(conflicts.map(({ path, theirs }) => [path, b.read(theirs)]))).toEqual(
    version("2"),
  );
  await b.ok("resolve", "--both", "--", ...names);
  expect((await b.submit()).paths).toHaveLength(names.length);
  expect(await head(project)).toMatchObject(version("2"));
});

test("names that collide are refused by both names, and a rename of case alone works", async () => {
  const [, a, b] = await team({ "README.md": "a", "\u00e9.md": "e", "Docs/a.md": "d" });
  for (const [twin, name] of [
    ["Readme.md", "README.md"],
    ["e\u0301.md", "\u00e9.md"],
  ]) {
    expect(paths((await refusal(a.save({ [twin]: "b" }))).violations).sort()).toEqual([twin, name].sort());
    a.write({ [twin]: null });
  }
  a.move("README.md", "Readme.md");
  a.move("Docs", "docs");
  await a.submit();
  await b.save({ "README.md": "edited" });
  expect(b.files()).toEqual({ "Readme.md": "edited", "\u00e9.md": "e", "docs/a.md": "d" });
  expect(existsSync(b.path("Docs"))).toBe(false);
});

test("a path can turn from any of file, program, folder and link into any other", async () => {
  const [, a, b] = await team({ "target/x": "t", it: "file" });
  const become = {
    file: () => a.write({ it: "file" }),
    program: () => [a.write({ it: "file" }), chmodSync(a.path("it"), 0o755)],
    folder: () => a.write({ "it/x": "inner" }),
    link: () => symlinkSync("target", a.path("it")),
  };
  const look = (folder) => {
    const stats = lstatSync(folder.path("it"));
    return [folder.files(), stats.isSymbolicLink() ? readlinkSync(folder.path("it")) : stats.mode & 0o170100];
  };
  for (const kind of "program folder link file folder program link folder file link program file".split(
    " ",
  )) {
    a.write({ it: null });
    become[kind]();
    expect((await a.submit()).paths, kind).not.toEqual([]);
    await b.sync();
    expect([look(b), await b.changed(), await b.git("status", "--short")], kind).toEqual([look(a), [], ""]);
  }
});

test("a submit from a subfolder saves everything, or what it names from there", async () => {
  const [, a] = await team({ "sub/a.md": "a", was: "a file" }, 1);
  const submit = (...names) => a.user.json(["submit", "-m", "Edit", ...names], { cwd: a.path("sub") });
  a.write({ "sub/a.md": null, "sub/b.md": "b", "sub/c.md": "c", "top.md": "t", was: null, "was/x": "x" });
  expect((await submit("a.md")).paths).toEqual(["sub/a.md"]);
  expect((await submit("../was/x")).paths).toEqual(["was", "was/x"]);
  expect([(await submit("typo.md")).exit, (await submit("../..")).exit]).toEqual([1, 2]);
  expect((await submit("./b.md")).paths).toEqual(["sub/b.md"]);
  expect((await submit()).paths).toEqual(["sub/c.md", "top.md"]);
});

test("two first submits to an empty project both land, and it can be emptied again", async () => {
  const [project, a, b] = await team({});
  expect([(await a.submit()).seq, (await b.sync()).seq]).toEqual([0, 0]);
  const landed = await Promise.all([a.save({ "a.md": "a" }), b.save({ "b.pdf": binary(1) })]);
  expect(landed.map(({ seq }) => seq).sort()).toEqual([1, 2]);
  await a.sync();
  await a.save({ "a.md": null, "b.pdf": null });
  await b.sync();
  expect([b.files(), await head(project)]).toEqual([{}, {}]);
});

test("a read-only folder holds back its own files, and nothing else", async () => {
  const [project, writer] = await team({ "d/a": "0", b: "0" }, 1);
  const { home, run } = unprivilegedCli(await server.agent(project, "reader"));
  const dir = join(home, "work");
  expect(await run(["checkout", project.name, dir])).toMatchObject({ exit: 0 });
  await writer.save({ "d/a": "1", b: "1" });
  chmodSync(join(dir, "d"), 0o555);
  expect(await run(["sync"], dir)).toMatchObject({ incoming: ["b"], behind: ["d/a"] });
  expect(readFiles(dir)).toEqual({ "d/a": "0", b: "1" });
  chmodSync(join(dir, "d"), 0o755);
  expect(await run(["submit", "-m", "Edit"], dir)).toMatchObject({ paths: [], incoming: ["d/a"] });
  expect(readFiles(dir)).toEqual({ "d/a": "1", b: "1" });
});

test("idle checkouts do nothing", async () => {
  const [project, a, b] = await team({ "a.md": "a\r\n", "a.pdf": binary(1), "b.bin": binary(2) });
  await a.download("");
  for (const folder of [a, b, a, b]) {
    utimesSync(folder.path("a.pdf"), new Date(), new Date());
    expect([(await folder.submit()).paths, (await folder.sync()).incoming]).toEqual([[], []]);
  }
  expect((await project.state()).seq).toBe(1);
});

test("a checkout into a folder that has files keeps them all", async () => {
  const project = await server.project({
    same: "s",
    "a.pdf": binary(1),
    "d/differs": "theirs",
    "d/new": "n",
    "f/x": "x",
  });
  const own = { same: "s", "a.pdf": binary(1), "d/differs": "mine", f: "a file", extra: "e" };
  const dir = server.sandbox.folder(own);
  expect(paths((await refusal(Desk.open(server.admin, project, dir))).conflicts)).toEqual([
    "d/differs",
    "f/x",
  ]);
  expect(readFiles(dir)).toEqual({ ...own, "d/new": "n" });
  await server.admin.ok(["resolve", ".", "--theirs"], { cwd: dir });
  expect(await (await Desk.open(server.admin, project, dir)).changed()).toEqual(["extra"]);
});

test("a failed checkout leaves nothing, and another repository is not taken over", async () => {
  const [project, a] = await team({}, 1);
  expect((await a.json("checkout", "no-such", "new/deep")).exit).not.toBe(0);
  expect(existsSync(a.path("new"))).toBe(false);
  mkdirSync(a.path("repo/.git"), { recursive: true });
  expect((await a.json("checkout", project.name, "repo")).code).toBe("exists");
});

test("the writer's own .gitattributes is work, and the server's block is not", async () => {
  const [project, a, b] = await team({ "a.txt": "a\r\n" });
  const own = "* text=auto eol=lf\n*.txt ident\n";
  await a.save({ ".gitattributes": own, "b.txt": "$Id$\r\n" });
  expect((await b.save({ "x.bin": binary(1) })).paths).toEqual(["x.bin"]);
  expect(b.read("b.txt")).toBe("$Id$\r\n");
  a.append(".gitattributes", "*.md diff\n");
  expect((await a.submit()).paths).toEqual([".gitattributes"]);
  await b.sync();
  expect((await b.save({ ".gitattributes": `${own}*.md diff\n` })).paths).toEqual([]);
  await a.save({ "y.bin": binary(2) });
  expect((await b.save({ ".gitattributes": "*.csv -diff\n" })).paths).toEqual([".gitattributes"]);
  expect(await textOf(project, ".gitattributes")).toMatch(/^\*\.csv -diff\n.*x\.bin.*y\.bin/s);
  await b.save({ ".gitattributes": null });
  await a.sync();
  expect(a.read(".gitattributes")).toMatch(/^# Cairn.*x\.bin/s);
  expect([await a.changed(), await b.changed()]).toEqual([[], []]);
});

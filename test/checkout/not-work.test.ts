import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { createFrom } from "../../src/client/index.ts";
import { submitUnattended } from "../../src/client/unattended-submit.ts";
import { lacks } from "../support/needs.ts";
import { refusal } from "../support/refusal.ts";
import { binary, paths, useServer } from "./support.ts";

const { server, team, desk, head } = useServer();
const withPython = test.skipIf(lacks("python3"));

const opening = (mode) =>
  `import os, sqlite3, sys; db = sqlite3.connect("deal.db", isolation_level=None); db.execute("pragma journal_mode=${mode}"); db.execute("create table if not exists t (x)")`;
const INSERT = 'db.execute("insert into t values (1)")';
const python = (folder, ...steps) => folder.sh(`python3 -c '${steps.join("; ")}'`);

async function rowsAtHead(project) {
  const reader = await desk(project);
  await reader.download("");
  expect(Object.keys(reader.files()).filter((path) => path.startsWith("deal.db"))).toEqual(["deal.db"]);
  return Number(
    await python(reader, opening("delete"), 'print(db.execute("select count(*) from t").fetchone()[0])'),
  );
}

withPython("a database with rows in its log is left out until its program has closed it", async () => {
  const [project, a] = await team({}, 1);
  await python(a, opening("wal"), INSERT, "db.close()");
  await a.submit();
  const steps = [opening("wal"), INSERT, "print(flush=True)", "sys.stdin.read()", "db.close()"];
  const program = spawn("python3", ["-c", steps.join("; ")], { cwd: a.dir });
  onTestFinished(() => program.kill());
  await once(program.stdout, "data");

  const { paths: saved, skipped } = await a.save({ "note.md": "Note\n" });
  expect([saved, paths(skipped)]).toEqual([["note.md"], ["deal.db", "deal.db-shm", "deal.db-wal"]]);
  expect(skipped[0].reason).toMatch(/database.*close/);
  for (const path of paths(skipped)) await refusal(a.submit({ paths: [path] }));
  expect(paths((await createFrom(server.admin.sdk, { name: "open-db", dir: a.dir })).skipped)).toEqual(
    expect.arrayContaining(paths(skipped)),
  );
  expect(await rowsAtHead(project)).toBe(1);

  program.stdin.end();
  await once(program, "exit");
  expect(await a.submit()).toMatchObject({ paths: ["deal.db"], skipped: [] });
  expect(await rowsAtHead(project)).toBe(2);
});

withPython("a database that a crash left in mid-transaction is not saved", async () => {
  const [project, a] = await team({}, 1);
  await python(a, opening("persist"), INSERT);
  expect(await a.submit()).toMatchObject({ paths: ["deal.db"], skipped: [{ path: "deal.db-journal" }] });
  const spill = 'db.executemany("insert into t values (?)", [("x" * 4000,)] * 200)';
  await python(
    a,
    opening("delete"),
    'db.execute("pragma cache_size=1")',
    'db.execute("begin")',
    spill,
    "os._exit(0)",
  );
  const { paths: saved, skipped } = await a.submit();
  expect([saved, paths(skipped), await rowsAtHead(project)]).toEqual([[], ["deal.db", "deal.db-journal"], 1]);
});

withPython.for(["theirs", "both"])("resolve --%s does not part a database from its log", async (way) => {
  const [, a, b] = await team({});
  await b.save({ "deal.db": binary("theirs") });
  await python(a, opening("wal"), INSERT, "db.close()");
  await refusal(a.submit());
  await python(a, opening("wal"), INSERT, "os._exit(0)");
  expect((await refusal(a.resolve(way, "deal.db"))).message).toContain("in use");
  const count = 'print(db.execute("select count(*) from t").fetchone()[0])';
  expect(await python(a, opening("wal"), count, "db.close()")).toBe("2\n");
  await a.resolve(way, "deal.db");
  expect(a.read("deal.db")).toBe(binary("theirs"));
});

withPython("a sync does not put another database under the log that a crash left", async () => {
  const [, a, b] = await team({});
  await python(a, opening("wal"), INSERT, "db.close()");
  await a.submit();
  await b.sync();
  await b.download("deal.db");
  await python(b, opening("wal"), INSERT, "db.close()");
  await b.submit();
  await python(a, opening("wal"), INSERT, INSERT, "os._exit(0)");
  expect((await a.sync()).behind).toEqual(["deal.db"]);
  await python(a, opening("wal"), "db.close()");
  expect(paths((await refusal(a.submit())).conflicts)).toEqual(["deal.db"]);
});

test("a file that is only named like a database's side file is saved", async () => {
  const [, a] = await team({}, 1);
  const files = { dream: "1", "dream-journal": "Flying\n", "travel-journal": "" };
  expect((await a.save(files)).paths).toEqual(Object.keys(files));
});

const MARKED = "<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> side\n";

test("the markers of a `stash pop` are refused after `git add`, unless their file is named", async () => {
  const [project, a, b] = await team({ "sub/n.txt": "0\n" });
  await b.save({ "sub/n.txt": "1\n" });
  await a.sh("echo 2 > sub/n.txt; git stash");
  await a.sync();
  await a.sh("! git stash pop; git add -A");
  for (const named of [[], ["sub"]]) {
    expect(await refusal(a.submit({ paths: named }))).toMatchObject({
      violations: [{ path: "sub/n.txt", rule: "conflict-markers", line: 1 }],
    });
  }
  expect(await head(project)).toEqual({ "sub/n.txt": "1\n" });
  await a.submit({ paths: ["sub/n.txt"] });

  // From here on the project holds them.
  a.append("sub/n.txt", "More\n");
  await a.submit();
  a.move("sub/n.txt", "moved.txt");
  a.append("moved.txt", "Still more\n");
  await a.submit();
  await a.save({ "copy.txt": a.read("moved.txt") });
  expect((await refusal(a.save({ "copy.txt": a.read("copy.txt") + MARKED }))).code).toBe("contract");
});

test.each([
  ["in full", (text) => text],
  ["with only the last one left", (text) => text.replace(/^[<|=]{7}.*\n/gm, "")],
  ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("markers that are copied from _conflicts/ %s are refused", async (_, copied) => {
  const [, a, b] = await team({ "n.txt": "0\n" });
  await b.save({ "n.txt": "1\n" });
  const [{ merged }] = (await refusal(a.save({ "n.txt": "2\n" }))).conflicts;
  a.write({ "n.txt": copied(a.read(merged)) });
  await a.checkout.resolve(["n.txt"], "mine", { whole: true });
  expect((await refusal(a.submit())).violations).toMatchObject([{ rule: "conflict-markers" }]);
});

test("headings, tables and quoted mail are no markers", async () => {
  const [, a] = await team({}, 1);
  const text = "Heading\n=======\n\n|||||||\n\n>>>>>> Six\n>>>>>>> Seven\n";
  expect((await a.save({ "n.md": text })).paths).toEqual(["n.md"]);
});

test("a lone line like a marker is saved, unless it has a conflict's label", async () => {
  const [, a] = await team({}, 1);
  const quote = ">>>>>>> On Monday Bob wrote:\n";
  for (const text of [`Hi\n${quote}Hello\n`, `Subject\n=======\n\n${quote}`, "<<<<<<< see above\n"])
    expect((await a.save({ "mail.txt": text })).paths).toEqual(["mail.txt"]);
  for (const text of [
    "<<<<<<< left side\n1\n=======\n2\n",
    "<<<<<<< left side\n1\n>>>>>>> right side\n",
    "1\n=======\n2\n>>>>>>> topic/b\n",
    "<<<<<<< HEAD\n1\n",
    "2\n>>>>>>> Stashed changes\n",
    "2\n>>>>>>> 1a2b3c4 (Add two)\n",
  ])
    expect((await refusal(a.save({ "n.txt": text }))).violations).toMatchObject([
      { rule: "conflict-markers" },
    ]);
});

test("no save that goes around a conflict names a file with markers", async () => {
  const [project, a, b] = await team({ "n.txt": "0\n" });
  await b.save({ "n.txt": "1\n" });
  await refusal(a.save({ "n.txt": "2\n" }));
  a.write({ "marked.md": MARKED, "fine.md": "Fine\n" });
  expect((await refusal(a.submit())).heldBack).toEqual(["fine.md"]);
  expect((await submitUnattended(a.checkout, "Edit")).obstacles).toHaveLength(2);
  expect(await head(project)).toEqual({ "n.txt": "1\n", "fine.md": "Fine\n" });
  const { skipped } = await createFrom(server.admin.sdk, { name: "marked", dir: a.dir });
  expect(skipped).toContainEqual({ path: "marked.md", reason: expect.stringContaining("conflict marker") });
});

const SCAN = `\0${randomBytes(20_000).toString("hex")}`;

for (const [program, packed, line] of [
  ["python3", "all.zip", "python3 -m zipfile -c all.zip a.pdf n.md"],
  ["zip", "locked.zip", "zip -q -P word locked.zip a.pdf"],
  ["tar", "all.tar", "tar cf all.tar n.md a.pdf"],
  ["gzip", "all.tgz", "tar czf all.tgz n.md a.pdf"],
  ["gzip", "a.pdf.gz", "gzip -k a.pdf"],
  ["xz", "all.tar.xz", "tar cJf all.tar.xz n.md a.pdf"],
  ["bzip2", "a.pdf.bz2", "bzip2 -k a.pdf"],
  ["zstd", "a.pdf.zst", "zstd -q a.pdf"],
  ["base64", "a.txt", "base64 < a.pdf > a.txt"],
]) {
  test.skipIf(lacks(program))(
    `a pointer packed by \`${line}\` is refused until it is downloaded`,
    async () => {
      const [project, a] = await team({ "a.pdf": SCAN, "n.md": "Note\n" }, 1);
      await a.sh(`${line}; rm a.pdf`);
      const error = await refusal(a.submit());
      expect([paths(error.violations), error.hint]).toEqual([
        [packed, "a.pdf"],
        expect.stringContaining("cairn download"),
      ]);
      await submitUnattended(a.checkout, "Pack");
      expect((await project.state()).seq).toBe(1);

      await a.download("a.pdf");
      expect(a.read("a.pdf")).toBe(SCAN);
      await a.sh(`rm ${packed}; ${line}; rm a.pdf`);
      expect((await a.submit()).paths.sort()).toEqual(["a.pdf", packed].sort());
    },
  );
}

test.each(["d", ""])("a download of the folder %j brings back its deleted pointers", async (folder) => {
  const files = { "d/a.pdf": binary("a"), "d/e/b.pdf": binary("b") };
  const others = { "d/moved.pdf": binary("m"), "d/n.md": "Note\n", "d2/c.pdf": binary("c") };
  const [, a] = await team({ ...files, ...others }, 1);
  await a.sh("mv d/moved.pdf .; tar czf d.tgz d; rm -r d d2");
  await refusal(a.submit());
  await a.download(folder);
  expect(a.files()).toMatchObject(files);
  expect(Object.keys(others).filter((path) => path in a.files())).toEqual(folder ? [] : ["d2/c.pdf"]);
});

test("an archive of a pointer that stays is saved only when named, and another project's at once", async () => {
  const [, a] = await team({ "a.pdf": binary("a") }, 1);
  const [, other] = await team({ "b.pdf": binary("b") }, 1);
  await a.sh("tar czf a.tgz a.pdf");
  expect(paths((await refusal(a.submit())).violations)).toEqual(["a.tgz"]);
  await a.submit({ paths: ["a.tgz"] });
  expect((await other.save({ "a.tgz": a.bytes("a.tgz"), "b.pdf": null })).paths).toEqual(["a.tgz", "b.pdf"]);
});

test("what editors and browsers leave is left out and listed, unless the project holds it", async () => {
  const left = `~WRL0003.tmp q.pdf.crdownload q.zip.part #n.md# .n.kate-swp .goutputstream-A1B2C3
    .obsidian/workspace.json vault/.obsidian/workspace-mobile.json n.md~ .#n.md .n.md.swn n.md___jb_tmp___
    n.md.crswap n.md.tmp.4021.1767225600000 .nfs000000000189806400000085 .idea/workspace.xml n.md.orig`.split(
    /\s+/,
  );
  const kept = [
    "workspace.json",
    ".obsidian/app.json",
    "a.part1.txt",
    "#1 issue.md",
    "parts.part/a",
    "q.txt",
  ];
  const [project, a] = await team({ "held.part": "1" }, 1);
  a.write(Object.fromEntries([...left, ...kept, "held.part"].map((path) => [path, "2"])));
  // Firefox reserves the name with an empty file.
  a.write({ "q.zip": "", ".ipynb_checkpoints/n.ipynb": "{}" });
  const { paths: saved, skipped } = await a.submit();
  expect(paths(skipped)).toEqual([...left, "q.zip", ".ipynb_checkpoints"].sort());
  expect(saved.sort()).toEqual([...kept, "held.part"].sort());
  await createFrom(server.admin.sdk, { name: "leftovers", dir: a.dir });
  expect(Object.keys(await head({ name: "leftovers" })).sort()).toEqual(kept.sort());
  await a.submit({ paths: ["n.md~"] });
  expect(await head(project)).toMatchObject({ "n.md~": "2", "held.part": "2" });
});

withPython("a database that moves with rows in its log stays in the head until it can be saved", async () => {
  const [project, a] = await team({}, 1);
  await python(a, opening("wal"), INSERT, "db.close()");
  await a.submit();
  await python(a, opening("wal"), INSERT, "os._exit(0)");
  await a.sh("mkdir data; mv deal.db* data/");
  expect((await a.submit()).paths).toEqual([]);
  expect(await rowsAtHead(project)).toBe(1);
  await python(a, opening("wal").replace("deal.db", "data/deal.db"), "db.close()");
  expect((await a.submit()).paths.sort()).toEqual(["data/deal.db", "deal.db"]);
});

test.each([
  ["a pointer", "d/a.pdf", "mv d/a.pdf a.part; rmdir d"],
  ["a downloaded file", "d/a.pdf", "mv d/a.pdf a.part; rmdir d", true],
  ["a note with a key", "n.md", "mkdir e; cat key >> n.md; mv n.md e/"],
])("the deletion of %s that moved to be left out waits until it is named", async (_, path, line, isReal) => {
  const [project, a] = await team({ "d/a.pdf": binary("a"), "n.md": "Note\n", "old.md": "Old\n" }, 1);
  if (isReal) await a.download(path);
  a.write({ key: `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${"MIIEowIBAAKCAQEA".repeat(4)}\n` });
  await a.sh(`${line}; rm key old.md`);
  const held = { path, reason: expect.stringContaining("moved to") };
  expect((await a.checkout.status()).skipped).toContainEqual(held);
  expect(await a.submit()).toMatchObject({ paths: ["old.md"], skipped: expect.arrayContaining([held]) });
  expect((await a.submit({ paths: ["d"] })).paths).toEqual([]);
  expect(Object.keys(await head(project))).toContain(path);
  expect((await a.submit({ paths: [path] })).paths).toEqual([path]);
});

test("a deletion is not held back by litter of the same name, nor by an ignored copy", async () => {
  const [, a] = await team({ ".DS_Store": "1", ".gitignore": "*.local\n", "n.md": "Note\n" }, 1);
  await a.sh("mkdir d; echo 2 > d/.DS_Store; rm .DS_Store; mv n.md n.local");
  expect((await a.submit()).paths).toEqual([".DS_Store", "n.md"]);
});

test("Vim's empty probe is left out, but a real file of its name is saved", async () => {
  const [, a] = await team({ "d/n": "0" }, 1);
  const submitted = await a.save({ "d/4913": "", "invoices/4913": "paid" });
  expect([submitted.paths, paths(submitted.skipped)]).toEqual([["invoices/4913"], ["d/4913"]]);
});

import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { readManifest } from "../../src/client/checkout/derived/manifest.ts";
import { Checkout } from "../../src/client/index.ts";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { Disk, traceInto } from "../support/power-cut.ts";
import { refusal } from "../support/refusal.ts";
import { binary, Desk, lines, paths, startProxy, useServer } from "./support.ts";

const { server, team, head } = useServer();
const SEED = Number(process.env.CAIRN_TEST_SEED ?? 1);
const LONG = { timeout: 600_000 };
const BOOT_MARKER = ".git/cairn/unflushed";
const START = {
  "log.md": "start\n",
  "a.pdf": binary(0),
  "d/gone": "0",
  moved: lines("m"),
  plain: lines("p"),
};
const THEIRS = {
  "log.md": "start\ntheirs\n",
  "a.pdf": binary(1),
  "new/x": "1",
  "new/moved": lines("m"),
  plain: `theirs\n${lines("p")}`,
};
const MERGED = { ...THEIRS, "log.md": "start\ntheirs\nmine\n", "new/moved": `${lines("m")}mine\n` };

const seededRandom = () => {
  const draws = fc.sample(fc.noBias(fc.nat(999)), { seed: SEED, numRuns: 20_000 });
  return () => draws.pop() / 1000;
};

/** Runs a command, and records in `disk` what it does. `env` has words such as `NAME=value`. */
async function record(desk, args, disk, env = []) {
  const trace = join(server.sandbox.folder(), "trace");
  const result = await desk.run("env", ...env, ...traceInto(trace), process.execPath, server.cli, ...args);
  disk.record(trace);
  return result;
}

/** Hands `check` what a power cut after `count` events and a reboot leave, in a new folder. */
async function checkCut(desk, disk, [count, chance, lost], random, check) {
  const copy = new Desk(desk.user, server.sandbox.folder());
  // A file keeps its number and times through a power cut, though not in a copy.
  const fingerprints = disk.cut(count, copy.dir, random, chance, lost);
  const journal = copy.path(".git/cairn/journal.json");
  for (const [old, now] of existsSync(journal) ? fingerprints : [])
    writeFileSync(journal, readFileSync(journal, "utf8").replaceAll(old, now));
  if (existsSync(copy.path(BOOT_MARKER))) copy.write({ [BOOT_MARKER]: "the boot before" });
  const at = `cut after ${count} of ${disk.events.length} events, seed ${SEED}`;
  try {
    if (existsSync(copy.path(".git"))) copy.checkout = Checkout.open(copy.dir, { cairn: desk.user.sdk });
    await check(copy, count === disk.events.length);
    expect(await copy.run("git", "fsck", "--strict")).toMatchObject({ code: 0 });
  } catch (error) {
    throw Object.assign(error, { message: `${at}: ${error.message}` });
  }
  return copy;
}

/**
 * Runs a command once, and hands `check` what a power cut leaves at each of its steps, and after its end.
 * Gives the last of these, in which nothing unflushed has survived.
 */
async function cutEverywhere(desk, args, check, disk = new Disk(desk.dir)) {
  const { code, stderr } = await record(desk, args, disk);
  expect(code, stderr).toBeOneOf([0, 3]);
  const random = seededRandom();
  // The server has the change, so earlier cuts would not fit it. They have a test of their own.
  const sent = disk.events.findIndex(({ kind }) => kind === "send");
  const steps = disk.steps().filter((count) => count > sent);
  const atEnd = [0.9, 0.5, 0].map((chance) => [disk.events.length, chance]);
  expect(steps.length).toBeGreaterThan(3);
  let copy: Desk;
  for (const cut of [...steps.map((count) => [count, random()]), ...atEnd]) {
    if (copy) rmSync(copy.dir, { recursive: true });
    copy = await checkCut(desk, disk, cut, random, check);
  }
  return copy;
}

/** Someone else has changed, moved and deleted files, and the writer has edited two of them. */
async function bothEdited() {
  const [project, a, b] = await team(START);
  await a.download("a.pdf");
  await b.save({ d: null, moved: null, ...THEIRS });
  for (const path of ["log.md", "moved"]) a.append(path, "mine\n");
  return [project, a];
}

describe.skipIf(process.platform !== "linux" || lacks("strace"))("a power cut at any step", () => {
  const many = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`many/${index}`, `${index}\n`]));

  test("of a checkout with --download leaves every file real after a sync", LONG, async () => {
    const files = { "a.pdf": binary(0), "d/b.pdf": binary(1) };
    const project = await server.project(files);
    const desk = new Desk(server.admin, server.sandbox.folder());
    await cutEverywhere(desk, ["checkout", project.name, ".", "--download"], async (copy) => {
      if (!copy.checkout) await copy.ok("checkout", project.name, ".", "--download");
      expect((await copy.ok("submit", "-m", "Nothing")).paths).toEqual([]);
      expect(copy.files()).toMatchObject(files);
    });
  });

  test.for([
    ["a few", { "log.md": "start\n", "d/e/f": "0" }],
    ["many", { "log.md": "start\n", ...many }],
  ])("of a checkout of %s files is no edit", LONG, async ([, files]) => {
    const project = await server.project(files);
    const desk = new Desk(server.admin, server.sandbox.folder());
    await cutEverywhere(desk, ["checkout", project.name, "."], async (copy, hasEnded) => {
      expect(hasEnded && !copy.checkout).toBe(false);
      copy.checkout ??= (await Desk.open(server.admin, project, copy.dir)).checkout;
      expect((await copy.submit()).paths).toEqual([]);
      expect(copy.files()).toMatchObject(files);
    });
    expect((await project.state()).seq).toBe(1);
  });

  test("of a checkout lets no edit of a torn file land", LONG, async () => {
    const project = await server.project(many);
    const desk = new Desk(server.admin, server.sandbox.folder());
    const disk = new Disk(desk.dir);
    await record(desk, ["checkout", project.name, "."], disk);
    const beforeFlush = disk.events.findIndex(({ isAll }) => isAll);
    await checkCut(desk, disk, [beforeFlush, 1], seededRandom(), async (copy) => {
      const [path, ...others] = Object.keys(many).filter((path) => copy.read(path) !== many[path]);
      copy.append(path, "mine\n");
      expect(paths((await refusal(copy.submit())).conflicts)).toEqual([path]);
      expect((await copy.status()).repaired).toEqual(others.sort());
      expect(copy.files()).toMatchObject({ ...many, [path]: expect.stringContaining("mine\n") });
    });
    expect((await project.state()).seq).toBe(1);
  });

  test("of a sync keeps the edits made before and after it, and adds none", LONG, async () => {
    const [project, a] = await bothEdited();
    const expected = { ...MERGED, plain: `${THEIRS.plain}later\n` };
    const last = await cutEverywhere(a, ["sync"], async (copy) => {
      copy.append("plain", "later\n");
      await copy.sync();
      expect([copy.files(), await copy.changed()]).toEqual([expected, ["log.md", "new/moved", "plain"]]);
    });
    await last.submit();
    expect(await head(project)).toEqual(expected);
  });

  test(
    "of a sync takes an edit along to a new folder, even if the disk loses that folder",
    LONG,
    async () => {
      const [, a] = await bothEdited();
      const disk = new Disk(a.dir);
      await record(a, ["sync"], disk);
      const afterMove = disk.events.findIndex(({ path }) => path === "new/moved") + 1;
      expect(afterMove).toBeGreaterThan(0);
      await checkCut(a, disk, [afterMove, 1, "new"], seededRandom(), async (copy) => {
        await copy.sync();
        expect(copy.files()).toEqual(MERGED);
      });
    },
  );

  test("of a submit lands it once, also if the writer's files were not on the disk yet", LONG, async () => {
    const [project, a] = await bothEdited();
    a.write({ "mine.md": "mine\n" });
    const disk = new Disk(a.dir);
    disk.notFlushed("log.md", START["log.md"]);
    disk.notFlushed("mine.md", "");
    const expected = { ...MERGED, "mine.md": "mine\n" };
    const check = async (copy) => {
      await copy.submit();
      expect([copy.files(), (await project.state()).seq]).toEqual([expected, 3]);
    };
    await cutEverywhere(a, ["submit", "-m", "Edit"], check, disk);
    expect(await head(project)).toEqual(expected);
  });

  test("of a submit before its request lands the files that the cut left, once", LONG, async () => {
    const unreachable = await startProxy(server);
    unreachable.close();
    const env = [`CAIRN_URL=${unreachable.url}`, "CAIRN_RETRY_SECONDS=0"];
    const random = seededRandom();
    const seen = new Set();
    // Each cut may land the change, so each has a project of its own.
    for (let step = 0, steps = [0]; step < steps.length; step++) {
      const [project, a] = await bothEdited();
      a.write({ "mine.md": "mine\n" });
      const disk = new Disk(a.dir);
      disk.notFlushed("mine.md", "");
      const { stderr } = await record(a, ["submit", "-m", "Edit"], disk, env);
      expect(stderr).toContain("Cannot reach");
      steps = [0, ...disk.steps(), disk.events.length].flatMap((count) =>
        [0, 1].map((kept) => [count, kept]),
      );
      await checkCut(a, disk, steps[step], random, async (copy) => {
        // Until the submission is written down, the editor's unflushed file may tear like any other.
        const isWrittenDown = existsSync(copy.path(".git/cairn/submission.json"));
        seen.add(isWrittenDown);
        const expected = { ...MERGED, "mine.md": isWrittenDown ? "mine\n" : copy.read("mine.md") };
        await copy.submit();
        expect([copy.files(), await head(project)]).toEqual([expected, expected]);
        expect((await project.state()).seq).toBe(3);
      });
    }
    expect(seen.size).toBe(2);
  });

  test("of a strict submit, between its refusal and its second request, merges once", LONG, async () => {
    const [project, a] = await bothEdited();
    const proxy = await startProxy(server);
    let submits = 0;
    // The second request never reaches the server, so that every cut fits what the server holds.
    proxy.rule = (start) => {
      if (/^POST \S+\/update/.test(start) && ++submits === 2) return new Promise(() => proxy.close());
    };
    const disk = new Disk(a.dir);
    await record(a, ["submit", "--strict", "-m", "Edit"], disk, [
      `CAIRN_URL=${proxy.url}`,
      "CAIRN_RETRY_SECONDS=0",
    ]);
    expect([submits, (await project.state()).seq]).toEqual([2, 2]);
    const random = seededRandom();
    // Only the last cuts have the second submission written down, and their sync lands it.
    for (const count of [...disk.steps(), disk.events.length]) {
      await checkCut(a, disk, [count, random()], random, async (copy) => {
        await copy.sync();
        expect(copy.files()).toEqual(MERGED);
      });
    }
    expect([await head(project), (await project.state()).seq]).toEqual([MERGED, 3]);
  });

  test("of a sync leaves no torn text of a document behind", LONG, async () => {
    const [, a, b] = await team({});
    await b.save({ "r.pdf": makePdf(["Net revenue rose"]) });
    await b.checkout.sync({ waitText: true });
    await cutEverywhere(a, ["sync"], async (copy) => {
      const { text } = readManifest({ root: copy.dir })?.get("r.pdf") ?? {};
      if (text) expect(copy.read(text)).toBe(b.read(text));
      await copy.sync();
      expect(copy.read("_parsed/r.pdf.txt")).toBe(b.read("_parsed/r.pdf.txt"));
    });
  });

  test("of a download leaves the pointer or the file", LONG, async () => {
    const [, a] = await team(START, 1);
    await cutEverywhere(a, ["download", "a.pdf"], async (copy) => expect(await copy.changed()).toEqual([]));
  });

  const note = (first, last) => `${first}\n${lines("n")}${last}\n`;
  async function clashing() {
    const [, a, b] = await team({ n: note("old", "old") });
    await b.save({ n: note("theirs", "theirs") });
    a.write({ n: note("mine", "old") });
    return a;
  }

  test.for([["sync"], ["submit", "-m", "Edit"]])(
    "of a %s that meets a conflict leaves its versions whole",
    LONG,
    async (args) => {
      await cutEverywhere(await clashing(), args, async (copy) => {
        const [{ base, theirs }] = (await refusal(copy.sync())).conflicts;
        expect(["n", base, theirs].map(copy.read)).toEqual([
          note("mine", "old"),
          note("old", "old"),
          note("theirs", "theirs"),
        ]);
      });
    },
  );

  test.for([
    ["mine", { n: note("mine", "theirs") }, ["n"]],
    ["merged", { n: note("ours", "theirs") }, ["n"]],
    ["theirs", { n: note("theirs", "theirs") }, []],
    ["both", { n: note("theirs", "theirs"), "n (agent-0)": note("mine", "old") }, ["n (agent-0)"]],
  ])("of resolve --%s loses neither side", LONG, async ([resolution, files, changed]) => {
    const a = await clashing();
    await refusal(a.sync());
    if (resolution === "merged") a.write({ "_conflicts/n/merged": files.n });
    await cutEverywhere(a, ["resolve", "n", `--${resolution}`], async (copy, hasEnded) => {
      const open = paths((await copy.status()).conflicts);
      if (hasEnded) expect(open).toEqual([]);
      if (open.length > 0) await copy.resolve(resolution, "n");
      await copy.sync();
      expect([copy.files(), await copy.changed()]).toEqual([files, changed]);
      if (resolution === "merged" || resolution === "theirs")
        expect(await copy.sh("cat .git/cairn/discarded/*/n")).toContain(note("mine", "old"));
    });
  });
});

describe.runIf(process.platform === "linux")("the background flush of a first checkout", () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`f${index}`, `${index}\n`]));

  test("ends by itself, or else a later command makes up for it and leaves edits alone", async () => {
    const [, a] = await team(files, 1);
    await vi.waitUntil(() => !existsSync(a.path(BOOT_MARKER)), { timeout: 60_000 });
    a.write({ [BOOT_MARKER]: readFileSync("/proc/sys/kernel/random/boot_id"), f0: null, f1: "" });
    utimesSync(a.path(BOOT_MARKER), 0, 0);
    expect(await a.submit()).toMatchObject({ paths: ["f0", "f1"], repaired: [] });
    expect(existsSync(a.path(BOOT_MARKER))).toBe(false);
  });
});

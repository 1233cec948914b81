import { hash, randomBytes } from "node:crypto";
import { cpSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { POINTER } from "../checkout/support.ts";
import { workersOf } from "../support/load.ts";
import { BOOK, DECK, MEMO, PARAGRAPHS, rowsWith, useOffice } from "./doors-support.ts";
import { brokenRules, lacksOfficePrograms, libreOffice } from "./support/programs.ts";

describe.skipIf(lacksOfficePrograms())("Office files merge", () => {
  const { server, team, atHead, withBytes, bytesAt } = useOffice();

  async function editAll(a, b) {
    await b.set({ B2: 110 });
    await b.edit("reword", MEMO, ["spring", "summer"]);
    await b.edit("retitle", DECK, [1, "Big market"]);
    await b.submit();
    await a.set({ C4: "Di" });
    await a.edit("reword", MEMO, ["a tenth", "a fifth"]);
    await a.edit("retitle", DECK, [3, "Small team"]);
  }

  async function expectAllMerged(read) {
    expect(await read("rows", BOOK)).toEqual(rowsWith({ B2: 110, C4: "Di" }));
    expect(await read("paragraphs", MEMO)).toEqual([
      "Sales rose in summer. Costs fell by a fifth.",
      PARAGRAPHS[1],
    ]);
    expect(await read("titles", DECK)).toEqual(["Big market", "Product", "Small team"]);
  }

  test.for([[[]], [["--strict"]]])(
    "in a submit %j, and reach real files but not pointers",
    async ([flags]) => {
      const [project, a, b] = await team();
      await editAll(a, b);
      expect((await a.ok("submit", "-m", "Edit", ...flags)).merged).toEqual([BOOK, DECK, MEMO]);
      await expectAllMerged(a.edit);
      await expectAllMerged((action, path) => atHead(action, project, path));
      expect(await a.changed()).toEqual([]);
      await b.checkout.evict([BOOK]);
      await b.sync();
      expect(b.read(BOOK)).toMatch(POINTER);
      expect(b.bytes(MEMO)).toEqual(a.bytes(MEMO));
      expect(await brokenRules([BOOK, MEMO, DECK].map(a.path))).toEqual([[], [], []]);
    },
  );

  test("in a sync by the one-file client, which sends nothing", async () => {
    const alone = join(server.sandbox.folder(), "cairn.cjs");
    cpSync(join(dirname(server.cli), "one-file.cjs"), alone);
    const [project, a, b] = await team();
    await editAll(a, b);
    expect(await a.run(process.execPath, alone, "sync")).toMatchObject({ code: 0 });
    await expectAllMerged(a.edit);
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110 }));
    expect((await a.submit()).paths).toEqual([BOOK, DECK, MEMO]);
    expect(await bytesAt(project, BOOK)).toEqual(a.bytes(BOOK));
  });

  test("when LibreOffice has saved one side", async () => {
    const [project, a, b] = await team();
    await a.set({ B3: 250 });
    const [saved] = await libreOffice([a.path(BOOK)], join(server.sandbox.folder(), "out"));
    cpSync(saved, a.path(BOOK));
    await b.set({ B2: 110 });
    await b.submit();
    await a.ok("submit", "-m", "Edit");
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110, B3: 250 }));
  });

  test("in change sets, where a clash is named and the contract judges the result", async () => {
    const [project] = await team(0);
    const base = await bytesAt(project, BOOK);
    const edited = (cells) => withBytes("set_cells", BOOK, base, cells);
    const send = (bytes) =>
      project.commit({ message: "Edit", base: 1, files: [{ path: BOOK, base64: bytes.toString("base64") }] });
    const noise = () => Array.from({ length: 200 }, () => crypto.randomUUID()).join(" ");
    const [first, second] = [await edited({ C2: noise(), B2: 110 }), await edited({ C3: noise() })];
    await send(first);
    await expect(send(await edited({ B2: 120 }))).rejects.toMatchObject({
      conflicts: [{ path: BOOK, clashes: [{ where: "Model!B2", base: "100", theirs: "110", mine: "120" }] }],
    });
    expect((await send(await edited({ B4: 330 }))).merged).toEqual([BOOK]);
    expect((await atHead("rows", project, BOOK)).map((row) => row[1])).toEqual([
      "Amount",
      110,
      200,
      330,
      "=SUM(B2:B4)",
    ]);
    const limit = Math.max(first.length, second.length) + 1000;
    await server.admin.ok([
      "contract",
      "set",
      `maxFileBytes=${limit}`,
      `maxTextBytes=${limit}`,
      "--project",
      project.name,
    ]);
    await expect(send(second)).rejects.toMatchObject({ code: "contract", violations: [{ path: BOOK }] });
  });

  test("in the undo of a change and of a run, unless a later edit is in the way", async () => {
    const [project, a, b] = await team();
    await editAll(a, b);
    const { seq } = await a.submit();
    await b.sync();
    await b.set({ B3: 210 });
    await b.submit();
    await a.set({ B4: 330 });
    const later = await a.submit();
    await a.ok("undo", "--run", (await b.status()).run);
    await a.sync();
    expect(await a.edit("rows", BOOK)).toEqual(rowsWith({ C4: "Di", B4: 330 }));
    expect(await a.edit("paragraphs", MEMO)).toEqual([
      "Sales rose in spring. Costs fell by a fifth.",
      PARAGRAPHS[1],
    ]);
    expect(await a.edit("titles", DECK)).toEqual(["Market", "Product", "Small team"]);
    await a.ok("undo", String(seq));
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B4: 330 }));
    await b.sync();
    await b.set({ B4: 340 });
    const blocker = await b.submit();
    expect(await a.json("undo", String(later.seq))).toMatchObject({
      exit: 3,
      conflicts: [{ path: BOOK, clashes: [{ where: "Model!B4" }], blockedBy: [{ seq: blocker.seq }] }],
    });
  });

  test("clash by clash with resolve --mine, after a conflict that keeps both versions", async () => {
    const [project, a, b] = await team();
    await editAll(a, b);
    await b.set({ B3: 210 });
    await b.edit("reword", MEMO, ["Monday", "Tuesday"]);
    await b.edit("retitle", DECK, [2, "Their product"]);
    await b.submit();
    await a.set({ B3: 220 });
    await a.edit("reword", MEMO, ["Monday", "Friday"]);
    await a.edit("retitle", DECK, [2, "My product"]);
    const mine = a.bytes(BOOK);
    const { exit, conflicts, hint } = await a.json("submit", "-m", "Edit");
    expect([exit, conflicts.length]).toEqual([3, 3]);
    const conflict = conflicts.find(({ path }) => path === BOOK);
    expect(conflict.clashes).toEqual([{ where: "Model!B3", base: "200", theirs: "210", mine: "220" }]);
    expect([a.bytes(BOOK), a.bytes(conflict.theirs)]).toEqual([mine, b.bytes(BOOK)]);
    expect(a.bytes(conflict.base)).toEqual(await bytesAt(project, BOOK, 1));
    expect(conflict.merged).toBeUndefined();
    expect(hint).toContain("save your own merge");
    await a.ok("resolve", ".", "--mine");
    await a.submit();
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110, B3: 220, C4: "Di" }));
    expect(await atHead("paragraphs", project, MEMO)).toEqual([
      "Sales rose in summer. Costs fell by a fifth.",
      "The board meets on Friday.",
    ]);
    expect(await atHead("titles", project, DECK)).toEqual(["Big market", "My product", "Small team"]);
    expect(existsSync(a.path("_conflicts"))).toBe(false);
  });

  test("for sixteen agents that each fill their own rows at once", async () => {
    const tasks = Array.from({ length: 48 }, (_, at) => `Task ${at + 1}`);
    const [project, ...agents] = await team(16, [["Task", "Hours", "By"], ...tasks.map((task) => [task])]);
    const filled = tasks.map((task, at) => [task, 10 + at, `agent-${at % 16}`]);
    for (const [index, agent] of agents.entries()) {
      const own = filled.flatMap(([, hours, by], at) =>
        at % 16 === index
          ? [
              [`B${at + 2}`, hours],
              [`C${at + 2}`, by],
            ]
          : [],
      );
      await agent.set(Object.fromEntries(own));
    }
    const replies = await Promise.all(agents.map((agent) => agent.ok("submit", "-m", "Fill my rows")));
    expect(replies.map(({ attempts }) => attempts)).toEqual(agents.map(() => 1));
    expect((await atHead("rows", project, BOOK)).slice(1)).toEqual(filled);
  });

  test("while other writers of the project go on", async () => {
    const [project, a, b] = await team();
    await b.set({ B2: 110 });
    await b.submit();
    await a.set({ B3: 210 });
    await a.submit();
    await b.set({ B4: 310 });
    // The merge cannot end while the workers are frozen.
    const workers = workersOf(server);
    const signal = (name) => workers.map((pid) => process.kill(pid, name));
    signal("SIGSTOP");
    const merging = b.submit();
    try {
      await sleep(1000);
      expect((await a.save({ "note.md": "Hello\n" })).seq).toBe(4);
    } finally {
      signal("SIGCONT");
    }
    expect(await merging).toMatchObject({ seq: 5, merged: [BOOK] });
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110, B3: 210, B4: 310 }));
  });

  test("but a client with too little memory gets a conflict", async () => {
    const [, a, b] = await team();
    await b.set({ B2: 110 });
    await b.submit();
    const note = Buffer.from(
      `<note>${randomBytes(1024 ** 2).toString("hex")}${" ".repeat(28 * 1024 ** 2)}</note>`,
    );
    a.write({ [BOOK]: zipSync({ ...unzipSync(a.bytes(BOOK)), "note.xml": note }, { level: 1 }) });
    const env = { CAIRN_RUNTIME: "node", NODE_OPTIONS: "--max-old-space-size=64 --max-semi-space-size=1" };
    expect(await a.user.json(["sync"], { cwd: a.dir, env })).toMatchObject({
      exit: 3,
      conflicts: [{ reason: expect.stringContaining("needs more memory") }],
    });
  });

  const compound = (inside) =>
    Buffer.concat([
      Buffer.from("d0cf11e0a1b11ae1", "hex"),
      Buffer.alloc(504),
      Buffer.from(inside, "utf16le"),
    ]);
  test.for([
    ["is encrypted", () => compound("EncryptedPackage")],
    ["old binary format", () => compound("Workbook")],
    ["is damaged", (bytes) => bytes.subarray(0, bytes.length / 2)],
    [
      "zip bomb",
      () => Buffer.from(zipSync({ "xl/workbook.xml": new Uint8Array(40 * 1024 ** 2) }, { level: 1 })),
    ],
    ["over 100 MiB", (bytes) => Buffer.concat([bytes], 100 * 1024 ** 2 + 1)],
  ])("but a bad version is a plain conflict: %s", async ([reason, spoil]) => {
    const [project, a, b] = await team();
    await b.set({ B2: 110 });
    await b.submit();
    const bad = spoil(a.bytes(BOOK));
    a.write({ [BOOK]: bad });
    const { exit, conflicts, hint } = await a.json("submit", "-m", "Edit");
    expect([exit, conflicts[0].reason]).toEqual([3, expect.stringContaining(reason)]);
    expect(hint).toContain("to keep your file");
    const files = [{ path: BOOK, lfs: { oid: hash("sha256", bad), size: bad.length } }];
    await expect(project.commit({ message: "Edit", base: 1, files })).rejects.toThrow(reason);
    expect([a.bytes(BOOK).equals(bad), a.bytes(conflicts[0].theirs)]).toEqual([true, b.bytes(BOOK)]);
    await a.resolve("theirs", BOOK);
    expect(a.bytes(BOOK)).toEqual(await bytesAt(project, BOOK));
  });
});

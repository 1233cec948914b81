import { existsSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { describe, expect, test } from "vitest";
import { binary, lines, POINTER, useServer } from "../checkout/support.ts";
import { crashAt } from "../support/crash.ts";
import { textOf } from "../support/server.ts";
import { failure } from "./support.ts";

const { server, team, head } = useServer();
const LOG = "reports/log.md";
const START = { [LOG]: "- start\n", "reports/q1.md": lines("q1"), "notes.md": lines("note") };

/** A project whose `reports` are under review, and an agent's checkout of it. */
async function setUp(files = START) {
  const [project, desk] = await team(files, 1);
  await server.admin.ok(["contract", "set", "review=reports", "--project", project.name]);
  const propose = async (options) => {
    const error = await failure(desk.submit(options));
    expect(error.code, error.message).toBe("proposed");
    return error.proposal;
  };
  const change = async (...files) =>
    project.commit({ message: "Theirs", base: (await project.state()).seq, files });
  const expectClean = async () => {
    await desk.sync();
    expect(await desk.status()).toEqual(expect.not.objectContaining({ proposals: expect.anything() }));
    expect(await desk.changed()).toEqual([]);
    expect(desk.files()).toEqual(await head(project));
  };
  return { project, desk, propose, change, expectClean };
}

describe("the author's checkout", () => {
  test("proposes, revises, lands other work, and is clean once accepted", async () => {
    const { project, desk, expectClean } = await setUp();
    desk.append("notes.md", "draft\n");
    const { proposal: id } = await desk.ok("submit", "--propose", "-m", "Draft");
    expect(await desk.ok("status")).toMatchObject({
      seq: 1,
      changed: [],
      proposals: [{ id, status: "open", paths: ["notes.md"] }],
    });
    expect(await desk.ok("submit", "--propose", "-m", "Again")).toMatchObject({ proposal: id });
    expect(await desk.save({ "other.md": "o\n" })).toMatchObject({ seq: 2, paths: ["other.md"] });

    desk.append("notes.md", "more\n");
    desk.write({ "third.md": "t\n" });
    expect(await desk.changed()).toEqual(["notes.md", "third.md"]);
    expect(await desk.json("submit", "-m", "More")).toMatchObject({
      exit: 7,
      code: "proposed",
      proposal: id,
      head: { seq: 3 },
    });
    const admin = (...args) => server.admin.json([...args, "--project", project.name]);
    expect((await admin("proposal", "list")).proposals).toMatchObject([
      { id, revision: 2, message: "More", paths: ["notes.md"] },
    ]);
    expect((await admin("proposal", "show", id)).patch).toContain("+draft\n+more\n");
    expect((await admin("proposal", "file", id, "notes.md")).text).toBe(desk.read("notes.md"));
    expect(await desk.json("proposal", "accept", id)).toMatchObject({ exit: 4 });
    expect(await admin("proposal", "accept", id)).toMatchObject({ exit: 0, seq: 4 });
    expect((await desk.ok("sync")).proposals).toMatchObject([{ id, status: "accepted", seq: 4 }]);
    await expectClean();
    expect(desk.read("notes.md")).toBe(`${lines("note")}draft\nmore\n`);
    for (const args of [["log"], ["blame", "notes.md"]])
      expect((await server.admin.run([...args, "--project", project.name])).stdout).toContain(
        `accepted by ${userInfo().username}`,
      );
  });

  test("hears a rejection's reason, keeps the files, and sends them again only once they change", async () => {
    const { project, desk, propose } = await setUp();
    desk.write({ "reports/new.md": "Margin: 12%\n", "notes.md": "see new\n" });
    const id = await propose();
    await project.rejectProposal(id, { reason: "It is 21%" });
    expect((await desk.user.run(["sync"], { cwd: desk.dir })).stdout).toContain(
      `Rejected by ${userInfo().username}: It is 21%`,
    );
    expect(await desk.submit()).toMatchObject({
      seq: 1,
      paths: [],
      proposals: [{ id, status: "rejected", reason: "It is 21%" }],
    });
    expect(desk.files()).toMatchObject({ "reports/new.md": "Margin: 12%\n", "notes.md": "see new\n" });
    await project.rejectProposal((await desk.submit({ propose: true })).proposal, { reason: "Still no" });
    desk.write({ "reports/new.md": "Margin: 21%\n" });
    const second = await propose();
    expect((await desk.status()).proposals).toMatchObject([
      { id: second, paths: ["notes.md", "reports/new.md"] },
    ]);
  });

  test("hears a rejection's reason also when the file is in conflict", async () => {
    const { project, desk, propose, change } = await setUp({ "reports/q1.md": "Margin: 12%\n" });
    desk.write({ "reports/q1.md": "Margin: 15%\n" });
    const id = await propose();
    await change({ path: "reports/q1.md", text: "Margin: 21%\n" });
    await project.rejectProposal(id, { reason: "I mended it\nKeep mine" });
    const { stderr } = await desk.user.run(["sync"], { cwd: desk.dir });
    expect(stderr).toContain(`Rejected by ${userInfo().username}: I mended it\n    > Keep mine\n`);
    for (const command of [["sync"], ["submit", "-m", "Again", "reports/q1.md"]])
      expect(await desk.json(...command)).toMatchObject({ exit: 3, proposals: [{ id, status: "rejected" }] });
  });

  test("is decided by the command that `show` prints for one of its files", async () => {
    const { project, desk, propose } = await setUp();
    const admin = (...args) => server.admin.run([...args]);
    desk.append(LOG, "- one\n");
    const id = await propose();
    await admin("proposal", "show", id, "--project", project.name);
    desk.append("reports/q1.md", "more\n");
    desk.append(LOG, "- two\n");
    await propose();
    const { stdout } = await admin("proposal", "show", id, LOG, "--project", project.name);
    const words = stdout
      .match(/`cairn (proposal accept [^`]+)`/)[1]
      .replaceAll("'", "")
      .split(" ");
    expect(await server.admin.ok(words)).toMatchObject({ paths: [LOG], proposal: { status: "open" } });
  });

  test("never lets a hook land what was rejected or withdrawn", async () => {
    const { project, desk } = await setUp();
    desk.append("notes.md", "bad\n");
    await project.rejectProposal((await desk.submit({ propose: true })).proposal, { reason: "No" });
    await desk.sync();
    desk.append("notes.md", "still bad\n");
    const { proposal } = await desk.submit({ unattended: true });
    await project.withdrawProposal(proposal);
    expect(await desk.submit({ unattended: true })).toMatchObject({ seq: 1, paths: [] });
    expect(await desk.submit()).toMatchObject({ seq: 2, paths: ["notes.md"], proposal: undefined });
  });

  test("drops a file that is taken back, follows one that is renamed, and withdraws when none is left", async () => {
    const { project, desk } = await setUp();
    desk.write({ "a.md": lines("a"), "b.md": "b\n" });
    const { proposal: id } = await desk.submit({ propose: true });
    desk.move("a.md", "c.md");
    rmSync(desk.path("b.md"));
    await desk.submit({ unattended: true });
    expect(await project.proposal(id)).toMatchObject({ revision: 2, paths: ["c.md"] });
    rmSync(desk.path("c.md"));
    await desk.submit();
    expect([(await project.proposal(id)).status, (await project.state()).seq]).toEqual(["withdrawn", 1]);
  });

  test("follows a file that others move and edit", async () => {
    const { project, desk, propose, change, expectClean } = await setUp();
    desk.append("reports/q1.md", "mine\n");
    const id = await propose();
    await change({ path: "reports/one.md", from: "reports/q1.md" });
    await desk.sync();
    await change({ path: "reports/one.md", replace: { old: "line 0", new: "LINE 0" } });
    await desk.sync();
    expect(await desk.status()).toMatchObject({ changed: [], proposals: [{ paths: ["reports/one.md"] }] });
    await project.acceptProposal(id, { paths: ["reports/one.md"] });
    await expectClean();
    expect(desk.read("reports/one.md")).toBe(`${lines("q1").replace("line 0", "LINE 0")}mine\n`);
  });

  test("lands other work while a proposed file is in conflict, and revises once that is resolved", async () => {
    const { project, desk, propose, change, expectClean } = await setUp();
    desk.replace("reports/q1.md", "line 1", "mine");
    const id = await propose();
    await change({ path: "reports/q1.md", replace: { old: "line 1", new: "theirs" } });
    expect(await failure(desk.sync())).toMatchObject({ code: "conflict" });
    expect(await desk.save({ "x.md": "x" })).toMatchObject({ paths: ["x.md"] });
    await desk.resolve("mine", "reports/q1.md");
    expect(await propose()).toBe(id);
    await project.acceptProposal(id);
    await expectClean();
    expect(desk.read("reports/q1.md")).toContain("q1 mine");
  });

  test("keeps large files real, and takes a partial acceptance", async () => {
    const { project, desk, propose, expectClean } = await setUp();
    desk.write({ "reports/a.bin": binary("a", 2_000_000), "reports/b.bin": binary("b"), "notes.md": null });
    const id = await propose();
    expect(Buffer.from(await project.readProposed(id, "reports/a.bin")).toString()).toBe(
      binary("a", 2_000_000),
    );
    await project.acceptProposal(id, { paths: ["reports/a.bin", "notes.md"] });
    desk.write({ "reports/b.bin": binary("c") });
    expect(await propose()).toBe(id);
    expect(await project.proposal(id)).toMatchObject({ paths: ["reports/b.bin"] });
    await project.proposalDiff(id);
    await project.acceptProposal(id);
    await expectClean();
    expect(desk.read("reports/a.bin")).not.toMatch(POINTER);
  });

  test("does not double an append that the user's own `git pull` has brought", async () => {
    const { project, desk, propose, change, expectClean } = await setUp();
    desk.append(LOG, "- mine\n");
    const id = await propose();
    await change({ path: LOG, append: "- theirs\n" });
    await project.acceptProposal(id);
    await desk.sh("git checkout -q . && git pull -q");
    desk.append(LOG, "- later\n");
    await project.acceptProposal(await propose());
    await expectClean();
    expect(desk.read(LOG)).toBe("- start\n- theirs\n- mine\n- later\n");
  });

  test.each(["submit:written-down", "submit:answered", "sync:received"])(
    "proposes once when killed at %s",
    async (point) => {
      const { project, desk, expectClean } = await setUp();
      desk.append(LOG, "- mine\n");
      const killed = await desk.user.run(["submit", "--propose", "-m", "Log"], {
        cwd: desk.dir,
        env: crashAt(point),
      });
      expect(killed.signal).toBe("SIGKILL");
      // It may be accepted before its author has heard of it.
      for (let round = 0; round < 2; round++) {
        for (const { id } of (await project.proposals()).proposals) await project.acceptProposal(id);
        await desk.sync();
      }
      await expectClean();
      expect(desk.read(LOG)).toBe("- start\n- mine\n");
    },
  );

  const SEEDS = Number(process.env.CAIRN_TEST_SEEDS ?? 2);
  test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
    "lands each appended line once, in any order of events (seed %i)",
    async (seed) => {
      const { project, desk, change, expectClean } = await setUp({
        [LOG]: "- start\n",
        "reports/b.log": "- start\n",
      });
      let state = seed * 7919 + 1;
      const pick = (items) => {
        state = (state * 48271) % 2147483647;
        return items[state % items.length];
      };
      const written = { [LOG]: ["- start"], "reports/b.log": ["- start"] };
      const line = (path, step) => `${written[path][written[path].push(`- entry ${step}`) - 1]}\n`;
      const open = async () => (await project.proposals()).proposals;
      const submit = () => desk.submit({ unattended: true });
      const steps = [
        (path, step) => desk.append(path, line(path, step)),
        (path, step) => desk.append(path, line(path, step)),
        (path, step) => change({ path, append: line(path, step) }),
        submit,
        submit,
        () => desk.sync(),
        async () => {
          for (const { id, revision, paths } of await open())
            await project.acceptProposal(id, { revision, paths: pick([paths, paths.slice(0, 1)]) });
        },
      ];
      for (let step = 0; step < 30; step++) await pick(steps)(pick(Object.keys(written)), step);
      await submit();
      for (const { id, revision } of await open()) await project.acceptProposal(id, { revision });
      await expectClean();
      for (const [path, expected] of Object.entries(written))
        expect((await textOf(project, path)).trimEnd().split("\n").sort()).toEqual(expected.sort());
    },
  );
});

describe("work that cannot land", () => {
  const KEY = `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${"MIIEowIBAAKCAQEA".repeat(8)}\n-----END RSA PRIVATE KEY-----\n`;

  test("is kept at an agent's last turn, without its secrets, and is withdrawn once it lands", async () => {
    const [project, desk, other] = await team({ "a.md": "one\n" });
    await other.save({ "a.md": "theirs\n" });
    desk.write({ "a.md": "mine\n", "fine.md": "f\n", ".mcp.json": "{}", ".env": "K=1", "key.txt": KEY });
    const hook = (name) => desk.user.run(["hook", name], { cwd: desk.dir, input: "{}" });
    expect([(await hook("stop")).code, (await project.proposals()).proposals]).toEqual([2, []]);
    const { stderr } = await hook("end");
    await hook("end");
    const { proposals } = await project.proposals({ status: "all" });
    expect(proposals).toMatchObject([{ kept: true, revision: 1, paths: [".mcp.json", "a.md"] }]);
    const [{ id }] = proposals;
    expect(stderr).toContain(id);
    expect(await textOf(project, "fine.md")).toBe("f\n");
    expect((await project.proposalDiff(id)).conflicts).toMatchObject([{ path: "a.md" }]);
    expect(Buffer.from(await project.readProposed(id, "a.md")).toString()).toBe("mine\n");

    await project.acceptProposal(id, { paths: [".mcp.json"] });
    await desk.resolve("mine", "a.md");
    expect(await desk.submit()).toMatchObject({ paths: ["a.md"] });
    expect([(await project.proposal(id)).status, await desk.changed()]).toEqual(["withdrawn", []]);

    desk.write({ ".mcp.json": "{ }" });
    await hook("end");
    expect(await failure(desk.submit())).toMatchObject({ code: "contract" });
    expect((await project.proposals()).proposals).toMatchObject([{ kept: true, paths: [".mcp.json"] }]);
  });

  test.each([
    ["gained a secret", KEY],
    ["outgrown the limit", "\0".repeat(200_000)],
  ])(
    "keeps what was proposed of a file that has since %s, and saves the others' edits",
    async (_, unsavable) => {
      const [project, desk] = await team({ "a.md": "one\n", "b.md": "one\n" });
      await project.amendContract({ maxFileBytes: 100_000 });
      desk.write({ "a.md": "draft\n", "b.md": "draft\n" });
      const { proposal: id } = await desk.submit({ propose: true });
      desk.write({ "a.md": unsavable, "b.md": "second draft\n" });
      await desk.user.run(["hook", "end"], { cwd: desk.dir, input: "{}" });
      await project.acceptProposal(id);
      expect([await textOf(project, "a.md"), await textOf(project, "b.md")]).toEqual([
        "draft\n",
        "second draft\n",
      ]);
      expect(desk.read("a.md")).toBe(unsavable);
    },
  );

  test("a revision keeps a deletion whose name is back but left out, and a file in a folder that is now ignored", async () => {
    const [project, desk] = await team({ "d.md": "old\n" });
    desk.write({ "d.md": null, "a.md": "draft\n", "out/r.md": "result\n" });
    const { proposal: id } = await desk.submit({ propose: true });
    desk.write({ "d.md": KEY, "a.md": "second draft\n", ".gitignore": "out/\n" });
    await desk.submit({ unattended: true });
    expect(await project.proposal(id)).toMatchObject({ revision: 2, paths: ["a.md", "d.md", "out/r.md"] });
    await project.acceptProposal(id);
    expect((await server.admin.checkout(project)).files()).toEqual({
      ".gitignore": "out/\n",
      "a.md": "second draft\n",
      "out/r.md": "result\n",
    });
  });

  test("never brings back a purged file", async () => {
    const [project, desk, other] = await team({ "a.md": "one\n", "pay.md": "wages\n" });
    desk.write({ "a.md": "mine\n", "pay.md": "wages\nmore\n" });
    await other.save({ "a.md": "theirs\n" });
    await project.purge("pay.md");
    await desk.user.run(["hook", "end"], { cwd: desk.dir, input: "{}" });
    expect((await project.proposals()).proposals).toMatchObject([{ kept: true, paths: ["a.md"] }]);
    expect(desk.read("pay.md")).toBe("wages\nmore\n");
  });

  test.each(["open", "rejected"])("still waits for a person if its proposal is %s", async (status) => {
    const [project, desk, other] = await team({ "a.md": "one\n" });
    const end = () => desk.user.run(["hook", "end"], { cwd: desk.dir, input: "{}" });
    desk.write({ "a.md": "draft\n" });
    const { proposal: first } = await desk.submit({ propose: true });
    if (status === "rejected") await project.rejectProposal(first, { reason: "No" });
    await other.save({ "a.md": "theirs\n" });
    desk.write({ "a.md": "second draft\n" });
    await end();
    const [{ id }] = (await project.proposals()).proposals;
    expect(Buffer.from(await project.readProposed(id, "a.md")).toString()).toBe("second draft\n");
    await desk.resolve("mine", "a.md");
    await end();
    expect(await textOf(project, "a.md")).toBe("theirs\n");
    await project.proposalDiff(id);
    await project.acceptProposal(id);
    expect(await textOf(project, "a.md")).toBe("second draft\n");
  });

  test("is kept when a run ends, and a run under review leaves its folder at the head for the next", async () => {
    const { project } = await setUp();
    const run = (script, ...flags) =>
      server.admin.json(["run", project.name, ...flags, "--", "sh", "-c", script]);
    const outside = await run("echo a > a.md; echo b > b.md; echo K=1 > .env", "--path", "a.md");
    expect(outside).toMatchObject({ exit: 4, paths: ["a.md"], proposals: [{ kept: true, paths: ["b.md"] }] });
    rmSync(outside.dir, { recursive: true });
    await project.acceptProposal(outside.proposal);
    expect(await textOf(project, "b.md")).toBe("b\n");

    const first = await run(`echo - one >> ${LOG}; echo new > reports/new.md`);
    expect(first).toMatchObject({ exit: 7, code: "proposed", paths: [] });
    const second = await run(`echo - two >> ${LOG}`);
    expect(second).toMatchObject({ exit: 7, warm: true, proposals: [{ paths: [LOG] }] });
    expect(existsSync(`${second.dir}/reports/new.md`)).toBe(false);
    for (const { proposal } of [first, second]) await project.acceptProposal(proposal);
    expect(await textOf(project, LOG)).toBe("- start\n- one\n- two\n");
  });

  test("under review, a turn's end proposes, and the next start tells of a rejection", async () => {
    const { project, desk } = await setUp();
    desk.append(LOG, "- mine\n");
    const hook = (name) => desk.user.run(["hook", name], { cwd: desk.dir, input: "{}" });
    expect((await hook("stop")).code).toBe(0);
    const [{ id }] = (await project.proposals()).proposals;
    await project.rejectProposal(id, { reason: "Wrong log" });
    expect((await hook("start")).stdout).toContain("Wrong log");
  });
});

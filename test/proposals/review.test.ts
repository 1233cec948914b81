import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { failure, member, reviewed } from "./support.ts";

const server = sharedServer();
const Q1 = "reports/q1.md";
const KEY = `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${"MIIEowIBAAKCAQEA".repeat(8)}\n-----END RSA PRIVATE KEY-----\n`;

describe("review", () => {
  test("makes an agent's whole change wait, and leaves people and other paths alone", async () => {
    const { owner, agent, user } = await reviewed(server);
    const files = [
      { path: Q1, text: "ONE\ntwo\nthree\n" },
      { path: "notes.md", text: "n\n" },
    ];
    const reply = await user.http("POST", owner.route("/changes"), { message: "Mend", base: 1, files });
    const { code, proposal } = await reply.json();
    expect([reply.status, code, (await owner.state()).seq]).toEqual([202, "proposed", 1]);
    expect((await owner.proposals()).proposals).toMatchObject([
      { id: proposal, status: "open", actor: { name: "analyst" }, message: "Mend", paths: ["notes.md", Q1] },
    ]);
    expect(await agent.commit({ message: "Free", files: [{ path: "x.md", text: "x" }] })).toMatchObject({
      seq: 2,
    });
    await owner.commit({ message: "Mine", base: 1, files: [{ path: Q1, text: "one\ntwo\nTHREE\n" }] });

    const shown = await owner.proposalDiff(proposal);
    expect(shown).toMatchObject({ from: 3, conflicts: [], mayDecide: true });
    expect(shown.patch).toContain("-one\n+ONE\n two\n THREE\n");
    expect(await owner.acceptProposal(proposal)).toMatchObject({
      seq: 4,
      merged: [Q1],
      proposal: { status: "accepted" },
    });
    expect(await textOf(owner, Q1)).toBe("ONE\ntwo\nTHREE\n");
    const recorded = { seq: 4, actor: { name: "analyst" }, proposal, acceptedBy: { kind: "person" } };
    expect((await owner.log()).changes[0]).toMatchObject(recorded);
    expect((await owner.blame(Q1)).changes).toContainEqual(expect.objectContaining({ proposal }));
  });

  test.each([
    ["a move in", { path: "reports/n.md", from: "n.md" }],
    ["a move out", { path: "q1.md", from: Q1 }],
    ["an append", { path: Q1, append: "four\n" }],
    ["an edit", { path: Q1, replace: { old: "two", new: "2" } }],
    ["a deletion", { path: Q1, delete: true }],
    ["a new mode", { path: Q1, text: "one\ntwo\nthree\n", executable: true }],
    ["a link", { path: "reports/link", symlink: "../n.md" }],
    ["a binary file", { path: "reports/a.bin", base64: "AAEC" }],
  ])("holds back %s, which lands as a person's would", async (_, file) => {
    const { owner, propose } = await reviewed(server, { "n.md": "note\n" });
    const twin = await server.project({ [Q1]: "one\ntwo\nthree\n", "n.md": "note\n" });
    await twin.commit({ message: "Direct", base: 1, files: [file] });
    await owner.acceptProposal(await propose([file]));
    expect((await owner.diff()).files).toEqual((await twin.diff()).files);
  });

  test("binds an edit that follows its file into a reviewed folder", async () => {
    const { owner, propose } = await reviewed(server, { "n.md": "a\nb\n" });
    await owner.commit({ message: "Move", files: [{ path: "reports/n.md", from: "n.md" }] });
    const id = await propose([{ path: "n.md", text: "a\nB\n" }], { base: 1 });
    expect((await owner.proposal(id)).paths).toEqual(["reports/n.md"]);
  });

  test("binds undo and restore, and an accepted undo counts as one", async () => {
    const { owner, agent } = await reviewed(server);
    await owner.commit({ message: "More", files: [{ path: Q1, append: "four\n" }] });
    expect((await agent.undo({ seq: 2, dryRun: true })).paths).toEqual([Q1]);
    const undo = () => failure(agent.undo({ seq: 2 }, { id: "once" }));
    const [first, rival] = [await undo(), await failure(agent.undo({ seq: 2 }))];
    expect(await failure(agent.restore({ paths: [Q1], at: 1 }))).toMatchObject({ code: "proposed" });
    await owner.acceptProposal(first.proposal);
    expect(await undo()).toMatchObject({ code: "proposed", proposal: first.proposal });
    expect(await owner.undo({ seq: 2 })).toMatchObject({ undoneBy: 3 });
    expect(await failure(owner.acceptProposal(rival.proposal))).toMatchObject({ code: "conflict" });
  });

  test("refuses an agent's push with the way to propose", async () => {
    const { owner, user } = await reviewed(server);
    const clone = await user.clone(owner);
    await clone.commit({ [Q1]: "pushed\n" });
    const { code, stderr } = await clone.run("git", "push");
    expect([code, (await owner.state()).seq]).toEqual([1, 1]);
    expect(stderr).toContain("cairn submit --propose");
  });

  test("cannot be lifted or got round by an agent, or by a token that it mints", async () => {
    const { owner, user } = await reviewed(server);
    const { token } = await user.sdk.createToken({ name: "helper", projects: [owner.name] });
    const dir = server.sandbox.folder();
    writeFileSync(join(dir, "q1.md"), "mine\n");
    for (const who of [user, server.user(token)]) {
      const project = who.sdk.project(owner.name);
      const change = { message: "Mine", files: [{ path: Q1, append: "x\n" }] };
      expect(await failure(project.commit(change))).toMatchObject({ code: "proposed" });
      expect(await failure(project.amendContract({ review: [] }))).toMatchObject({ code: "forbidden" });
      expect(await failure(project.fork(`${owner.name}-fork`))).toMatchObject({ code: "forbidden" });
    }
    // An import makes a project of its own, so it never writes into one that is under review.
    const importAs = (who) => who.json(["create", owner.name, "--from", dir]);
    expect([await importAs(user), await importAs(server.admin)]).toMatchObject([
      { code: "forbidden" },
      { code: "exists" },
    ]);
    expect((await owner.state()).seq).toBe(1);
  });

  test("gives a retry its first answer, even once it is accepted and review is lifted", async () => {
    const { owner, propose } = await reviewed(server);
    const send = () => propose([{ path: Q1, append: "four\n" }], { base: 1 }, { id: "key" });
    const ids = await Promise.all([send(), send(), send()]);
    await owner.acceptProposal(ids[0]);
    await owner.amendContract({ review: [] });
    expect(new Set([...ids, await send()]).size).toBe(1);
    expect(await textOf(owner, Q1)).toBe("one\ntwo\nthree\nfour\n");
  });
});

describe("deciding", () => {
  test("is for a person who may write those paths", async () => {
    const { owner, agent, propose } = await reviewed(server);
    const id = await propose([
      { path: Q1, text: "x" },
      { path: "legal.md", text: "y" },
    ]);
    await owner.amendContract({ protected: ["legal.md"] });
    const [reader, writer] = [await member(server, owner, "r", "read"), await member(server, owner, "w")];
    const other = (await server.agent(owner, "other")).sdk.project(owner.name);
    for (const who of [agent, other, reader, writer]) {
      expect((await who.proposals({ waiting: true })).proposals).toEqual([]);
      expect(await who.proposalDiff(id)).toMatchObject({ mayDecide: false, total: 2 });
      expect(await failure(who.acceptProposal(id))).toMatchObject({ code: "forbidden" });
      expect(await failure(who.rejectProposal(id, { reason: "No" }))).toMatchObject({ code: "forbidden" });
      if (who !== agent) expect(await failure(who.withdrawProposal(id))).toMatchObject({ code: "forbidden" });
    }
    const stranger = (await server.agent(await server.project(), "stranger")).sdk.project(owner.name);
    expect(await failure(stranger.readProposed(id, Q1))).toMatchObject({ status: 404 });
    expect(await writer.acceptProposal(id, { paths: ["reports/"] })).toMatchObject({ paths: [Q1] });
    expect((await owner.proposals({ waiting: true })).proposals).toMatchObject([
      { id, revision: 2, paths: ["legal.md"] },
    ]);
    expect(await agent.withdrawProposal(id)).toMatchObject({ status: "withdrawn" });
    expect(await failure(owner.acceptProposal(id))).toMatchObject({ code: "stale-base" });
  });

  test("lands only the revision that was shown", async () => {
    const { owner, propose } = await reviewed(server);
    const id = await propose([{ path: Q1, text: "harmless\n" }]);
    await owner.proposalDiff(id);
    await propose([{ path: Q1, text: "swapped\n" }], { propose: true, revises: id });
    for (const body of [{}, { revision: 1 }])
      expect(await failure(owner.acceptProposal(id, body))).toMatchObject({ code: "stale-base" });
    expect((await owner.proposalDiff(id)).patch).toContain("+swapped");
    await owner.acceptProposal(id);
    expect(await textOf(owner, Q1)).toBe("swapped\n");
  });

  test("takes a look at one file for a look at that revision, but never at a later one", async () => {
    const { owner, propose } = await reviewed(server);
    const draft = (text) => [
      { path: Q1, text },
      { path: "cover.md", text: "c\n" },
    ];
    const id = await propose(draft("harmless\n"));
    await owner.readProposed(id, Q1);
    await propose(draft("swapped\n"), { propose: true, revises: id });
    await owner.readProposed(id, "cover.md");
    await owner.proposalDiff(id, { path: "cover.md" });
    expect(await failure(owner.acceptProposal(id))).toMatchObject({ code: "stale-base" });
    await owner.proposalDiff(id);
    expect(await owner.acceptProposal(id)).toMatchObject({ seq: 2 });
  });

  test("needs no body over HTTP, unless a field is required", async () => {
    const { owner, propose } = await reviewed(server);
    const post = async (verb) => {
      const id = await propose([{ path: Q1, append: `${verb}\n` }]);
      return (await server.admin.http("POST", owner.route(`/proposals/${id}/${verb}`))).json();
    };
    expect(await post("accept")).toMatchObject({ seq: 2 });
    expect(await post("withdraw")).toMatchObject({ status: "withdrawn" });
    expect(await post("reject")).toMatchObject({
      code: "invalid",
      detail: expect.stringContaining("reason"),
    });
  });

  test("lets each of two people accept a part of what both were shown", async () => {
    const { owner, propose } = await reviewed(server);
    const second = await member(server, owner, "second");
    const id = await propose(["a", "b", "c"].map((name) => ({ path: `reports/${name}`, text: name })));
    for (const who of [owner, second]) await who.proposalDiff(id);
    const parts = () =>
      Promise.all([
        owner.acceptProposal(id, { paths: ["reports/a"] }),
        second.acceptProposal(id, { paths: ["reports/b"] }),
      ]);
    const seqs = (await parts()).map(({ seq }) => seq);
    expect([seqs.toSorted(), (await parts()).map(({ seq }) => seq)]).toEqual([[2, 3], seqs]);
    for (const who of [owner, second])
      expect(await who.acceptProposal(id)).toMatchObject({ seq: 4, paths: ["reports/c"] });
  });

  test("takes both names of a moved file, and each of two appends", async () => {
    const { owner, propose } = await reviewed(server, { "reports/log.bat": "0\n" });
    const log = (append) => ({ path: "reports/log.bat", append });
    const [one, two] = [await propose([{ path: "q.md", from: Q1 }, log("1\n")]), await propose([log("1\n")])];
    expect((await owner.acceptProposal(one, { paths: ["q.md"] })).paths).toEqual(["q.md", Q1]);
    for (const id of [two, one]) await owner.acceptProposal(id);
    expect(await textOf(owner, "reports/log.bat")).toBe("0\n1\n1\n");
  });

  test("shows conflicts beside what can land, and follows a move", async () => {
    const { owner, propose } = await reviewed(server, { "a.md": "a\nb\nc\n" });
    const id = await propose([
      { path: Q1, text: "mine\ntwo\nthree\n" },
      { path: "a.md", text: "A\nb\nc\n" },
      { path: "claim", text: "x", create: true },
    ]);
    const files = [
      { path: Q1, text: "theirs\ntwo\nthree\n" },
      { path: "b.md", from: "a.md" },
      { path: "claim", text: "x" },
    ];
    await owner.commit({ message: "Meanwhile", base: 1, files });
    const shown = await owner.proposalDiff(id);
    expect(shown.files.map(({ path }) => path)).toEqual(["b.md", "claim", Q1]);
    expect(shown.conflicts).toMatchObject([
      { path: "claim" },
      { path: Q1, clashes: [{ mine: expect.stringContaining("mine") }] },
    ]);
    expect(Buffer.from(await owner.readProposed(id, Q1)).toString()).toBe("mine\ntwo\nthree\n");
    expect(await failure(owner.acceptProposal(id))).toMatchObject({ code: "conflict" });
    expect(await failure(owner.acceptProposal(id, { paths: ["nope"] }))).toMatchObject({ code: "not-found" });
    await owner.acceptProposal(id, { paths: ["b.md"] });
    expect(await textOf(owner, "b.md")).toBe("A\nb\nc\n");
    expect(await owner.rejectProposal(id, { reason: "Too late" })).toMatchObject({
      status: "rejected",
      reason: "Too late",
    });
    expect((await owner.events({ since: 0 })).events.map(({ type }) => type)).toEqual(
      ["opened", "accepted", "rejected"].map((type) => `proposal.${type}`),
    );
  });

  test("has one outcome when many accept, reject, withdraw and revise at once", async () => {
    const { owner, agent, propose } = await reviewed(server);
    const second = await member(server, owner, "second");
    let expected = "one\ntwo\nthree\n";
    for (let round = 0; round < 12; round++) {
      const id = await propose([{ path: Q1, append: `${round}\n` }]);
      const rival = [
        () => second.acceptProposal(id, { revision: 1 }),
        () => second.rejectProposal(id, { reason: "No" }),
        () => agent.withdrawProposal(id),
        () => agent.propose({ message: "Again", revises: id, files: [{ path: Q1, append: "revised\n" }] }),
      ][round % 4];
      const delayed = new Promise((done) => setTimeout(done, round)).then(rival);
      const [mine, theirs] = await Promise.allSettled([owner.acceptProposal(id, { revision: 1 }), delayed]);
      if (round % 4 === 0) expect(theirs.value.seq).toBe(mine.value.seq);
      else expect([mine, theirs].flatMap(({ reason }) => reason?.code ?? [])).toEqual(["stale-base"]);
      if (mine.value) expected += `${round}\n`;
      expect((await owner.proposal(id)).status === "accepted").toBe(mine.value !== undefined);
      expect(await textOf(owner, Q1)).toBe(expected);
    }
  });
});

describe("the contract", () => {
  test("is checked when a proposal is made, and again when it is accepted", async () => {
    const { owner, agent, propose } = await reviewed(server);
    const key = [{ path: "reports/key.txt", text: KEY }];
    for (const rest of [{}, { propose: true }, { propose: true, keep: true }])
      expect(await failure(agent.commit({ message: "Key", files: key, ...rest }))).toMatchObject({
        code: "contract",
      });
    const limited = (await server.agent(owner, "limited", { paths: ["notes"] })).sdk.project(owner.name);
    expect(
      await failure(limited.propose({ message: "Out", files: [{ path: "a", text: "a" }] })),
    ).toMatchObject({ code: "forbidden" });
    expect((await owner.proposals({ status: "all" })).proposals).toEqual([]);

    await owner.amendContract({ secrets: "allow" });
    expect(await failure(agent.propose({ message: "Key", files: key, keep: true }))).toMatchObject({
      code: "contract",
    });
    const id = await propose(key);
    await owner.amendContract({ secrets: "refuse" });
    expect((await owner.proposalDiff(id)).conflicts).toMatchObject([
      { reason: expect.stringContaining("Refused") },
    ]);
    expect(await failure(owner.acceptProposal(id))).toMatchObject({ violations: [{ rule: "secrets" }] });
    expect(await failure(owner.rejectProposal(id, { reason: KEY }))).toMatchObject({ code: "contract" });
    expect(await owner.rejectProposal(id, { reason: "It holds a key" })).toMatchObject({
      status: "rejected",
    });
  });

  test("a change of nothing is no proposal, and bad input is refused", async () => {
    const { owner, agent, propose } = await reviewed(server);
    const same = { message: "Same", base: 1, files: [{ path: Q1, text: "one\ntwo\nthree\n" }] };
    expect(await agent.propose(same)).toEqual({});
    expect(await failure(agent.commit({ ...same, keep: true }))).toMatchObject({ code: "invalid" });
    const files = Array.from({ length: 10_001 }, (_, index) => ({ path: `reports/${index}`, text: "x" }));
    expect((await failure(agent.commit({ message: "Many", files }))).message).toContain("10000 files");
    const id = await propose([{ path: Q1, text: "x" }]);
    for (const reason of ["", " ", "\0", "x".repeat(10_001)])
      expect(await failure(owner.rejectProposal(id, { reason }))).toMatchObject({ code: "invalid" });
    for (const other of ["\0", "p0", "é".repeat(500)])
      expect(await failure(owner.proposal(other))).toMatchObject({ code: "not-found" });
    expect(await failure(owner.proposals({ after: "x" }))).toMatchObject({ code: "invalid" });
  });

  test("a list comes in pages, newest first", async () => {
    const { owner, propose } = await reviewed(server);
    await Promise.all([1, 2, 3, 4, 5].map((n) => propose([{ path: `reports/${n}`, text: "x" }])));
    const first = await owner.proposals({ limit: 3 });
    const rest = await owner.proposals({ after: first.next });
    expect([...first.proposals, ...rest.proposals]).toEqual((await owner.proposals()).proposals);
    expect([first.proposals.length, rest.proposals.length, rest.next]).toEqual([3, 2, undefined]);
  });
});

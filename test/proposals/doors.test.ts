import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { overHttp, overStdio } from "../mcp/support.ts";
import { BOOK, DECK, rowsWith, useOffice } from "../office/doors-support.ts";
import { lacksPythonWriters } from "../office/support/programs.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { reviewed } from "./support.ts";

describe("MCP", () => {
  const server = sharedServer();

  test("tells an agent that its write waits, and later why it was rejected", async () => {
    const { owner, user } = await reviewed(server);
    const tools = await overHttp(user, { project: owner.name });
    const held = await tools.ok("edit", { path: "reports/q1.md", old: "two", new: "2", base: 1 });
    expect(held).toMatchObject({ code: "proposed", hint: expect.stringContaining("`proposals`") });
    const asked = await tools.ok("write", { path: "n.md", text: "n\n", propose: true });
    const moved = await tools.ok("move", { path: "reports", to: "old" });
    await owner.rejectProposal(held.proposal, { reason: "Spell it out" });
    await owner.acceptProposal(asked.proposal);
    await tools.ok("proposals", { withdraw: moved.proposal });
    expect((await tools.ok("proposals")).proposals).toMatchObject([
      { status: "withdrawn" },
      { status: "accepted", seq: 2 },
      { status: "rejected", reason: "Spell it out" },
    ]);
    expect((await tools.ok("changes")).changes[0]).toMatchObject({ acceptedBy: userInfo().username });
    expect(await textOf(owner, "n.md")).toBe("n\n");
    expect(await tools.ok("undo", { seq: 2, propose: true })).toMatchObject({ code: "proposed" });
  });

  test("is under review with a person's token too", async () => {
    const { owner } = await reviewed(server);
    const dir = join(server.sandbox.folder(), "work");
    await server.admin.ok(["checkout", owner.name, dir]);
    const inCheckout = await overStdio(server.admin, [dir]);
    for (const tools of [await overHttp(server.admin, { project: owner.name }), inCheckout]) {
      const append = (path) => tools.ok("append", { path, text: "more\n" });
      expect(await append("reports/q1.md")).toMatchObject({ code: "proposed" });
      expect(await append("notes.md")).toMatchObject({ seq: expect.any(Number) });
    }
    writeFileSync(join(dir, "reports/new.md"), "new\n");
    expect(await inCheckout.ok("submit", { message: "Add" })).toMatchObject({ code: "proposed" });
    expect((await owner.state()).seq).toBe(3);
  });
});

describe.skipIf(lacksPythonWriters())("Office files", () => {
  const { team, atHead, withBytes } = useOffice();

  test("are shown by cell and slide as they would land now, and merge again in their author's checkout", async () => {
    const [project, author, other] = await team(2);
    await author.set({ B2: 110 });
    await author.edit("retitle", DECK, [3, "Small team"]);
    const { proposal: id } = await author.submit({ propose: true });
    await other.set({ B3: 220 });
    await other.submit();
    const { files } = await project.proposalDiff(id);
    expect(files).toMatchObject([
      { path: BOOK, edits: [{ where: "Model!B2", before: "100", after: "110" }] },
      { path: DECK, edits: [{ where: expect.stringMatching(/^slide 3/) }] },
    ]);
    expect(await withBytes("rows", BOOK, await project.readProposed(id, BOOK))).toEqual(
      rowsWith({ B2: 110, B3: 220 }),
    );

    await author.sync();
    expect(await author.changed()).toEqual([]);
    await other.set({ B4: 330 });
    await other.submit();
    await author.set({ C2: "Di" });
    await project.acceptProposal(id);
    await author.sync();
    expect(await author.submit()).toMatchObject({ paths: [BOOK], proposal: undefined });
    expect(await atHead("rows", project, BOOK)).toEqual(rowsWith({ B2: 110, B3: 220, B4: 330, C2: "Di" }));
  });
});

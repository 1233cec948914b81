import { describe, expect, test } from "vitest";
import { overHttp } from "../mcp/support.ts";
import { BOOK, DECK, MEMO, useOffice } from "./doors-support.ts";
import { lacksPythonWriters } from "./support/programs.ts";

describe.skipIf(lacksPythonWriters())("the history of Office files", () => {
  const { team } = useOffice();
  const editsIn = ({ files }) => Object.fromEntries(files.map(({ path, edits }) => [path, edits]));
  const edit = (where, before, after) => ({
    where: expect.stringMatching(where),
    before: expect.stringContaining(before),
    after: expect.stringContaining(after),
  });

  test("diff lists edits by cell, sentence and slide, before and after they are submitted", async () => {
    const [project, a] = await team(1);
    await a.set({ B2: 110, B5: "=SUM(B2:B3)" });
    await a.edit("reword", MEMO, ["a tenth", "a fifth"]);
    await a.edit("retitle", DECK, [3, "Small team"]);
    const cells = [
      { where: "Model!B2", before: "100", after: "110" },
      { where: "Model!B5", before: "=SUM(B2:B4)", after: "=SUM(B2:B3)" },
    ];
    const edits = {
      [BOOK]: cells,
      [MEMO]: [edit(/./, "Costs fell by a tenth.", "Costs fell by a fifth.")],
      [DECK]: [edit(/^slide 3/, "Team", "Small team")],
    };
    expect(editsIn(await a.ok("diff"))).toEqual(edits);
    await a.submit();
    expect(editsIn(await a.ok("diff", "2"))).toEqual(edits);
    const tools = await overHttp(a.user, { project: project.name });
    expect((await tools.ok("diff", { to: 2, path: BOOK })).edits).toMatchObject(cells);
    const [cut] = (await project.diff({ to: 2, path: BOOK, maxBytes: 60 })).files;
    expect(cut).toMatchObject({ edits: [cells[0]], moreEdits: 1 });
    expect(editsIn(await project.diff({ to: 2, path: BOOK, edits: false }))).toEqual({ [BOOK]: undefined });

    await a.set({ C2: "Di" });
    await a.submit();
    const [preview] = (await project.undo({ seq: 2, dryRun: true })).diff.files;
    expect(preview).toMatchObject({
      hunks: [],
      edits: [{ where: "Model!B2", after: "100" }, { where: "Model!B5" }],
    });
  });

  test("blame follows each cell through merges, inserted rows and a new name", async () => {
    const [project, a, b] = await team(2, [
      ["Item", "Amount"],
      ["Rent", 100],
      ["Wages", 200],
    ]);
    await a.set({ B3: 210 });
    await a.submit();
    await b.edit("insert_row", BOOK, [2, ["Fees", 50]]);
    await b.submit();
    b.move(BOOK, "plan.xlsx");
    await b.submit();
    const { lines } = await a.ok("blame", "plan.xlsx");
    expect(lines.map(({ cell, text, seq }) => `${cell} ${text} ${seq}`)).toEqual([
      ...["Model!A1 Item 1", "Model!B1 Amount 1", "Model!A2 Fees 3", "Model!B2 50 3"],
      ...["Model!A3 Rent 1", "Model!B3 100 1", "Model!A4 Wages 1", "Model!B4 210 2"],
    ]);
    expect(await project.blame("plan.xlsx", { after: 3, limit: 2 })).toMatchObject({
      lines: lines.slice(3, 5),
      next: 5,
    });
    const { stdout } = await a.user.run(["blame", "plan.xlsx"], { cwd: a.dir });
    expect(stdout).toMatch(/^8 +Model!B4 +2 +agent-0 +\| 210$/m);
  });

  test("a version that cannot be read has no edits, and blame stops at it", async () => {
    const [project, a] = await team(1);
    const sound = a.bytes(BOOK);
    await a.save({ [BOOK]: sound.subarray(0, 2000) });
    expect(editsIn(await project.diff({ to: 2 }))).toEqual({ [BOOK]: undefined });
    await expect(project.blame(BOOK)).rejects.toThrow("its cells cannot be read");
    await a.save({ [BOOK]: sound });
    await a.set({ A1: "Cost" });
    await a.submit();
    expect(await project.blame(BOOK, { limit: 2 })).toMatchObject({
      lines: [{ seq: 4 }, { seq: null }],
      stoppedAt: 3,
    });
  });
});

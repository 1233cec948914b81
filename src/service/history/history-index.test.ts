import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { bareProject } from "../../../test/support/service.ts";
import { listCommits } from "../../git/history.ts";
import { similarityJob } from "../accept/merge-jobs.ts";
import { submit } from "../accept/submit.ts";
import { compact } from "../compaction/compact.ts";
import { openView } from "../read/view.ts";
import { HistoryIndex } from "./history-index.ts";

vi.mock("../../git/history.ts", { spy: true });

const grant = { actor: { name: "ada", kind: "person" }, role: "owner" };
const MOVES = 30;

test("changes are searched for renames side by side, or the index would fall behind busy writers", async () => {
  const { project, database, ledger } = await bareProject();
  const land = (file) => submit(project, { grant, changeSet: { message: "Edit", files: [file] } });
  await land({ path: "0.md", text: "A note\n" });
  for (let n = 1; n <= MOVES; n++) await land({ path: `${n}.md`, from: `${n - 1}.md` });

  let [waiting, most] = [0, 0];
  const locate = ledger.locate.bind(ledger);
  vi.spyOn(ledger, "locate").mockImplementation(async (...args) => {
    most = Math.max(most, ++waiting);
    await nextTurn();
    waiting--;
    return locate(...args);
  });
  const timeline = await new HistoryIndex(database).timeline(await openView({ project }));

  expect(most).toBeGreaterThan(2);
  const names = (await timeline.find({ path: `${MOVES}.md` }, 100)).map(({ path }) => path);
  expect(names).toEqual(Array.from({ length: MOVES + 1 }, (_, back) => `${MOVES - back}.md`));
});

test("long texts are compared one change at a time, since writers' merges wait for the same workers", async () => {
  const { project, database } = await bareProject();
  const land = (...files) => submit(project, { grant, changeSet: { message: "Edit", files } });
  const textOf = (n) => `${"A line\n".repeat(2000)}Version ${n}\n`;
  await land({ path: "0.md", text: textOf(0) });
  for (let n = 1; n <= 5; n++)
    await land({ path: `${n - 1}.md`, delete: true, base: n }, { path: `${n}.md`, text: textOf(n) });

  let [running, most] = [0, 0];
  project.cell.pool = {
    async run(_name, input, helpers) {
      most = Math.max(most, ++running);
      return similarityJob.work(input, helpers).finally(() => running--);
    },
  };
  const timeline = await new HistoryIndex(database).timeline(await openView({ project }));

  expect(most).toBe(1);
  expect(await timeline.find({ path: "5.md" }, 100)).toHaveLength(6);
});

test("the commits that a compaction copied are listed once, however many changes are read together", async () => {
  const { project, database } = await bareProject();
  const land = (file) => submit(project, { grant, changeSet: { message: "Edit", files: [file] } });
  await land({ path: "0.md", text: "A note\n" });
  for (let n = 1; n <= 5; n++) await land({ path: `${n}.md`, from: `${n - 1}.md` });
  await compact(project, await project.head());

  vi.mocked(listCommits).mockClear();
  const timeline = await new HistoryIndex(database).timeline(await openView({ project }));

  expect(listCommits).toHaveBeenCalledOnce();
  expect(await timeline.find({ path: "5.md" }, 100)).toHaveLength(6);
});

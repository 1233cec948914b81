import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { bareProject } from "../../../test/support/service.ts";
import { submit } from "../accept/submit.ts";
import { openView } from "../read/view.ts";
import { HistoryIndex } from "./history-index.ts";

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

import { newId } from "../../control/ids.ts";
import { CairnError } from "../../model/errors.ts";
import { insertIfAbsent } from "../../storage/inserts.ts";
import { DiskStore } from "../../storage/objects/disk-store.ts";
import type { BackEnds } from "../back-ends.ts";
import type { Config } from "../config.ts";

/**
 * Refuses a process whose repositories or objects are not its cell's, as when an option is forgotten or a volume is not
 * mounted: it would acknowledge changes that no other can read. A cell's first process leaves a mark in both.
 */
export async function requireCellsStorage(config: Config, backEnds: BackEnds): Promise<void> {
  const { cell } = config;
  const { controlDatabase, repositoriesDir, store, isShared } = backEnds;
  const stores = { "--repos": new DiskStore(repositoriesDir), "--objects": store };
  const marks = controlDatabase.selectFrom("storage_marks").select("mark").where("cell", "=", cell);
  if (!(await marks.executeTakeFirst())) {
    // A data folder that holds everything cannot come apart.
    if (!isShared && !config.objects) return;
    const mark = `cell-${cell}-${newId()}`;
    for (const target of Object.values(stores)) await target.put(mark, []);
    const isFirst = await insertIfAbsent(controlDatabase, "storage_marks", { cell, mark });
    if (!isFirst) for (const target of Object.values(stores)) await target.remove(mark);
  }
  const { mark } = await marks.executeTakeFirstOrThrow();
  for (const [option, target] of Object.entries(stores)) {
    if ((await target.size(mark)) !== undefined) continue;
    throw new CairnError(
      "invalid",
      `${option} is not where the cell ${cell} keeps its data: it lacks the file ${mark}.`,
      {
        hint: `Give every process of the cell the same ${option}, and check that it is mounted.`,
      },
    );
  }
}

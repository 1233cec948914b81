import { existsSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { CairnError } from "../../model/errors.ts";
import { LargeFileStore } from "../../service/content/large-file-store.ts";
import { Project } from "../../service/project.ts";
import type { Database } from "../../storage/database.ts";
import { removeFolder } from "../../system/files.ts";
import { type BackEnds, cellOn, openBackEnds } from "../back-ends.ts";
import type { Config } from "../config.ts";
import { type DataFolder, openDataFolder } from "../data-folder.ts";

/** The control plane and one cell, opened without a server. Servers may be using them meanwhile. */
export interface Storage extends BackEnds {
  data: DataFolder;
  cell: string;
  withProject<T>(id: string, use: (project: Project) => Promise<T>): Promise<T>;
}

export const PROJECTS_AT_ONCE = 4;

export async function withStorage<T>(
  config: Config,
  use: (storage: Storage) => Promise<T>,
  { isReadOnly = false } = {},
): Promise<T> {
  const data = await openDataFolder(config.data);
  const backEnds = await openBackEnds(config, data);
  if (isReadOnly) backEnds.largeFiles = new LargeFileStore(backEnds.store, backEnds.ledger, { isReadOnly });
  const cell = cellOn(backEnds, data, pino({ enabled: false }));
  const withProject: Storage["withProject"] = (id, work) => {
    const project = new Project(id, cell);
    return work(project).finally(() => project.close());
  };
  try {
    return await use({ ...backEnds, data, cell: config.cell, withProject });
  } finally {
    await backEnds.close();
    await removeFolder(data.scratch);
  }
}

/** A mistyped address must not pass for a server that holds nothing. */
export function withServersStorage<T>(config: Config, use: (storage: Storage) => Promise<T>): Promise<T> {
  const nothing = new CairnError("not-found", `No server has kept the cell ${config.cell} in this storage.`, {
    hint: "Give the storage options that `cairn serve` has, such as --data or --db.",
  });
  if (!config.db && !existsSync(join(config.data, "format.json"))) throw nothing;
  return withStorage(config, async (storage) => {
    if (!(await cellsIn(storage.controlDatabase)).includes(config.cell)) throw nothing;
    return use(storage);
  });
}

export async function cellsIn(control: Database): Promise<string[]> {
  return (await control.selectFrom("cells").select("id").execute()).map(({ id }) => id);
}

/** Deleted projects that are still kept are among them. */
export function projectsIn({ controlDatabase, cell }: Storage) {
  return controlDatabase
    .selectFrom("projects")
    .select(["id", "name"])
    .where("cell", "=", cell)
    .orderBy("name_key");
}

export async function isErased(storage: Storage, id: string): Promise<boolean> {
  return !(await projectsIn(storage).where("id", "=", id).executeTakeFirst());
}

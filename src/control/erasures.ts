import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import type { Tables } from "../storage/tables.ts";
import { type CellLinks, countProject } from "./cells.ts";

type Erasure = Tables["discards"];

/**
 * Ends a project for good, and leaves its data to `Erasures`. False if it had gone already.
 * With `dueByMs`, only a deleted project goes, and only if it is kept no longer than that.
 */
export async function queueErasure(
  transaction: Database,
  project: string,
  dueByMs?: number,
): Promise<boolean> {
  const row = await transaction
    .deleteFrom("projects")
    .where("id", "=", project)
    .$if(dueByMs !== undefined, (query) => query.where("erase_at", "<=", dueByMs as number))
    .returning("cell")
    .executeTakeFirst();
  if (!row) return false;
  await insert(transaction, "discards", { project, cell: row.cell, state: "deleted", since: Date.now() });
  await countProject(transaction, row.cell, -1);
  return true;
}

/**
 * Removes from cells the data of erased projects, and of forks that were never finished. It retries after a crash or an outage.
 * Each is removed once more after `graceMs`, since an upload or a worker that was under way can write after the first time.
 */
export class Erasures {
  private readonly ownForks = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly cells: CellLinks,
    private readonly graceMs: number,
  ) {}

  /** What `fork` puts into the cell is discarded, unless it calls `keep` in the transaction that names the project. */
  async unlessKept<T>(project: string, cell: string, fork: () => Promise<T>): Promise<T> {
    this.ownForks.add(project);
    try {
      await insert(this.database, "discards", { project, cell, state: "forking", since: Date.now() });
      return await fork();
    } catch (error) {
      // The caller needs the first failure, and a sweep does this again.
      await this.finish(project).catch(() => {});
      throw error;
    } finally {
      this.ownForks.delete(project);
    }
  }

  /** False when a sweep has taken the fork for abandoned. */
  async keep(transaction: Database, project: string): Promise<boolean> {
    const kept = transaction
      .deleteFrom("discards")
      .where("project", "=", project)
      .where("state", "=", "forking");
    return (await kept.executeTakeFirstOrThrow()).numDeletedRows > 0n;
  }

  /** Removes one project's data now, if it is to be discarded and its cell is up. */
  async finish(project: string): Promise<void> {
    // One update takes the row out of the state "forking", so either this or `keep` wins, never both.
    const discard = await this.update(project, "deleted").returningAll().executeTakeFirst();
    if (!discard || !(await this.cells(discard.cell).isUp())) return;
    await this.cells(discard.cell).deleteProject(project);
    if (discard.since > Date.now() - this.graceMs) await this.update(project, "emptied").execute();
    else await this.database.deleteFrom("discards").where("project", "=", project).execute();
  }

  /** Finishes all that are due. One that fails holds up no other. */
  async sweep(report: (error: unknown) => void): Promise<void> {
    const due = this.database
      .selectFrom("discards")
      .select("project")
      .where((row) => row.or([row("state", "=", "deleted"), row("since", "<=", Date.now() - this.graceMs)]));
    for (const { project } of await due.execute())
      if (!this.ownForks.has(project)) await this.finish(project).catch(report);
  }

  private update(project: string, state: Erasure["state"]) {
    return this.database.updateTable("discards").set({ state }).where("project", "=", project);
  }
}

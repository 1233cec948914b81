import type { Inbox } from "../api/comments.ts";
import type { Grant } from "../model/access.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import type { ProjectKind } from "../model/schemas/contract.ts";
import type { Database } from "../storage/database.ts";
import { upsert } from "../storage/inserts.ts";

/** What the control plane asks of a cell. It never touches a project's data itself. */
export interface CellLink {
  /** Whether a replica is there to ask. */
  isUp(): Promise<boolean>;
  /** Both are safe to repeat. */
  createProject(id: string, kind: ProjectKind): Promise<void>;
  deleteProject(id: string): Promise<void>;
  /** Copies another project of this cell, and returns the seq that the copy is at. `at` may be a label or a date. */
  forkProject(id: string, sourceId: string, at?: number | string): Promise<number>;
  /** What waits in these projects for the one actor of all the grants. */
  inbox(grants: Grant[], limit: number): Promise<Inbox>;
}

export type CellLinks = (cell: string) => CellLink;

/** With a capacity of 0, a cell gets no new projects. */
export async function registerCell(database: Database, id: string, capacity: number): Promise<void> {
  await upsert(database, "cells", ["id"], { id, capacity, projects: 0 }, { capacity }).execute();
}

/** Starts a project in the cell with the most room, among those that answer, and returns that cell. */
export async function placeProject(
  database: Database,
  links: CellLinks,
  id: string,
  kind: ProjectKind,
): Promise<string> {
  const cells = await database
    .selectFrom("cells")
    .selectAll()
    .whereRef("projects", "<", "capacity")
    .execute();
  let cause: unknown;
  for (const cell of cells.sort((a, b) => b.capacity - b.projects - (a.capacity - a.projects))) {
    try {
      if (!(await links(cell.id).isUp())) continue;
      await links(cell.id).createProject(id, kind);
      return cell.id;
    } catch (error) {
      if (!hasCode(error, "unavailable")) throw error;
      cause = error;
    }
  }
  throw new CairnError("unavailable", "No cell that is running has room for another project.", {
    hint: "Start a cell, or raise --cell-capacity.",
    cause,
  });
}

export async function countProject(transaction: Database, cell: string, change: 1 | -1): Promise<void> {
  await transaction
    .updateTable("cells")
    .set((row) => ({ projects: row("projects", "+", change) }))
    .where("id", "=", cell)
    .execute();
}

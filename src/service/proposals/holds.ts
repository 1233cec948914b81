import { unavailable } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Proposal } from "../../model/schemas/proposals.ts";
import { type Database, inBatches } from "../../storage/database.ts";
import { insertIfAbsent } from "../../storage/inserts.ts";
import type { ProposalTables } from "../../storage/proposal-tables.ts";

export type Hold = Omit<ProposalTables["proposal_holds"], "project">;

/** How long files are held for a revision that is still being written. */
const WRITING_MS = 10 * 60_000;
/** Its author may have no other copy. */
const REJECTED_KEPT_MS = 30 * 24 * 3600 * 1000;

/** The large files that proposals keep from being collected. A hold ends a grace period after it is released. */
export class Holds {
  constructor(private readonly database: Database) {}

  /** Holds files for a while. Saving the proposal with this `content` makes that last. */
  async add(project: string, proposal: string, content: Pointer, files: Pointer[]): Promise<void> {
    const key = { project, proposal, content: content.oid };
    const released_at = Date.now() + WRITING_MS;
    for (const batch of inBatches(files.map(({ oid, size }) => ({ ...key, oid, size, released_at }))))
      await insertIfAbsent(this.database, "proposal_holds", batch);
    const released = this.database.updateTable("proposal_holds").where("released_at", "<", released_at);
    await released
      .set({ released_at })
      .where((eb) => eb.and(key))
      .execute();
  }

  /** Holds the files of an open proposal's content, and releases all others of that proposal. */
  async follow(
    project: string,
    { id, status, content }: Pick<Proposal, "id" | "status"> & { content?: Pointer },
  ): Promise<void> {
    const all = this.database.updateTable("proposal_holds").where((eb) => eb.and({ project, proposal: id }));
    const others = all.where("content", "!=", content?.oid ?? "").where("released_at", "is", null);
    await others.set({ released_at: Date.now() }).execute();
    if (!content) return;
    const released_at =
      status === "open" ? null : Date.now() + (status === "rejected" ? REJECTED_KEPT_MS : 0);
    const current = all.where("content", "=", content.oid).set({ released_at });
    const { numUpdatedRows } = await current.executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n && status === "open") throw unavailable("A purge overtook the proposal.");
  }

  /** The sizes of those of `oids` that are held. */
  async among(project: string, oids: string[]): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    for (const batch of inBatches(oids)) {
      const rows = await this.rowsOf(project).select(["oid", "size"]).where("oid", "in", batch).execute();
      for (const { oid, size } of rows) sizes.set(oid, size);
    }
    return sizes;
  }

  all(project: string): Promise<Hold[]> {
    return this.rowsOf(project).select(["proposal", "content", "oid", "size", "released_at"]).execute();
  }

  async insertCopies(project: string, holds: Hold[]): Promise<void> {
    for (const batch of inBatches(holds.map((hold) => ({ ...hold, project }))))
      await insertIfAbsent(this.database, "proposal_holds", batch);
  }

  /** Ends the holds that were released before this time. */
  async expire(project: string, beforeMs: number): Promise<void> {
    const all = this.database.deleteFrom("proposal_holds").where("project", "=", project);
    await all.where("released_at", "<=", beforeMs).execute();
  }

  /** Ends the released holds of one content at once. */
  async end(project: string, { proposal, content }: Pick<Hold, "proposal" | "content">): Promise<void> {
    const all = this.database.deleteFrom("proposal_holds").where("released_at", "is not", null);
    await all.where((eb) => eb.and({ project, proposal, content })).execute();
  }

  private rowsOf(project: string) {
    return this.database.selectFrom("proposal_holds").where("project", "=", project);
  }
}

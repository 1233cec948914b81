import type { AuditEvent, AuditPage } from "../api/audit.ts";
import type { Grant } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { crashPoint } from "../system/crash-point.ts";
import { type AuditEntry, auditRow } from "./audit.ts";
import { type Caller, isUnrestrictedAdmin } from "./caller.ts";
import type { Projects } from "./projects.ts";

type Details = AuditEvent["details"];

/** The audit log as those outside the control plane use it. */
export class AuditLog {
  constructor(
    private readonly database: Database,
    private readonly projects: Projects,
  ) {}

  /**
   * Records an action that a cell carries out. A cell shares no transaction with the log, so the row is written first and confirmed after.
   * It is withdrawn only if nothing was done: `act` was refused, or `detailsOf` its result is null.
   */
  async around<T>(
    grant: Grant,
    entry: AuditEntry,
    act: () => Promise<T>,
    detailsOf = (_result: T): Details | null => entry.details ?? {},
  ): Promise<T> {
    const row = auditRow(grant, grant.projectId, entry);
    await insert(this.database, "audit", { ...row, confirmed: 0 });
    const result = await act().catch(async (error) => {
      if (error instanceof CairnError && error.status < 500) await this.settle(row.id, null);
      throw error;
    });
    crashPoint("audit:unconfirmed");
    await this.settle(row.id, detailsOf(result));
    return result;
  }

  /** Newest first. Rows outlive their project and their token. */
  async read(
    caller: Caller,
    { project, after, limit }: { project?: string; after?: string; limit: number },
  ): Promise<AuditPage> {
    let query = this.database
      .selectFrom("audit")
      .leftJoin("projects", (join) =>
        join.onRef("projects.id", "=", "audit.project").on("erase_at", "is", null),
      )
      .selectAll("audit")
      .select("projects.name");
    if (project !== undefined) {
      query = query.where("audit.project", "=", (await this.projects.access(caller, project, "owner")).id);
    } else if (!isUnrestrictedAdmin(caller)) {
      throw new CairnError("forbidden", "Only an admin may read the whole audit log.", {
        hint: "Name a project that you own with --project.",
      });
    }
    if (after !== undefined) query = query.where("audit.id", "<", after);
    const rows = await query
      .orderBy("audit.id", "desc")
      .limit(limit + 1)
      .execute();
    const events = rows.slice(0, limit).map(({ name, ...row }) => ({
      ...row,
      time: new Date(row.time).toISOString(),
      project: name ?? row.project,
      actor: JSON.parse(row.actor),
      details: JSON.parse(row.details),
      confirmed: row.confirmed === 1,
    }));
    return { events, next: rows.length > limit ? events.at(-1)?.id : undefined };
  }

  /** Never fails: a row that stays unconfirmed is still true, and the caller must hear how the action itself went. */
  private async settle(id: string, details: Details | null): Promise<void> {
    const query = details
      ? this.database
          .updateTable("audit")
          .set({ confirmed: 1, details: JSON.stringify(details) })
          .where("id", "=", id)
      : this.database.deleteFrom("audit").where("id", "=", id);
    await query.execute().catch(() => {});
  }
}

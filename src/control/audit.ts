import type { AuditEvent } from "../api/audit.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import type { Tables } from "../storage/tables.ts";
import type { Caller } from "./caller.ts";
import { newId } from "./ids.ts";

type AuditActor = Pick<Caller, "actor" | "tokenId">;
export type AuditEntry = Pick<AuditEvent, "action" | "subject"> & { details?: AuditEvent["details"] };

/** Pass the transaction that makes the change, so that none goes unrecorded. There is a row for each project concerned. */
export async function record(
  transaction: Database,
  by: AuditActor,
  projects: string[],
  entry: AuditEntry,
): Promise<void> {
  const rows = (projects.length > 0 ? projects : [null]).map((project) => auditRow(by, project, entry));
  await insert(transaction, "audit", rows);
}

export function auditRow(
  by: AuditActor,
  project: string | null,
  { action, subject, details = {} }: AuditEntry,
): Tables["audit"] {
  // Ids sort events, so they come from a clock that never goes back and tells microseconds.
  const microseconds = Math.floor((performance.timeOrigin + performance.now()) * 1000);
  return {
    id: `${microseconds}-${newId().slice(0, 8)}`,
    time: Date.now(),
    project,
    actor: JSON.stringify(by.actor),
    token: by.tokenId,
    action,
    subject,
    details: JSON.stringify(details),
    confirmed: 1,
  };
}

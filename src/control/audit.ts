import type { AuditEvent } from "../api/audit.ts";
import type { Database } from "../storage/database.ts";
import type { Tables } from "../storage/tables.ts";
import type { Caller } from "./caller.ts";
import { newId } from "./ids.ts";

type Doer = Pick<Caller, "actor" | "tokenId">;
export type Deed = Pick<AuditEvent, "action" | "subject"> & { details?: AuditEvent["details"] };

let lastMicroseconds = 0;

/** Pass the transaction that makes the change, so that none goes unrecorded. There is a row for each project concerned. */
export async function record(
  transaction: Database,
  doer: Doer,
  deed: Deed & { projects: string[] },
): Promise<void> {
  const projects = deed.projects.length > 0 ? deed.projects : [null];
  const rows = projects.map((project) => auditRow(doer, project, deed));
  await transaction.insertInto("audit").values(rows).execute();
}

export function auditRow(
  doer: Doer,
  project: string | null,
  { action, subject, details = {} }: Deed,
): Tables["audit"] {
  const time = Date.now();
  lastMicroseconds = Math.max(time * 1000, lastMicroseconds + 1);
  return {
    id: `${lastMicroseconds}-${newId().slice(0, 8)}`,
    time,
    project,
    actor: JSON.stringify(doer.actor),
    token: doer.tokenId,
    action,
    subject,
    details: JSON.stringify(details),
    confirmed: 1,
  };
}

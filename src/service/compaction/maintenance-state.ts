import type { MaintenanceState } from "../../storage/ledger/epoch.ts";
import type { Advance, Head } from "../../storage/ledger/ledger.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import type { Project } from "../project.ts";

/** Changes the head's maintenance state by compare-and-swap. It skips the queue, where a writer may be waiting for it. */
export function updateMaintenanceState(
  project: Project,
  amend: (head: Head) => MaintenanceState,
): Promise<Head> {
  return retryOnNewHead(project, (from) => tryUpdateMaintenanceState(project, from, amend(from)));
}

/** One try. Undefined when the head is no longer `from`. */
export function tryUpdateMaintenanceState(
  project: Project,
  from: Head,
  notes: MaintenanceState,
  rest: Omit<Advance, "from" | "to"> = {},
): Promise<Head | undefined> {
  const maintenance = { ...from.maintenance, ...notes };
  return project.cell.ledger.advance(project.id, { ...rest, from, to: { maintenance } });
}

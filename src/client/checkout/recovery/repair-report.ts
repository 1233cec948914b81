import { readWholeJson, removeFile, replaceFile } from "../../../system/files.ts";
import type { Workspace } from "../state/workspace.ts";

export interface Repaired {
  /** Files in `_parsed/` that had been edited or deleted, and working files that looked torn. Their bytes were replaced. */
  repaired: string[];
  /** Where what they held is kept, outside the project. */
  discarded: string[];
}

const FILE_NAME = "repairs.json";

/** Any command may repair, and then fail. So the paths are written down until a sync or submit reports them. */
export function noteRepaired(workspace: Workspace, { repaired, discarded }: Repaired): void {
  if (repaired.length + discarded.length === 0) return;
  const earlier = readRepaired(workspace);
  const all: Repaired = {
    repaired: [...new Set([...earlier.repaired, ...repaired])].sort(),
    discarded: [...new Set([...earlier.discarded, ...discarded])].sort(),
  };
  replaceFile(workspace.own(FILE_NAME), JSON.stringify(all));
}

export function readRepaired(workspace: Workspace): Repaired {
  return readWholeJson<Repaired>(workspace.own(FILE_NAME)) ?? { repaired: [], discarded: [] };
}

export function takeRepaired(workspace: Workspace): Repaired {
  const report = readRepaired(workspace);
  if (report.repaired.length + report.discarded.length > 0) removeFile(workspace.own(FILE_NAME));
  return report;
}

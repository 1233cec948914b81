import type { Contract } from "../model/api/projects.ts";
import { upgradeContract } from "../model/protected.ts";
import { untilItWins } from "./accept/race.ts";
import type { Project } from "./project.ts";

/** Goes by the same compare-and-swap as a change, so no change is accepted under rules that have gone. */
export function amendContract(project: Project, amendment: Partial<Contract>): Promise<Contract> {
  return project.queue.alone(() =>
    untilItWins(project, async (from) => {
      const contract = { ...upgradeContract(from.contract), ...amendment };
      const upkeep = keepsLess(contract, from.contract)
        ? { ...from.upkeep, shortenedAtMs: Date.now() }
        : from.upkeep;
      const head = await project.advance({ from, to: { contract, upkeep } });
      return head?.contract;
    }),
  );
}

function keepsLess(next: Contract, last: Contract): boolean {
  const keys = ["archiveDays", "compactAfter", "compactKeep"] as const;
  return keys.some(
    (key) => (next[key] ?? Number.POSITIVE_INFINITY) < (last[key] ?? Number.POSITIVE_INFINITY),
  );
}

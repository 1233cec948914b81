import { upgradeContract } from "../../model/protected.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import type { Project } from "../project.ts";
import { retryOnNewHead } from "./retry.ts";

/** Goes by the same compare-and-swap as a change, so no change is accepted under rules that have gone. */
export function amendContract(project: Project, amendment: Partial<Contract>): Promise<Contract> {
  return project.queue.alone(() =>
    retryOnNewHead(project, async (from) => {
      const contract = { ...upgradeContract(from.contract), ...amendment };
      const maintenance = keepsLess(contract, from.contract)
        ? { ...from.maintenance, shortenedAtMs: Date.now() }
        : from.maintenance;
      const head = await project.advance({ from, to: { contract, maintenance } });
      return head?.contract;
    }),
  );
}

function keepsLess(next: Contract, last: Contract): boolean {
  const keys = ["archiveDays", "compactAfter", "compactKeep"] as const;
  return keys.some((key) => (next[key] ?? Infinity) < (last[key] ?? Infinity));
}

import type { Contract } from "../model/api/projects.ts";
import { upgradeContract } from "../model/protected.ts";
import { untilItWins } from "./accept/race.ts";
import type { Project } from "./project.ts";

/** Goes by the same compare-and-swap as a change, so no change is accepted under rules that have gone. */
export function amendContract(project: Project, amendment: Partial<Contract>): Promise<Contract> {
  return project.queue.alone(() =>
    untilItWins(project, async (from) => {
      const head = await project.advance({
        from,
        to: { contract: { ...upgradeContract(from.contract), ...amendment } },
      });
      return head?.contract;
    }),
  );
}

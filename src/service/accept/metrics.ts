import { CairnError } from "../../model/errors.ts";
import type { Project } from "../project.ts";

/** Wraps one way of accepting changes, so that the metrics show how each ended and how long it took. */
export function withMetrics<Request, Result>(
  door: "change-set" | "push",
  accept: (project: Project, request: Request) => Promise<Result>,
): typeof accept {
  return async (project, request) => {
    const stopTimer = project.cell.acceptances?.startTimer({ door });
    try {
      const result = await accept(project, request);
      stopTimer?.({ outcome: "accepted" });
      return result;
    } catch (error) {
      stopTimer?.({ outcome: CairnError.from(error).code });
      throw error;
    }
  };
}

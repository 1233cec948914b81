import { channel } from "node:diagnostics_channel";
import { CairnError } from "../../model/errors.ts";

/** The diagnostics channel that hears of each `Acceptance`. */
export const ACCEPTANCES = "cairn:acceptance";

export interface Acceptance {
  door: "change-set" | "push";
  outcome: string;
  seconds: number;
}

const acceptances = channel(ACCEPTANCES);

export function withMetrics<A extends unknown[], R>(
  door: Acceptance["door"],
  accept: (...args: A) => Promise<R>,
) {
  return async (...args: A): Promise<R> => {
    const startedAt = performance.now();
    let outcome = "accepted";
    try {
      return await accept(...args);
    } catch (error) {
      outcome = CairnError.from(error).code;
      throw error;
    } finally {
      acceptances.publish({
        door,
        outcome,
        seconds: (performance.now() - startedAt) / 1000,
      } satisfies Acceptance);
    }
  };
}

import { CairnError, type Problem } from "../../../model/errors.ts";
import { NetworkFailure } from "../../../system/network/failures.ts";

/** An error that the server answered with. */
export class ReplyError extends CairnError {
  constructor(
    problem: Omit<Problem, "type" | "title">,
    /** From the reply's `Retry-After` header, or 0. */
    readonly retryAfterMs: number,
  ) {
    super(problem.code, problem.detail, problem);
  }
}

export function retryAfterMs(error: unknown): number {
  return error instanceof ReplyError ? error.retryAfterMs : 0;
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): error is NetworkFailure | CairnError {
  if (error instanceof CairnError)
    return error.status === 429 || (error.status >= 500 && error.code !== "damaged");
  return error instanceof NetworkFailure;
}

/**
 * Waits as long as the reply behind `error` asked for, plus a random time that grows with each failure,
 * so that rivals stop colliding. An abort cuts it short.
 */
export function backOff(
  failures: number,
  { error, signal }: { error?: unknown; signal?: AbortSignal } = {},
): Promise<void> {
  const ms = retryAfterMs(error) + Math.random() * Math.min(25 * 2 ** failures, 1000);
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", end);
  });
}

import { setTimeout as sleep } from "node:timers/promises";
import { unavailable } from "../../model/errors.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { Project } from "../project.ts";

const MAX_ATTEMPTS = 20;

/** Redoes `attempt` on the new head for as long as it reports, with undefined, a lost compare-and-swap. */
export async function retryOnNewHead<T>(
  project: Project,
  attempt: (head: Head) => Promise<T | undefined>,
): Promise<T> {
  for (let losses = 0; losses < MAX_ATTEMPTS; losses++) {
    const head = await project.head();
    const result = await attempt(head).catch(async (error) => {
      // If the epoch has changed, a purge may have removed the repository and caused the error, so try again.
      if ((await project.head()).epoch === head.epoch) throw error;
    });
    if (result !== undefined) return result;
    await sleep(Math.random() * 4 * losses);
  }
  throw unavailable("Other servers kept writing first.");
}

import { CairnError, fallBackTo, firstFew, hasCode, isAbsent } from "../model/errors.ts";
import type { Checkout, Status } from "./checkout/checkout.ts";
import type { Submitted } from "./checkout/sync/submit.ts";

interface Saved {
  /** Absent when nothing could be saved. */
  submitted?: Submitted;
  /** The conflicts and refusals that kept files back. */
  obstacles: CairnError[];
}

const MAX_OBSTACLES = 5;

/** A message for a change that nobody described. */
export function editMessage({ changed }: Status): string {
  return `Edit ${firstFew(changed.map(({ path }) => path)) || "files"}`;
}

/** Submits for hooks, `watch` and `run`, where nobody can be asked: one file in conflict, or refused, does not hold back the rest. */
export async function submitUnattended(checkout: Checkout, message: string): Promise<Saved> {
  const obstacles: CairnError[] = [];
  // It excludes files rather than naming the rest, since a named file is saved even with conflict markers.
  for (let except: string[] = []; ; ) {
    try {
      return { submitted: await checkout.submit({ message, except, unattended: true }), obstacles };
    } catch (error) {
      if (
        !(error instanceof CairnError) ||
        isAbsent(error) ||
        !(error.conflicts?.length || hasCode(error, "contract", "forbidden"))
      )
        throw error;
      if (obstacles.push(error) === MAX_OBSTACLES || !pathsOf(error).some(Boolean)) break;
    }
    const keptBack = new Set(obstacles.flatMap(pathsOf));
    const { changed, conflicts } = await checkout.status();
    // An error lists at most 1,000 conflicts, so the others come from the status.
    for (const { path } of conflicts) keptBack.add(path);
    if (changed.every(({ path }) => keptBack.has(path))) break;
    except = [...keptBack];
  }
  return { obstacles };
}

/** Keeps the work that met obstacles as proposals, and gives their ids. If that is refused too, the obstacles are what to report. */
export function keepWhatCan(checkout: Checkout, message: string): Promise<string[]> {
  return checkout.keepUnsaved(message).catch(fallBackTo([], "contract", "forbidden", "invalid"));
}

function pathsOf({ conflicts = [], violations = [] }: CairnError): string[] {
  return [...conflicts, ...violations].map(({ path }) => path);
}

import { CairnError } from "./errors.ts";

/** How long a deleted project can be brought back. */
export const KEPT_DAYS = 30;

export const erasureAfter = (deletedAtMs: number) => deletedAtMs + KEPT_DAYS * 24 * 3600 * 1000;

export function projectDeleted(): CairnError {
  return new CairnError("not-found", "The project has been deleted.", { hint: "Run `cairn projects`." });
}

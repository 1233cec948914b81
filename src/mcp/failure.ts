import { clipped } from "../model/describe.ts";
import { CairnError, type Conflict } from "../model/errors.ts";
import { aside, briefly, fitting } from "./bounds.ts";
import { inToolWords } from "./hints.ts";

const CLASHES_CHARS = 3500;
const CONFLICTS_CHARS = 5000;

/** What a tool's error says, within the size of a result. */
export function problemOf(thrown: unknown): object {
  const { conflicts = [], violations, detail, ...problem } = inToolWords(CairnError.from(thrown).toJSON());
  return {
    ...problem,
    detail: clipped(detail, 2000),
    ...aside("conflicts", conflicts.map(bounded), conflicts.length, CONFLICTS_CHARS),
    ...aside("violations", violations),
  };
}

function bounded({ clashes = [], moreClashes = 0, blockedBy, reason, ...conflict }: Conflict): Conflict {
  const shown = fitting(
    clashes.map((clash) => briefly(clash, CLASHES_CHARS)),
    CLASHES_CHARS,
  );
  return {
    ...conflict,
    reason: clipped(reason, 500),
    clashes: shown.length > 0 ? shown : undefined,
    moreClashes: moreClashes + clashes.length - shown.length || undefined,
    ...aside("blockedBy", blockedBy),
  };
}

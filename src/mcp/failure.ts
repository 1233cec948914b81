import { clipped } from "../model/describe.ts";
import { CairnError, type Conflict } from "../model/errors.ts";
import { briefProposal } from "./brief-proposal.ts";
import { rewordForTools } from "./hints.ts";
import { boundedList, shortenClash, takeFitting } from "./result-size.ts";

const CLASHES_CHARS = 3500;
const CONFLICTS_CHARS = 5000;

/** What a tool's error says, within the size of a result. */
export function problemOf(thrown: unknown): object {
  const {
    conflicts = [],
    violations,
    incoming,
    heldBack,
    proposals,
    detail,
    ...problem
  } = rewordForTools(CairnError.from(thrown).toJSON());
  return {
    ...problem,
    detail: clipped(detail, 2000),
    ...boundedList("conflicts", conflicts.map(shortenConflict), conflicts.length, CONFLICTS_CHARS),
    ...boundedList("violations", violations),
    ...boundedList("incoming", incoming),
    ...boundedList("heldBack", heldBack),
    ...boundedList("proposals", proposals?.map(briefProposal)),
  };
}

function shortenConflict({
  clashes = [],
  moreClashes = 0,
  blockedBy,
  reason,
  ...conflict
}: Conflict): Conflict {
  const shown = takeFitting(
    clashes.map((clash) => shortenClash(clash, CLASHES_CHARS)),
    CLASHES_CHARS,
  );
  return {
    ...conflict,
    reason: clipped(reason, 500),
    clashes: shown.length > 0 ? shown : undefined,
    moreClashes: moreClashes + clashes.length - shown.length || undefined,
    ...boundedList("blockedBy", blockedBy),
  };
}

import { type Actor, actorKey, type Grant } from "./access.ts";
import { contractError } from "./contract.ts";
import { CairnError, firstFew } from "./errors.ts";
import type { Receipt } from "./schemas/changes.ts";

export const MAX_OPEN_PROPOSALS = 5000;
export const MAX_PROPOSAL_FILES = 10_000;
/** Of the files that Git holds, counting each one's base too. Large files do not count. */
export const MAX_PROPOSAL_BYTES = 64 * 1024 ** 2;
export const MAX_REASON_LENGTH = 10_000;

/** MCP's tools send this header, since a model makes their calls even where the token is a person's. */
export const VIA_MCP_HEADER = "cairn-via-mcp";

export function isBoundByReview({ actor, isViaMcp }: Grant): boolean {
  return actor.kind === "agent" || isViaMcp === true;
}

const HOW_TO_PROPOSE =
  "Propose it with `cairn submit --propose -m MESSAGE`, in a checkout made by `cairn checkout`. Upgrade Cairn if it lacks that option.";

export function reviewNeeded(paths: string[]): CairnError {
  const detail = "a person must review an agent's changes to it";
  return contractError(
    paths.map((path) => ({ path, rule: "review", detail })),
    HOW_TO_PROPOSE,
  );
}

/** Whether a change was refused only because it must be a proposal. */
export function needsReview(error: unknown): boolean {
  return error instanceof CairnError && error.violations?.[0]?.rule === "review";
}

/** The answer to a change that waits. It is an error, so that no program takes the change to have landed. */
export function proposedError(
  { id, paths }: { id: string; paths: string[] },
  { saved, incoming }: { saved?: Pick<Receipt, "seq" | "commit" | "paths">; incoming?: string[] } = {},
): CairnError {
  const rest = saved?.paths.length
    ? `\nThe rest has landed as change ${saved.seq}: ${firstFew(saved.paths)}.`
    : "";
  return new CairnError("proposed", `Proposal ${id} waits for a person: ${firstFew(paths)}.${rest}`, {
    hint: `The work is saved, so do not send it again. \`cairn proposal show ${id}\` tells what becomes of it.`,
    proposal: id,
    head: saved && { seq: saved.seq, commit: saved.commit },
    incoming,
  });
}

/**
 * Kept work lands by itself once it can. So a proposal that was made for a person to decide never becomes `kept`,
 * even if its next revision cannot land.
 */
export function keptMark(keep: boolean | undefined, revised?: { kept?: true }): true | undefined {
  return keep && (!revised || revised.kept) ? true : undefined;
}

/** The author, or the person whom the author works for. */
export function mayWithdraw(actor: Actor, author: Actor): boolean {
  return actorKey(actor) === actorKey(author) || (actor.kind === "person" && actor.name === author.for);
}

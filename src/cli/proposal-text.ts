import type { WithProposals } from "../client/checkout/proposals/records.ts";
import { clipped, subjectOf } from "../model/describe.ts";
import { firstFew } from "../model/errors.ts";
import type { ProposalNews } from "../model/proposal-news.ts";
import { listed } from "./format.ts";

const MAX_REASON_CHARS = 2000;

/** What a checkout's proposals have come to, and what their author should do. */
export function describeOwnProposals({ proposals = [] }: WithProposals): string[] {
  const closedFirst = proposals.toSorted((a, b) => Number(a.status === "open") - Number(b.status === "open"));
  return listed(
    "Proposals:",
    closedFirst.map((proposal) => [
      `${proposal.id} ${JSON.stringify(subjectOf(proposal.message, 60))}: ${firstFew(proposal.paths)}`,
      ...outcomeOf(proposal).map((line) => `  ${line}`),
    ]),
  );
}

function outcomeOf({ status, kept, seq, closedBy, reason }: ProposalNews): string[] {
  const by = closedBy ? ` by ${closedBy.name}` : "";
  if (status === "accepted") return [`Accepted${by}, as change ${seq}.`];
  if (status === "withdrawn")
    return [`Withdrawn${by}. Its edits are still here, and \`cairn submit\` saves them.`];
  if (status === "open")
    return [
      kept
        ? "It could not land, and is kept for a person to look at."
        : "It waits for a person. More edits to these files revise it.",
    ];
  const [first, ...rest] = clipped(reason ?? "", MAX_REASON_CHARS).split(/\r?\n/);
  return [
    `Rejected${by}: ${first}`,
    // Marked, so that no line of a reason passes for Cairn's own.
    ...rest.map((line) => `> ${line}`),
    "Its edits are still here. Revise them and submit again, or drop them with `git restore PATH` (`rm PATH` for a new file).",
  ];
}

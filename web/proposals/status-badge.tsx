import type { Proposal } from "../../src/client/browser.ts";

const STATUS = {
  open: ["Waiting", "new"],
  accepted: ["Accepted", "good"],
  rejected: ["Rejected", "bad"],
  withdrawn: ["Withdrawn", ""],
};

export function StatusBadge({ status }: Pick<Proposal, "status">) {
  const [words, tone] = STATUS[status];
  return <span className={`badge ${tone}`}>{words}</span>;
}

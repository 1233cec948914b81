import { Check } from "lucide-react";
import { useState } from "react";
import type { Proposal, ProposalDiff } from "../../src/client/browser.ts";
import { hasCode } from "../../src/model/errors.ts";
import { MAX_REASON_LENGTH } from "../../src/model/proposals.ts";
import { useProject } from "../project-context.tsx";
import {
  Button,
  ConfirmButton,
  Dialog,
  ErrorNote,
  Field,
  Form,
  plural,
  toast,
  useAction,
} from "../ui/index.ts";

interface Props {
  proposal: Proposal;
  diff: ProposalDiff;
  /** Those to accept, unless it is all. They make `count` files, since a moved file has two. */
  paths?: string[];
  count: number;
  isOutdated: boolean;
  onDecided(proposal: Proposal): void;
}

/** Accept, reject and withdraw. The first two name the revision that is on screen. */
export function Decision({
  proposal: { id, revision, actor },
  diff,
  paths,
  count,
  isOutdated,
  onDecided,
}: Props) {
  const { project, reload } = useProject();
  const [isRejecting, setRejecting] = useState(false);
  // A refusal may mean that someone else was quicker, which the page should then show.
  const decide = (decision: Promise<Proposal>) => decision.then(onDecided).finally(() => reload("proposal"));
  const accept = useAction(async () => {
    await decide(project.acceptProposal(id, { revision, paths }).then(({ proposal }) => proposal));
    toast("Accepted.");
  });
  const mayAccept = paths ? paths.length > 0 : diff.mayDecide;
  return (
    <>
      {!hasCode(accept.error, "stale-base") && <ErrorNote error={accept.error} />}
      <div className="heading">
        <p className="grow muted small">
          {diff.mayDecide
            ? paths && "What is not ticked goes on waiting."
            : "Only an owner may change some of these files."}
        </p>
        {diff.mayWithdraw && (
          <ConfirmButton
            verb="Withdraw"
            subject="this proposal"
            onConfirm={() => decide(project.withdrawProposal(id))}
          >
            <p>It stops waiting, and no file changes.</p>
          </ConfirmButton>
        )}
        {diff.mayDecide && (
          <Button disabled={isOutdated} onClick={() => setRejecting(true)}>
            Reject
          </Button>
        )}
        <Button
          variant="primary"
          icon={Check}
          disabled={!mayAccept || isOutdated || accept.busy}
          // After some files are accepted, the second half of a double click would accept the rest.
          onClick={({ detail }) => detail < 2 && accept.run()}
        >
          {paths && count > 0 ? `Accept ${count} of ${plural(diff.total, "file")}` : "Accept"}
        </Button>
      </div>
      {isRejecting && (
        <Dialog title="Reject this proposal?" onClose={() => setRejecting(false)}>
          <Form
            submit="Reject"
            danger
            onSubmit={({ reason = "" }) => decide(project.rejectProposal(id, { reason, revision }))}
          >
            <Field
              label="Reason"
              name="reason"
              rows={4}
              required
              maxLength={MAX_REASON_LENGTH}
              hint={`${actor.name} is told this, and keeps the work.`}
            />
          </Form>
        </Dialog>
      )}
    </>
  );
}

import "./proposals.css";
import { useState } from "react";
import type { Proposal } from "../../src/client/browser.ts";
import { bodyOf, subjectOf } from "../../src/model/describe.ts";
import { hasCode } from "../../src/model/errors.ts";
import { Byline } from "../activity/byline.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { Button, ErrorNote, Page, plural, RelativeTime } from "../ui/index.ts";
import { Outcome } from "./outcome.tsx";
import { Review } from "./review.tsx";
import { StatusBadge } from "./status-badge.tsx";

export default function ProposalScreen({ id }: { id: string }) {
  const { project } = useProject();
  const { data, error } = useProjectQuery(["proposal", id], () => project.proposal(id), { gcTime: 0 });
  if (data) return <Shown latest={data} />;
  if (hasCode(error, "not-found")) return <Page title="There is no such proposal" />;
  return (
    error && (
      <Page title="Proposal">
        <ErrorNote error={error} />
      </Page>
    )
  );
}

/** A later revision never takes the place of the one being read, or it could be accepted unseen. */
function Shown({ latest }: { latest: Proposal }) {
  const [opened, setOpened] = useState(latest);
  const proposal = latest.status === "open" ? opened : latest;
  const isOutdated = proposal.status === "open" && latest.revision > opened.revision;
  const { actor, run, message, paths, updated, status, kept } = proposal;
  const title = subjectOf(message);
  const rest = bodyOf(message);
  return (
    <Page
      title={title}
      lead={
        <>
          Proposal · {plural(paths.length, "file")} · <RelativeTime time={updated} />
        </>
      }
      actions={<StatusBadge status={status} />}
    >
      <Byline actor={actor} run={run} />
      {rest && <p className="change-message">{rest}</p>}
      {kept && status === "open" && (
        <p className="notice">The agent stopped before this work could be saved, so it was kept here.</p>
      )}
      <Outcome proposal={proposal} />
      {status !== "accepted" && (
        <Review key={proposal.revision} proposal={proposal} isOutdated={isOutdated} onDecided={setOpened}>
          {isOutdated && (
            <div className="notice heading" role="alert">
              <p className="grow">This proposal has changed since you opened it.</p>
              <Button onClick={() => setOpened(latest)}>Show it as it is now</Button>
            </div>
          )}
        </Review>
      )}
    </Page>
  );
}

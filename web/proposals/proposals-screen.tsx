import { Stamp } from "lucide-react";
import { Link } from "wouter";
import type { ProjectClient, Proposal } from "../../src/client/browser.ts";
import { subjectOf } from "../../src/model/describe.ts";
import { useProject } from "../project-context.tsx";
import { Avatar, Empty, ErrorNote, Page, plural, RelativeTime, ShowMore, Tabs } from "../ui/index.ts";
import { projectUrl, proposalUrl, useSearchParams, withQuery } from "../urls.ts";
import { usePages } from "../use-pages.ts";
import { StatusBadge } from "./status-badge.tsx";

type ProposalPage = Awaited<ReturnType<ProjectClient["proposals"]>>;

const TABS = { open: "Waiting", all: "All" };

export default function ProposalsScreen() {
  const { project, name } = useProject();
  const status = useSearchParams().get("status") === "all" ? "all" : "open";
  const { pages, more, error } = usePages<ProposalPage>(["proposal", "list", status], (after) =>
    project.proposals({ status, after }),
  );
  const proposals = pages?.flatMap((page) => page.proposals);
  return (
    <Page title="Proposals" lead="Changes that wait for a person to accept them.">
      <Tabs
        label="Which proposals"
        tabs={TABS}
        current={status}
        hrefOf={(key) =>
          withQuery(projectUrl(name, "/proposals"), { status: key === "all" ? key : undefined })
        }
      />
      <ErrorNote error={error} />
      {proposals?.length === 0 && (
        <Empty icon={Stamp} title="No proposal is waiting">
          An owner chooses in <Link href={projectUrl(name, "/settings/rules")}>Rules</Link> where agents need
          approval.
        </Empty>
      )}
      <div className="card rows">
        {proposals?.map((proposal) => (
          <Row key={proposal.id} proposal={proposal} />
        ))}
      </div>
      <ShowMore more={more}>Show older</ShowMore>
    </Page>
  );
}

function Row({ proposal }: { proposal: Proposal }) {
  const { id, actor, message, paths, updated } = proposal;
  return (
    <Link href={proposalUrl(useProject().name, id)}>
      <Avatar actor={actor} size={28} />
      <span className="grow">
        <strong className="clamped">{subjectOf(message)}</strong>
        <span className="muted small clamped">
          {actor.name} · <RelativeTime time={updated} /> ·{" "}
          {paths.length === 1 ? paths[0] : plural(paths.length, "file")}
        </span>
      </span>
      <StatusBadge status={proposal.status} />
    </Link>
  );
}

import "./activity.css";
import { Bot, Check, CircleCheck, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useProject } from "../project-context.tsx";
import { ConnectAgentDialog } from "../settings/connect-agent.tsx";
import { Button, Empty, ErrorNote, Page, plural, Section } from "../ui/index.ts";
import { projectUrl, useQuery } from "../urls.ts";
import { ActivityChart } from "./activity-chart.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { GroupCard } from "./group-card.tsx";
import { dayOf, groupsOf } from "./grouping.ts";
import { UndoScope } from "./undo-button.tsx";
import { type LoggedChange, useFeed } from "./use-feed.ts";
import { useLastVisit } from "./use-last-visit.ts";

const OPEN_AT_FIRST = 3;
const FEW_FILES = 2;

export function ActivityScreen() {
  const { head } = useProject();
  const actor = useQuery().get("actor") || undefined;
  // The first change must not take away a token that is shown only once.
  const [isConnecting, setConnecting] = useState(false);
  const connect = (
    <Button icon={Bot} onClick={() => setConnecting(true)}>
      Connect an agent
    </Button>
  );
  return (
    <>
      {head === 0 ? (
        <FirstSteps connect={connect} />
      ) : (
        <Activity key={actor} actor={actor} connect={connect} />
      )}
      {isConnecting && <ConnectAgentDialog onClose={() => setConnecting(false)} />}
    </>
  );
}

function Activity({ actor, connect }: { actor?: string; connect: ReactNode }) {
  const { name } = useProject();
  const { feed, older, error } = useFeed({ actor });
  const visit = useLastVisit(actor ? undefined : feed?.head);
  const everyone = (
    <Link href={projectUrl(name)} className="button">
      <X />
      Show everyone
    </Link>
  );
  return (
    <Page title={actor ? `Activity of ${actor}` : "Activity"} actions={actor ? everyone : connect}>
      <ErrorNote error={error ?? visit.error} />
      {feed && visit.since !== undefined && (
        <UndoScope>
          <ActivityChart changes={feed.changes} />
          <Feed
            changes={feed.changes}
            since={visit.since}
            total={actor ? undefined : feed.head - visit.since}
            onSeen={() => visit.markSeen(feed.head)}
          />
          {feed.next && (
            <Button disabled={older.busy} onClick={older.run}>
              Show older changes
            </Button>
          )}
        </UndoScope>
      )}
    </Page>
  );
}

interface FeedProps {
  changes: LoggedChange[];
  since: number;
  /** How many changes are new, loaded or not. Absent while the list is filtered. */
  total?: number;
  onSeen(): void;
}

function Feed({ changes, since, total, onSeen }: FeedProps) {
  const fresh = groupsOf(changes.filter(({ seq }) => seq > since));
  const days = Map.groupBy(
    changes.filter(({ seq }) => seq <= since),
    ({ time }) => dayOf(time),
  );
  const [opened, setOpened] = useState(() => {
    const latest = fresh.slice(0, OPEN_AT_FIRST).map(({ changes }) => changes[0] as LoggedChange);
    return latest.filter(({ files }) => files <= FEW_FILES).map(({ seq }) => seq);
  });
  const toggle = (seq: number) =>
    setOpened(opened.includes(seq) ? opened.filter((other) => other !== seq) : [...opened, seq]);
  const cards = (groups: typeof fresh) =>
    groups.map((group) => <GroupCard key={group.key} group={group} opened={opened} onToggle={toggle} />);
  const markSeen = (
    <Button variant="ghost" icon={Check} onClick={onSeen}>
      Mark as seen
    </Button>
  );
  return (
    <>
      <Section
        title="Since your last visit"
        actions={
          total ? (
            <>
              <span className="badge new" role="status">
                {plural(total, "new change")}
              </span>
              {markSeen}
            </>
          ) : undefined
        }
      >
        {cards(fresh)}
        {fresh.length === 0 && (
          <Empty icon={CircleCheck} title="You are up to date">
            New changes appear here as they land.
          </Empty>
        )}
      </Section>
      {[...days].map(([day, changes]) => (
        <Section key={day} title={day}>
          {cards(groupsOf(changes))}
        </Section>
      ))}
    </>
  );
}

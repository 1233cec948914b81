import "./activity.css";
import { ArrowUp, Bot, Check, CircleCheck, ListFilter, SearchX, Tag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useLabels } from "../labels/labels.tsx";
import { useProject } from "../project-context.tsx";
import { ConnectAgentDialog } from "../settings/connect-agent.tsx";
import { useKeptState } from "../shell/going-back.ts";
import { Button, Empty, ErrorNote, Page, plural, Section, ShowMore } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import { ActivityChart } from "./activity-chart.tsx";
import { type Filter, useFilter } from "./filter.ts";
import { FilterBar } from "./filter-bar.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { GroupCard } from "./group-card.tsx";
import { dayOf, groupsOf } from "./grouping.ts";
import { UndoScope } from "./undo-button.tsx";
import { type LoggedChange, useFeed } from "./use-feed.ts";
import { useHold } from "./use-hold.ts";
import { useLastVisit } from "./use-last-visit.ts";

const OPEN_AT_FIRST = 3;
const FEW_FILES = 2;

export function ActivityScreen() {
  const { head } = useProject();
  const filter = useFilter();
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
        <Activity key={JSON.stringify(filter)} filter={filter} connect={connect} />
      )}
      {isConnecting && <ConnectAgentDialog onClose={() => setConnecting(false)} />}
    </>
  );
}

function Activity({ filter, connect }: { filter: Filter; connect: ReactNode }) {
  const { name } = useProject();
  const { data: labels } = useLabels();
  const isFiltered = Object.keys(filter).length > 0;
  const [isFiltering, setFiltering] = useState(isFiltered);
  const { isHeld, top, list } = useHold();
  const { changes, shownUpTo = 0, waiting, showNews, older, error } = useFeed(filter, isHeld);
  const oldest = older ? (changes?.at(-1)?.seq ?? 0) : 0;
  const visit = useLastVisit(changes && !isFiltered ? { from: oldest, to: shownUpTo } : undefined);
  const actions = (
    <>
      <Button icon={ListFilter} aria-expanded={isFiltering} onClick={() => setFiltering(!isFiltering)}>
        Filter
      </Button>
      {Boolean(labels?.length) && (
        <Link href={projectUrl(name, "/labels")} className="button">
          <Tag />
          Labels
        </Link>
      )}
      {connect}
    </>
  );
  async function catchUp() {
    await showNews();
    top.current?.scrollIntoView({ block: "end" });
  }
  return (
    <Page title={filter.actor ? `Activity of ${filter.actor}` : "Activity"} actions={actions}>
      <div ref={top} className="activity-top" />
      {isFiltering && <FilterBar filter={filter} changes={changes ?? []} />}
      <ErrorNote error={error ?? visit.error} />
      {waiting > 0 && (
        <Button className="newer" variant="primary" icon={ArrowUp} onClick={catchUp}>
          Show newer changes
        </Button>
      )}
      {changes && visit.since !== undefined && (
        <UndoScope>
          <div className="feed" {...list}>
            <ActivityChart changes={changes} />
            {changes.length === 0 ? (
              <Empty icon={SearchX} title="No change matches" />
            ) : (
              <Feed
                changes={changes}
                since={visit.since}
                total={isFiltered ? undefined : shownUpTo - visit.since}
                onSeen={() => visit.markSeen(shownUpTo)}
              />
            )}
            <ShowMore more={older}>Show older changes</ShowMore>
          </div>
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
  const [opened, setOpened] = useKeptState("opened", () => {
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
      {(total !== undefined || fresh.length > 0) && (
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
      )}
      {[...days].map(([day, changes]) => (
        <Section key={day} title={day}>
          {cards(groupsOf(changes))}
        </Section>
      ))}
    </>
  );
}

import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { ActivityScreen } from "../activity/activity-screen.tsx";
import { ChangeScreen } from "../activity/change-screen.tsx";
import { cairn } from "../cairn.ts";
import { ProjectProvider } from "../project-context.tsx";
import { ONCE } from "../queries.ts";
import { useSession } from "../session.tsx";
import { onDemand, Page } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import { Shell } from "./shell.tsx";

export const LAST_PROJECT = "last-project";

export const FilesScreen = onDemand(() => import("../files/files-screen.tsx"));
export const InboxScreen = onDemand(() => import("../inbox/inbox-screen.tsx"));
const CompareScreen = onDemand(() => import("../diff/compare-screen.tsx"));
const LabelsScreen = onDemand(() => import("../labels/labels-screen.tsx"));
const RunScreen = onDemand(() => import("../activity/run-screen.tsx"));
const ProposalScreen = onDemand(() => import("../proposals/proposal-screen.tsx"));
const ProposalsScreen = onDemand(() => import("../proposals/proposals-screen.tsx"));
const SearchScreen = onDemand(() => import("../search/search-screen.tsx"));
const SettingsScreen = onDemand(() => import("../settings/settings-screen.tsx"));
/** Most screens lead to a file, so its script follows once they have had time for their own requests. */
const PRELOAD_AFTER_MS = 500;

export function ProjectShell({ name: asked }: { name: string }) {
  const { projects } = useSession();
  // Once it is open, a project is known by its id, so that the page follows a new name.
  const opened = useRef<string>(undefined);
  const summary =
    projects.find(({ id }) => id === opened.current) ??
    projects.find(({ name }) => name.toLowerCase() === asked.toLowerCase());
  opened.current = summary?.id;
  const name = summary?.name;
  useEffect(() => {
    if (!name) return;
    localStorage.setItem(LAST_PROJECT, name);
    const timer = setTimeout(FilesScreen.preload, PRELOAD_AFTER_MS);
    return () => clearTimeout(timer);
  }, [name]);
  if (!summary)
    return (
      <Shell>
        <Unlisted name={asked} />
      </Shell>
    );
  if (summary.name.toLowerCase() !== asked.toLowerCase()) return <Renamed to={summary.name} />;
  return (
    <Shell project={name}>
      <ProjectProvider summary={summary}>
        <Switch>
          <Route path="/p/:project">
            <ActivityScreen />
          </Route>
          <Route path="/p/:project/changes/:seq">
            {({ seq }) => <ChangeScreen key={seq} seq={Number(seq)} />}
          </Route>
          <Route path="/p/:project/files/*?">
            <FilesScreen />
          </Route>
          <Route path="/p/:project/compare">
            <CompareScreen />
          </Route>
          <Route path="/p/:project/run">
            <RunScreen />
          </Route>
          <Route path="/p/:project/labels">
            <LabelsScreen />
          </Route>
          <Route path="/p/:project/inbox">
            <InboxScreen />
          </Route>
          <Route path="/p/:project/proposals">
            <ProposalsScreen />
          </Route>
          <Route path="/p/:project/proposals/:id">{({ id }) => <ProposalScreen key={id} id={id} />}</Route>
          <Route path="/p/:project/search">
            <SearchScreen />
          </Route>
          <Route path="/p/:project/settings/:tab?">{({ tab }) => <SettingsScreen tab={tab} />}</Route>
          <Route>
            <NotFound what="page" />
          </Route>
        </Switch>
      </ProjectProvider>
    </Shell>
  );
}

/** A project that is not among the visitor's may have been renamed, or shared since they were listed. */
function Unlisted({ name }: { name: string }) {
  const { refresh } = useSession();
  const { data: present, isPending } = useQuery({
    ...ONCE,
    queryKey: ["present name", name],
    async queryFn() {
      const [state] = await Promise.all([cairn.project(name).state(), refresh()]);
      return state.name;
    },
  });
  if (present && present !== name) return <Renamed to={present} />;
  return !isPending && <NotFound what="project, or you are not in it" />;
}

function Renamed({ to }: { to: string }) {
  const rest = location.pathname.replace(/^\/p\/[^/]+/, "") + location.search;
  return <Redirect to={projectUrl(to, rest)} replace />;
}

function NotFound({ what }: { what: string }) {
  return (
    <Page title="Not found" lead={`There is no such ${what}.`}>
      <Link href="/projects">See your projects</Link>
    </Page>
  );
}

import { Redirect, Route, Switch } from "wouter";
import { Gate } from "./account/gate.tsx";
import { SignInScreen } from "./account/sign-in-screen.tsx";
import { ProjectsScreen } from "./projects/projects-screen.tsx";
import { SessionContext, useSession, useVisitor } from "./session.tsx";
import { InboxScreen, LAST_PROJECT, ProjectShell } from "./shell/project-shell.tsx";
import { Shell } from "./shell/shell.tsx";
import { Button, ErrorNote, onDemand } from "./ui/index.ts";
import { Toasts } from "./ui/toast.tsx";
import { projectUrl, useSearchParams } from "./urls.ts";

const AccountScreen = onDemand(() => import("./account/account-screen.tsx"));
const ConsentScreen = onDemand(() => import("./account/consent-screen.tsx"));
const JoinScreen = onDemand(() => import("./account/join-screen.tsx"));

export function App() {
  const { data: visitor, error, refetch } = useVisitor();
  if (error && !visitor) {
    return (
      <Gate title="Cairn is out of reach">
        <ErrorNote error={error} />
        <Button onClick={() => refetch()}>Try again</Button>
      </Gate>
    );
  }
  return (
    visitor && (
      <SessionContext value={visitor}>
        <Screens />
        <Toasts />
      </SessionContext>
    )
  );
}

function Screens() {
  const { person, projects } = useSession();
  const hasProblem = useSearchParams().has("problem");
  const usual =
    projects.length === 1
      ? projects[0]
      : projects.find(({ name }) => name === localStorage.getItem(LAST_PROJECT));
  return (
    <Switch>
      <Route path="/join">
        <JoinScreen />
      </Route>
      {(!person || hasProblem) && (
        <Route>
          <SignInScreen />
        </Route>
      )}
      <Route path="/oauth/authorize">
        <ConsentScreen />
      </Route>
      <Route path="/p/:project/*?">{({ project }) => <ProjectShell key={project} name={project} />}</Route>
      <Route path="/projects">
        <Shell>
          <ProjectsScreen />
        </Shell>
      </Route>
      <Route path="/inbox">
        <Shell>
          <InboxScreen />
        </Shell>
      </Route>
      <Route path="/account">
        <Shell>
          <AccountScreen />
        </Shell>
      </Route>
      <Redirect to={usual ? projectUrl(usual.name) : "/projects"} replace />
    </Switch>
  );
}

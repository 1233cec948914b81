import { createContext, type ReactNode, use, useMemo } from "react";
import type { ProjectClient, ProjectSummary } from "../src/client/browser.ts";
import { cairn } from "./cairn.ts";
import { ErrorNote, useLoad } from "./ui/index.ts";
import { useHead } from "./use-head.ts";

interface OpenProject extends Pick<ProjectSummary, "name" | "kind" | "role"> {
  project: ProjectClient;
  mayWrite: boolean;
  /** The newest seq. It moves as changes land. */
  head: number;
  /** False while the connection is lost. */
  isLive: boolean;
}

const Context = createContext<OpenProject | undefined>(undefined);

export function useProject(): OpenProject {
  return use(Context) as OpenProject;
}

let early: { name: string; state: Promise<{ seq: number } | undefined> } | undefined;

/** Asks for a project's state before it is known who is signed in. Its first opening takes the answer. */
export function preloadProject(name: string): void {
  early = {
    name,
    state: cairn
      .project(name)
      .state()
      .catch(() => undefined),
  };
}

async function stateOf(project: ProjectClient): Promise<{ seq: number }> {
  const state = early?.name === project.name ? early.state : undefined;
  early = undefined;
  return (await state) ?? project.state();
}

export function ProjectProvider({ summary, children }: { summary: ProjectSummary; children: ReactNode }) {
  const { name, kind, role } = summary;
  const project = useMemo(() => cairn.project(name), [name]);
  const { data: state, error } = useLoad(() => stateOf(project), [project]);
  const { head, isLive } = useHead(project, state?.seq);
  const open = useMemo(
    () =>
      head === undefined ? undefined : { project, name, kind, role, mayWrite: role !== "read", head, isLive },
    [project, name, kind, role, head, isLive],
  );
  if (!open)
    return (
      <div className="page">
        <ErrorNote error={error} />
      </div>
    );
  return (
    <Context value={open}>
      {!isLive && (
        <p className="offline" role="status">
          Reconnecting…
        </p>
      )}
      {children}
    </Context>
  );
}

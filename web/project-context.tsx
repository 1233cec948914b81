import { createContext, type ReactNode, use, useMemo, useState } from "react";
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
  /** Replies that a screen keeps for as long as the project is open. */
  cache: Map<string, unknown>;
}

const Context = createContext<OpenProject | undefined>(undefined);

export function useProject(): OpenProject {
  return use(Context) as OpenProject;
}

interface Preloaded {
  name: string;
  /** Used once, when the project is first opened. */
  state?: Promise<{ seq: number } | undefined>;
}

export const PreloadedProject = createContext<Preloaded | undefined>(undefined);

/** Asks for a project's state before it is known who is signed in. */
export function preloadProject(name: string): Preloaded {
  const state = cairn.project(name).state();
  return { name, state: state.catch(() => undefined) };
}

async function stateOf(project: ProjectClient, preloaded?: Preloaded): Promise<{ seq: number }> {
  const state = preloaded?.name === project.name ? preloaded.state : undefined;
  delete preloaded?.state;
  return (await state) ?? project.state();
}

export function ProjectProvider({ summary, children }: { summary: ProjectSummary; children: ReactNode }) {
  const { name, kind, role } = summary;
  const project = useMemo(() => cairn.project(name), [name]);
  const preloaded = use(PreloadedProject);
  const { data: state, error } = useLoad(() => stateOf(project, preloaded), [project]);
  const { head, isLive } = useHead(project, state?.seq);
  const [cache] = useState(() => new Map<string, unknown>());
  const open = useMemo(
    () =>
      head === undefined
        ? undefined
        : { project, name, kind, role, mayWrite: role !== "read", head, isLive, cache },
    [project, name, kind, role, head, isLive, cache],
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

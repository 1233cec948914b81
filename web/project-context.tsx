import { type QueryKey, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useMemo } from "react";
import type { ProjectClient, ProjectSummary } from "../src/client/browser.ts";
import { cairn } from "./cairn.ts";
import { projectKey, queries } from "./queries.ts";
import { ErrorNote } from "./ui/index.ts";
import { useHead } from "./use-head.ts";

/** How long a reply is kept after its screen is left, so that Back shows it at once. */
const KEPT_MS = 120_000;

interface OpenProject extends Pick<ProjectSummary, "id" | "name" | "title" | "kind" | "role"> {
  project: ProjectClient;
  mayWrite: boolean;
  /** The newest seq. It moves as changes land. */
  head: number;
  /** Loads again whatever has a key that starts with this. */
  reload(topic: string): Promise<void>;
}

const Context = createContext<OpenProject | undefined>(undefined);

export function useProject(): OpenProject {
  return use(Context) as OpenProject;
}

/** Loads something of the open project. `key` is a topic, followed by all that the result depends on. */
export function useProjectQuery<T>(
  key: QueryKey,
  load: (signal: AbortSignal) => Promise<T>,
  options?: Omit<UseQueryOptions<NoInfer<T>>, "queryKey" | "queryFn">,
) {
  return useQuery<T>({
    queryKey: projectKey(useProject().name, ...key),
    queryFn: ({ signal }) => load(signal),
    gcTime: KEPT_MS,
    ...options,
  });
}

/** The head at which a project was opened. The live feed takes over from there. */
export function openingQuery(name: string) {
  return {
    queryKey: projectKey(name, "opening"),
    queryFn: async () => (await cairn.project(name).state()).seq,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: KEPT_MS,
  };
}

export function ProjectProvider({ summary, children }: { summary: ProjectSummary; children: ReactNode }) {
  const { id, name, title, kind, role } = summary;
  const project = useMemo(() => cairn.project(name), [name]);
  const { data: since, error } = useQuery(openingQuery(name));
  const head = useHead(project, since);
  // The name may be another project's, or the visitor someone else, by the next time.
  useEffect(() => () => queries.removeQueries({ queryKey: projectKey(name) }), [name]);
  const open = useMemo(() => {
    const reload = (topic: string) => queries.invalidateQueries({ queryKey: projectKey(name, topic) });
    return head === undefined
      ? undefined
      : { project, id, name, title, kind, role, mayWrite: role !== "read", head, reload };
  }, [project, id, name, title, kind, role, head]);
  if (open) return <Context value={open}>{children}</Context>;
  return (
    <div className="page">
      <ErrorNote error={error} />
    </div>
  );
}

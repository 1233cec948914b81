import pLimit from "p-limit";
import { useMemo } from "react";
import { citationKey } from "../../../src/knowledge/pages/marks.ts";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { namesFor, searchBacklinks, targetsOf } from "./links.ts";
import type { Backlink, Page } from "./marks.tsx";
import type { Links } from "./parse.ts";

/** Each search reads the whole project, so pages that are left before their turn get none. */
const inTurn = pLimit(1);

/** A knowledge project derives links at its head. Elsewhere they are looked up by name, after the page shows. */
export function useLinks(path: string, links: Links, at: number | undefined): Page {
  const { project, kind } = useProject();
  const isDerived = kind === "knowledge" && at === undefined;
  const { data, error } = useProjectQuery(["links", path, at, links], async (): Promise<Page> => {
    const [derived, names] = await Promise.all([
      isDerived ? project.wiki.page(path) : undefined,
      namesFor(project, [...(isDerived ? [] : links.targets), ...targetsOf(links.addresses)], at),
    ]);
    const paths = new Map(derived?.links.map((link) => [link.target, link.path]));
    const findings = new Map(derived?.citations.map((cited) => [citationKey(cited), cited]));
    return {
      path,
      at,
      isLookedUp: true,
      backlinks: derived?.backlinks,
      resolve: (target) => paths.get(target) ?? names.resolve(target, path),
      findingOf: (cited) => findings.get(citationKey(cited)),
    };
  });
  return useMemo(() => data ?? { path, at, isLookedUp: Boolean(error) }, [data, path, at, error]);
}

/** The pages that link to one, at the head only. */
export function useBacklinks({ path, at, backlinks }: Page): Backlink[] {
  const { project, kind } = useProject();
  const { data } = useProjectQuery(["backlinks", path, at], async (signal) =>
    kind === "knowledge" || at !== undefined
      ? []
      : inTurn(async () => (signal.aborted ? [] : searchBacklinks(project, path))),
  );
  return backlinks ?? data ?? [];
}

import pLimit from "p-limit";
import { useMemo } from "react";
import { citationKey } from "../../../src/knowledge/pages/marks.ts";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { useFiles } from "../files-context.ts";
import { namesFor, searchBacklinks, targetsOf } from "./links.ts";
import type { Page } from "./marks.tsx";
import type { Links } from "./parse.ts";

export interface Backlink {
  path: string;
  title?: string;
}

/** Each search reads the whole project, so pages that are left before their turn get none. */
const inTurn = pLimit(1);

/** A knowledge project derives links at its head. Elsewhere they are looked up by name, after the page shows. */
export function useLinks(path: string, links: Links) {
  const { project, kind } = useProject();
  const { at } = useFiles();
  const isDerived = kind === "knowledge" && at === undefined;
  const { data, error } = useProjectQuery(
    ["links", path, at, links],
    async (): Promise<Page & { backlinks?: Backlink[] }> => {
      const [derived, names] = await Promise.all([
        isDerived ? project.wiki.page(path) : undefined,
        namesFor(project, [...(isDerived ? [] : links.targets), ...targetsOf(links.addresses)], at),
      ]);
      const paths = new Map(derived?.links.map((link) => [link.target, link.path]));
      const findings = new Map(derived?.citations.map((cited) => [citationKey(cited), cited]));
      return {
        path,
        isLookedUp: true,
        backlinks: derived?.backlinks,
        resolve: (target) => paths.get(target) ?? names.resolve(target, path),
        findingOf: (cited) => findings.get(citationKey(cited)),
      };
    },
  );
  const found = useProjectQuery(["backlinks", path, at], async (signal) =>
    isDerived || at !== undefined
      ? []
      : inTurn(async () => (signal.aborted ? [] : searchBacklinks(project, path))),
  );
  const page = useMemo<Page>(() => data ?? { path, isLookedUp: Boolean(error) }, [data, path, error]);
  return { page, backlinks: data?.backlinks ?? found.data ?? [] };
}

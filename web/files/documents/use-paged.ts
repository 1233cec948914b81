import { useEffect, useId } from "react";
import { useProjectQuery } from "../../project-context.tsx";
import { kindOf } from "../kinds.ts";

const READERS = {
  pdf: () => import("./pdf.ts"),
  word: () => import("./word.ts"),
  deck: () => import("./deck.ts"),
  scan: () => import("./tiff.ts"),
};

/** The document at `url`, open for as long as it is shown. Without a `url`, nothing is loaded. */
export function usePaged(path: string, url: string | undefined) {
  const reader = READERS[kindOf(path) as keyof typeof READERS];
  // Each user has a copy of its own, since it closes it.
  const { data, error } = useProjectQuery(
    ["paged", url, useId()],
    async (signal) => (await reader()).open(url as string, signal),
    {
      enabled: url !== undefined,
      gcTime: 0,
      placeholderData: undefined,
      structuralSharing: false,
    },
  );
  useEffect(() => () => data?.close(), [data]);
  return { paged: data, error };
}

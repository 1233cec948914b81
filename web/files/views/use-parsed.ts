import { useMemo } from "react";
import { pageStartedBy } from "../../../src/api/excerpt.ts";
import { useProject } from "../../project-context.tsx";
import { MAX_SHOWN_BYTES } from "../../read-file.ts";
import { useLoad, useReloadWhile } from "../../ui/index.ts";

/** A document's parsed text, asked for again for as long as it is being read. */
export function useParsed(path: string, seq: number) {
  const { project } = useProject();
  const loaded = useLoad(() => project.parsed(path, { at: seq, maxBytes: MAX_SHOWN_BYTES }), [path, seq]);
  useReloadWhile(loaded, (parsed) => parsed?.status === "pending");
  const { data, error, loading } = loaded;
  const starts = useMemo(
    () =>
      (data?.text ?? "").split("\n").flatMap((text, index) => {
        const page = pageStartedBy(text);
        return page ? { page, line: index + 1 } : [];
      }),
    [data?.text],
  );
  return {
    data,
    error,
    loading,
    lineOf: (page?: number) => starts.find((start) => start.page === page)?.line,
    pageOf: (line = 0) => starts.findLast((start) => start.line <= line)?.page,
  };
}

export type Parsed = ReturnType<typeof useParsed>;

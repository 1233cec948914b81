import { useMemo } from "react";
import { pageStartedBy } from "../../../src/api/excerpt.ts";
import type { ParsedText } from "../../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { pollWhile } from "../../queries.ts";
import { MAX_SHOWN_BYTES } from "../../read-file.ts";

/** A document's parsed text, asked for again for as long as it is being read. */
export function useParsed(path: string, seq: number) {
  const { project } = useProject();
  const { data, error, isSuccess } = useProjectQuery(
    ["parsed", path, seq],
    async () => (await project.parsed(path, { at: seq, maxBytes: MAX_SHOWN_BYTES })) ?? null,
    pollWhile<ParsedText | null>((parsed) => parsed?.status === "pending"),
  );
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
    isSuccess,
    lineOf: (page?: number) => starts.find((start) => start.page === page)?.line,
    pageOf: (line = 0) => starts.findLast((start) => start.line <= line)?.page,
  };
}

export type Parsed = ReturnType<typeof useParsed>;

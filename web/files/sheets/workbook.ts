import { useProject, useProjectQuery } from "../../project-context.tsx";
import { MAX_OFFICE_BYTES, readStart, type Version } from "../../read-file.ts";
import type { Workbook, WorkbookRequest } from "./reader/read-workbook.ts";

/** `scripts/build-web.js` builds the worker, and fills this in. */
declare const WORKBOOK_WORKER: string;

/** The first `maxRows` rows of each sheet. Without a version, nothing is loaded. */
export function useWorkbook(
  path: string,
  version: Version | undefined,
  request: Omit<WorkbookRequest, "bytes">,
) {
  const { project } = useProject();
  return useProjectQuery(
    ["workbook", path, version, request],
    async (signal) => {
      const { bytes } = await readStart(project, path, version, MAX_OFFICE_BYTES);
      return parse({ ...request, bytes }, signal);
    },
    {
      enabled: version !== undefined,
      gcTime: 0,
      staleTime: Number.POSITIVE_INFINITY,
      structuralSharing: false,
    },
  );
}

/** In a worker, so that no workbook can hold up the page. */
function parse(request: WorkbookRequest, signal: AbortSignal): Promise<Workbook> {
  signal.throwIfAborted();
  const worker = new Worker(WORKBOOK_WORKER, { type: "module" });
  return new Promise<Workbook>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error("This workbook is damaged, or needs a password."));
    };
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage(request, [request.bytes.buffer]);
  }).finally(() => worker.terminate());
}

import { useProject, useProjectQuery } from "../../project-context.tsx";
import { MAX_OFFICE_BYTES, readStart, type Version } from "../../read-file.ts";
import type { Sheet } from "./sheet.ts";
import type { WorkbookRequest } from "./workbook-worker.ts";

/** `scripts/build-web.js` builds the worker, and fills this in. */
declare const WORKBOOK_WORKER: string;

/** The first `maxRows` rows of each sheet. */
export function useWorkbook(path: string, version: Version | undefined, maxRows: number) {
  const { project } = useProject();
  return useProjectQuery(
    ["workbook", path, version, maxRows],
    async (signal) => {
      const { bytes } = await readStart(project, path, version, MAX_OFFICE_BYTES);
      return parse({ bytes, maxRows }, signal);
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
function parse(request: WorkbookRequest, signal: AbortSignal): Promise<Sheet[]> {
  signal.throwIfAborted();
  const worker = new Worker(WORKBOOK_WORKER);
  return new Promise<Sheet[]>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error("This workbook is damaged, or needs a password."));
    };
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage(request, [request.bytes.buffer]);
  }).finally(() => worker.terminate());
}

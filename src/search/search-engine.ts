import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { getOrInsert } from "../collections/get-or-insert.ts";
import { WorkerProcess } from "../jobs/worker-process.ts";
import { CairnError, unavailable } from "../model/errors.ts";
import { SearchIndex, type WithWorker } from "./search-index.ts";
import type { Operations } from "./worker.ts";

type Role = "writer" | "reader";

/**
 * Search for all projects. One process indexes and another answers, so no query waits for an update.
 * They are in no pool, since each keeps indexes open and serves many calls at once.
 */
export class SearchEngine {
  private readonly workers = new Map<Role, WorkerProcess<Operations>>();
  private readonly indexes = new Map<string, SearchIndex>();
  private isClosed = false;

  /** Without the built worker, its source runs. */
  constructor(private readonly workerFile = fileURLToPath(new URL("worker.ts", import.meta.url))) {}

  /** The index kept in `folder`, which nothing else may write to. */
  index(folder: string): SearchIndex {
    const dir = resolve(folder);
    return getOrInsert(
      this.indexes,
      dir,
      () => new SearchIndex(dir, this.using("writer"), this.using("reader")),
    );
  }

  /** Ends both processes. An update under way fails and leaves its index as it was. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.workers.values()].map((worker) => worker.stop()));
  }

  /** A process starts on first use, and again after a crash. */
  private using(role: Role): WithWorker {
    return async (work) => {
      if (this.isClosed) throw unavailable("Search has shut down.");
      let worker = this.workers.get(role);
      if (!worker?.isRunning) {
        worker = new WorkerProcess<Operations>(this.workerFile, {
          stdio: ["ignore", "ignore", "inherit", "ipc"],
          hasLowPriority: role === "writer",
        });
        this.workers.set(role, worker);
      }
      return work(worker.remote).catch((error) => Promise.reject(CairnError.from(error)));
    };
  }
}

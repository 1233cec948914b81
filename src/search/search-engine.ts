import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { getOrInsert } from "../collections/get-or-insert.ts";
import { SearchIndex } from "./search-index.ts";
import { SearchProcess } from "./search-process.ts";

const WRITER_IDLE_MS = 30_000;

/**
 * Search for all projects. One process indexes and another answers, so no query waits for an update.
 * They are in no pool, since each keeps indexes open and serves many calls at once.
 */
export class SearchEngine {
  private readonly writer: SearchProcess;
  private readonly reader: SearchProcess;
  private readonly indexes = new Map<string, SearchIndex>();

  /** Without the built worker, its source runs. */
  constructor(workerFile = fileURLToPath(new URL("worker.ts", import.meta.url)), idleMs = WRITER_IDLE_MS) {
    this.writer = new SearchProcess(workerFile, { hasLowPriority: true, idleMs });
    // It stays, since its lists of files are slow to read again.
    this.reader = new SearchProcess(workerFile);
  }

  /** The index kept in `folder`, which nothing else may write to. */
  index(folder: string): SearchIndex {
    const dir = resolve(folder);
    return getOrInsert(this.indexes, dir, () => new SearchIndex(dir, this.writer, this.reader));
  }

  /** Ends both processes. An update under way fails and leaves its index as it was. */
  async close(): Promise<void> {
    await Promise.all([this.writer.close(), this.reader.close()]);
  }
}

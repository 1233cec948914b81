import { existsSync } from "node:fs";
import pLimit from "p-limit";
import pMap from "p-map";
import { CairnError } from "../model/errors.ts";
import { databasePath, spool, textName, textPath } from "./store/text-files.ts";
import type { Entry } from "./store/transaction.ts";
import type { FindQuery, FindResult, GrepQuery, GrepResult, Searchable, Update } from "./types.ts";
import type { Remote, WorkerProcess } from "./worker-process.ts";

const MAX_QUERY_LENGTH = 10_000;
const MAX_MATCHES = 10_000;
const MAX_RESULTS = 100;
// Projects take turns in the writer batch by batch.
const BATCH_FILES = 500;
const BATCH_BYTES = 4 * 2 ** 20;

/** The searchable texts of one project: a cache whose folder may be deleted at any time. */
export class SearchIndex {
  readonly #dir: string;
  readonly #writer: WorkerProcess;
  readonly #reader: WorkerProcess;
  readonly #turns = pLimit(1);

  constructor(dir: string, writer: WorkerProcess, reader: WorkerProcess) {
    this.#dir = dir;
    this.#writer = writer;
    this.#reader = reader;
  }

  /** Where to carry on once the updates under way are done; 0 if the cache is new, lost or outdated. */
  seq(): Promise<number> {
    return this.#inTurn((writer) => writer.seq(this.#dir));
  }

  /** The key of each indexed path. */
  async keys(): Promise<Map<string, string>> {
    return new Map(await this.#inTurn((writer) => writer.keys(this.#dir)));
  }

  /** Applies all of a change or none of it. On return, text that no path holds has left the folder. */
  update({ since, seq, put, remove }: Update): Promise<void> {
    return this.#inTurn(async (writer) => {
      await writer.begin(this.#dir, since);
      try {
        await writer.remove(this.#dir, remove);
        for (const batch of batches(put)) await writer.put(this.#dir, await this.#fetch(writer, batch));
        await writer.commit(this.#dir, seq);
      } catch (error) {
        // If the process is gone, its successor cleans up.
        await writer.rollback(this.#dir).catch(() => {});
        throw error;
      }
    });
  }

  /** Asks no process, so it is quick even while others are being indexed. */
  exists(): boolean {
    return existsSync(databasePath(this.#dir));
  }

  /** Deletes the cache. */
  clear(): Promise<void> {
    return this.#turns(async () => {
      if (existsSync(this.#dir)) await this.#writer.use((writer) => writer.clear(this.#dir));
    });
  }

  /** Matching lines, by path and then line. */
  async grep(asked: GrepQuery): Promise<GrepResult> {
    const query = checkedGrep(asked);
    return this.#reader.use((reader) => reader.grep(this.#dir, query));
  }

  /** The documents that best answer a question, each with its best passages. */
  async find({ limit = 10, ...query }: FindQuery): Promise<FindResult> {
    check("question", query.question.trim(), limit, MAX_RESULTS);
    return this.#reader.use((reader) => reader.find(this.#dir, { ...query, limit }));
  }

  #inTurn<T>(work: (writer: Remote) => Promise<T>): Promise<T> {
    return this.#turns(() => this.#writer.use(work));
  }

  /** Copies the texts that the index lacks into its folder. */
  async #fetch(writer: Remote, batch: Searchable[]): Promise<Entry[]> {
    const named = batch.map((source) => ({ source, name: textName(source) }));
    const missing = new Set(
      await writer.missing(
        this.#dir,
        named.map(({ name }) => name),
      ),
    );
    const fetchOne = async ({ source, name }: (typeof named)[number]) => {
      const { path, key, title, paged } = source;
      const breaks = missing.delete(name)
        ? await spool(await source.open(), textPath(this.#dir, name))
        : undefined;
      return { path, key, title, paged, name, breaks };
    };
    // Every copy must have ended before a rollback sweeps the folder.
    return pMap(named, fetchOne, { concurrency: 8, stopOnError: false }).catch((error: AggregateError) => {
      throw CairnError.from(error.errors[0]);
    });
  }
}

function* batches(sources: Searchable[]): Generator<Searchable[]> {
  let batch: Searchable[] = [];
  let bytes = 0;
  for (const source of sources) {
    batch.push(source);
    bytes += source.size;
    if (batch.length < BATCH_FILES && bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function check(what: string, text: string, limit: number, maxLimit: number): void {
  if (text === "" || text.length > MAX_QUERY_LENGTH) {
    const hint = `Give a ${what} of 1 to ${MAX_QUERY_LENGTH} characters.`;
    throw new CairnError("invalid", `The ${what} is ${text ? "too long" : "empty"}.`, { hint });
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > maxLimit) {
    const hint = `Give a limit from 1 to ${maxLimit}.`;
    throw new CairnError("invalid", `${limit} is not a valid limit.`, { hint });
  }
}

export function checkedGrep({ limit = 100, ...query }: GrepQuery): GrepQuery & { limit: number } {
  check("pattern", query.pattern, limit, MAX_MATCHES);
  return { ...query, pattern: query.pattern.normalize(), limit };
}

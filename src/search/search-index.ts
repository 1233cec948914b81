import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import pLimit from "p-limit";
import pMap from "p-map";
import { CairnError } from "../model/errors.ts";
import { inBatches } from "../storage/database.ts";
import type { Remote, SearchProcess } from "./search-process.ts";
import { databasePath, spool, textName, textPath } from "./store/text-files.ts";
import type { FileToIndex } from "./store/transaction.ts";
import type {
  FindQuery,
  FindResult,
  GrepQuery,
  GrepResult,
  IndexedDocument,
  Position,
  Searchable,
  Update,
} from "./types.ts";

const MAX_QUERY_LENGTH = 10_000;
const MAX_MATCHES = 10_000;
const MAX_RESULTS = 100;
// Projects take turns in the writer batch by batch.
const BATCH_FILES = 500;
const ROWS_A_PAGE = 10_000;
/** A text up to this long goes to the writer in the message, which costs far less than a stream to its file. */
const SHORT_TEXT = 32 * 1024;
/** Submits read through the same Git process, and must not queue behind a whole project. */
export const READS_AT_ONCE = 16;

/** The searchable texts of one project: a cache whose folder may be deleted at any time. */
export class SearchIndex {
  private readonly turns = pLimit(1);
  private lacksTerms = true;
  private addingTerms?: Promise<void>;

  constructor(
    private readonly dir: string,
    private readonly writer: SearchProcess,
    private readonly reader: SearchProcess,
  ) {}

  /** Where to carry on once the updates under way are done; change 0 if the cache is new, lost or outdated. */
  position(): Promise<Position> {
    return this.inTurn((writer) => writer.position(this.dir));
  }

  /** The key of each indexed path, which is empty for a document without text. */
  keys(): Promise<Map<string, string>> {
    return this.allPages((writer, after) => writer.keys(this.dir, after, ROWS_A_PAGE));
  }

  /** The paths that are parsed, each with the key of its text. */
  documents(): Promise<Map<string, IndexedDocument>> {
    return this.allPages((writer, after) => writer.documents(this.dir, after, ROWS_A_PAGE));
  }

  /**
   * Applies all of a change or none of it. On return, text that no path holds has left the folder.
   * The terms, which take far longer and which only `find` needs, wait for that or for `prepare`.
   */
  async update({ since, batches, ...position }: Update): Promise<void> {
    await this.inTurn(async (writer) => {
      this.lacksTerms = true;
      await writer.begin(this.dir, since);
      try {
        for await (const { put, remove, documents = [] } of batches) {
          await writer.remove(this.dir, remove);
          await this.put(writer, put);
          if (documents.length > 0) await writer.addDocuments(this.dir, documents);
        }
        await writer.commit(this.dir, position);
      } catch (error) {
        // If the process is gone, its successor cleans up.
        await writer.rollback(this.dir).catch(() => {});
        throw error;
      }
    });
  }

  /**
   * Adds the terms that are missing. Then the reader lists the files, if it runs or that would take long.
   * Nothing waits for it: the next query tries again, and reports what goes wrong.
   */
  prepare(hasManyFiles: boolean): void {
    const prepareReader = async () => {
      // One after the other, so that their memory does not add up.
      if (hasManyFiles && !this.reader.isRunning) await this.writer.endIfIdle();
      if (hasManyFiles || this.reader.isRunning) this.startReader();
    };
    this.addAllTerms()
      .then(prepareReader)
      .catch(() => {});
  }

  /** Has the reader list the files, and does not wait for it. */
  startReader(): void {
    this.reader.use((reader) => reader.prepare(this.dir)).catch(() => {});
  }

  /** Asks no process, so it is quick even while others are being indexed. */
  exists(): boolean {
    return existsSync(databasePath(this.dir));
  }

  /** Deletes the cache. */
  clear(): Promise<void> {
    return this.turns(async () => {
      if (existsSync(this.dir)) await this.writer.use((writer) => writer.clear(this.dir));
    });
  }

  /** Matching lines, by path and then line. */
  async grep(asked: GrepQuery): Promise<GrepResult> {
    const query = checkedGrep(asked);
    return this.reader.use((reader) => reader.grep(this.dir, query));
  }

  /** The documents that best answer a question, each with its best passages. */
  async find({ limit = 10, ...query }: FindQuery): Promise<FindResult> {
    check("question", query.question.trim(), limit, MAX_RESULTS);
    await this.addAllTerms();
    // In a turn of its own, so that no update brings texts without terms meanwhile.
    return this.turns(async () => {
      while (this.lacksTerms) await this.addSomeTerms();
      return this.reader.use((reader) => reader.find(this.dir, { ...query, limit }));
    });
  }

  private inTurn<T>(work: (writer: Remote) => Promise<T>): Promise<T> {
    return this.turns(() => this.writer.use(work));
  }

  /** In pages, since the server reads each reply in one go. */
  private allPages<T>(pageAfter: (writer: Remote, path: string) => Promise<[string, T][]>) {
    return this.inTurn(async (writer) => {
      const rows = new Map<string, T>();
      for (let after = "", isFull = true; isFull; ) {
        const page = await pageAfter(writer, after);
        for (const [path, row] of page) rows.set(path, row);
        [after, isFull] = [page.at(-1)?.[0] ?? "", page.length === ROWS_A_PAGE];
      }
      return rows;
    });
  }

  /** Lets updates in between its steps, so `grep` never waits for more than one. */
  private addAllTerms(): Promise<void> {
    const addAll = async () => {
      while (this.lacksTerms) await this.turns(() => this.addSomeTerms());
    };
    this.addingTerms ??= addAll().finally(() => {
      this.addingTerms = undefined;
    });
    return this.addingTerms;
  }

  private async addSomeTerms(): Promise<void> {
    this.lacksTerms = await this.writer.use((writer) => writer.addTerms(this.dir));
  }

  /** Reads the texts that the index lacks, one batch while the writer stores the last. */
  private async put(writer: Remote, sources: Searchable[]): Promise<void> {
    const latest = new Map(sources.map((source) => [source.path, source]));
    const named = [...latest.values()].map((source) => ({ source, name: textName(source) }));
    const names = named.map(({ name }) => name);
    const missing = new Set(await writer.missing(this.dir, names));
    const fetchOne = async ({ source, name }: (typeof named)[number]): Promise<FileToIndex> => {
      const { path, key, title, paged } = source;
      const entry = { path, key, title, paged, name };
      if (!missing.delete(name)) return entry;
      const text = await source.open();
      if (typeof text === "string" && text.length <= SHORT_TEXT) return { ...entry, text };
      return { ...entry, breaks: await spool(Readable.from(text), textPath(this.dir, name)) };
    };
    let storing: Promise<void> | undefined;
    for (const batch of inBatches(named, BATCH_FILES)) {
      // Every copy must have ended before a rollback sweeps the folder.
      const fetching = pMap(batch, fetchOne, { concurrency: READS_AT_ONCE, stopOnError: false });
      await Promise.allSettled([fetching, storing]);
      await storing;
      const entries = await fetching.catch((error: AggregateError) => {
        throw CairnError.from(error.errors[0]);
      });
      storing = writer.put(this.dir, entries);
    }
    await storing;
  }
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

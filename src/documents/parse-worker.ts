import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import { type Lease, LeasedQueue } from "../jobs/leased-queue.ts";
import { fallBackTo, hasCode } from "../model/errors.ts";
import type { Pointer } from "../model/pointer.ts";
import { DamagedFile } from "../service/content/damage.ts";
import type { GitService } from "../service/service.ts";
import { crashPoint } from "../system/crash-point.ts";
import { removeFolder } from "../system/files.ts";
import { type ParserOptions, ParserPool } from "./parse/pool.ts";
import {
  type Parsed,
  type ParseJob,
  SAMPLE_BYTES,
  SOURCE_DAMAGED,
  SOURCE_MISSING,
} from "./parse/protocol.ts";
import { type ParseRow, type Parses, sourceOf, storedTextOf, textKeys } from "./parses.ts";
import { isLargeFileSource } from "./sources.ts";
import { openStoredText } from "./stored-text.ts";

const LEASE_MS = 9000;
const RETRY_MS = 30_000;
const POLL_MS = 2000;
/** The wait after each transient failure. One more than these makes the document failed. */
const RETRY_DELAYS_MS = [1000, 10_000, 60_000, 600_000, 3_600_000];

/** Parses the rows of `parses` as they come due, and stores their texts. */
export class ParseWorker {
  private readonly pool: ParserPool;
  readonly queue: LeasedQueue<"parses">;
  /** By where their start is stored, the files that were found to be plain text. */
  private readonly plainStarts = new LRUCache<string, Parsed>({ max: 1000 });
  private lastProject = "";

  constructor(
    private readonly service: GitService,
    private readonly parses: Parses,
    private readonly options: ParserOptions,
    private readonly onText: (projectId: string) => void,
  ) {
    this.pool = new ParserPool(options);
    this.queue = new LeasedQueue({
      database: parses.database,
      table: "parses",
      key: ["project", "source"],
      leaseMs: LEASE_MS,
      // An earlier text is removed once the new result is recorded, so that record must last.
      mayRepeat: (row) => row.text_bytes === null,
      concurrency: service.cell.isWorker ? options.size : 0,
      pollMs: POLL_MS,
      retryMs: RETRY_MS,
      due: (_limit, running) => this.nextDue(running, options.size),
      work: (lease, signal) => this.work(lease, signal),
      onError: (error) => this.report(error),
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.queue.close(), this.pool.close()]);
  }

  /** OCR is slow and parsing again is not urgent, so they come last, and leave one parser free if there are several. */
  private async nextDue(running: ParseRow[], parsers: number): Promise<ParseRow[]> {
    const mayStartSlow = running.filter(({ stage }) => stage !== "parse").length < Math.max(parsers - 1, 1);
    let row = await this.parses.nextDue("parse", this.lastProject);
    for (const stage of mayStartSlow ? (["ocr", "redo"] as const) : [])
      row ??= await this.parses.nextDue(stage, this.lastProject);
    if (!row) return [];
    this.lastProject = row.project;
    return [row];
  }

  /** `signal` ends the parse of a row that has been dropped. */
  private async work(lease: Lease<"parses">, signal: AbortSignal): Promise<void> {
    const job = lease.row;
    const parsed = await this.parse(job, signal).catch((error) => {
      if (hasCode(error, "not-found")) return SOURCE_MISSING;
      if (!(error instanceof DamagedFile)) throw error;
      return error.problem === "missing" ? SOURCE_MISSING : SOURCE_DAMAGED;
    });
    const delayMs = parsed.isTransient ? RETRY_DELAYS_MS[job.setbacks] : undefined;
    if (delayMs === undefined) return this.store(lease, await this.orEarlierText(job, parsed));
    this.report(parsed.facts.reason);
    await lease.release(Date.now() + delayMs, { setbacks: job.setbacks + 1 });
  }

  private async parse(job: ParseRow, signal: AbortSignal): Promise<Parsed> {
    const { largeFiles } = this.service.cell;
    const options = {
      extension: job.extension,
      ocr: job.stage !== "parse",
      ocrLanguages: this.options.ocrLanguages,
    };
    const source = sourceOf(job.source);
    const pointer = { oid: source, size: job.size };
    const isLarge = isLargeFileSource(source);
    const inPlace = isLarge && (await largeFiles.localFile(job.project, pointer));
    const parsed = inPlace && (await this.pool.parse({ file: inPlace, ...options }, signal));
    // Deduplication may have taken the whole copy away before the parser opened it.
    if (parsed && existsSync(inPlace)) return parsed;
    const fromStart = isLarge && (await this.parseSharedStart(job.project, pointer, options));
    if (fromStart) return fromStart;
    const bytes = isLarge
      ? await largeFiles.read(job.project, pointer)
      : await this.service.project(job.project).readBlob(source);
    return this.parseCopy(bytes, options, signal);
  }

  /** A log or a database is known by its start, so it need not be copied whole after each edit. */
  private async parseSharedStart(project: string, file: Pointer, options: Omit<ParseJob, "file">) {
    if (file.size <= SAMPLE_BYTES) return undefined;
    const { largeFiles } = this.service.cell;
    const [first] = (await largeFiles.requireStored(project, file)).layout?.extents ?? [];
    if (!first) return undefined;
    const key =
      first.length >= SAMPLE_BYTES && [project, first.source.oid, first.start, options.extension].join();
    const known = key && this.plainStarts.get(key);
    if (known) return known;
    const sample = await largeFiles.read(project, file, { start: 0, end: SAMPLE_BYTES - 1 });
    const parsed = await this.parseCopy(sample, { ...options, isSample: true });
    if (key && parsed.plainText) this.plainStarts.set(key, parsed);
    return parsed.facts.status === "pending" ? undefined : parsed;
  }

  private async parseCopy(
    bytes: Buffer | Readable,
    options: Omit<ParseJob, "file">,
    signal?: AbortSignal,
  ): Promise<Parsed> {
    const folder = this.service.cell.scratch.makeFolder("parse");
    try {
      const file = join(folder, "source");
      await writeFile(file, bytes);
      return await this.pool.parse({ file, ...options }, signal);
    } finally {
      await removeFolder(folder);
    }
  }

  /** OCR that fails or runs out of time must not cost the pages that needed none, nor a new parser the old text. */
  private async orEarlierText(job: ParseRow, parsed: Parsed): Promise<Parsed> {
    const { facts, text } = parsed;
    const isShorter = facts.status !== "ready" && (text?.length ?? 0) < (job.text_bytes ?? 0);
    // A parser that got as far as counting pages may have dropped nonsense on purpose.
    const hasBrokenDown = !text && facts.status !== "empty" && facts.pages === undefined;
    if (!isShorter || !(job.stage === "ocr" || (job.stage === "redo" && hasBrokenDown))) return parsed;
    const lack =
      job.stage === "ocr" ? "Text in images is missing." : "The text is that of an earlier parser.";
    const reason = `${lack} ${facts.reason ?? ""}`.trim();
    const early = storedTextOf(job);
    const kept = await openStoredText(this.service.cell.store, early).catch(
      fallBackTo(undefined, "damaged", "not-found"),
    );
    if (!kept) return parsed;
    return { facts: { ...JSON.parse(job.facts), status: "partial", reason }, text: await buffer(kept) };
  }

  private async store(lease: Lease<"parses">, { facts, text, needsOcr, plainText }: Parsed): Promise<void> {
    const { store } = this.service.cell;
    const job = { ...lease.row };
    const stage = needsOcr && job.stage === "parse" ? "ocr" : "done";
    const key = textKeys(job.project, job.source, this.parses.version)[stage === "ocr" ? "early" : "final"];
    if (text) await store.put(key, [text]);
    crashPoint("parse:text-stored");
    const isRecorded = await lease.release(Date.now(), {
      stage,
      parser_version: this.parses.version,
      setbacks: 0,
      facts: JSON.stringify(facts),
      text_bytes: text?.length ?? null,
      text_sum: text ? crc32(text) : null,
      plain_text: plainText ? 1 : 0,
    });
    if (isRecorded) {
      const earlier =
        job.text_bytes === null ? [] : Object.values(textKeys(job.project, job.source, job.parser_version));
      for (const stale of earlier) if (stale !== key) await store.remove(stale);
      if (text || plainText) this.onText(job.project);
    } else if ((await this.parses.results(job.project, [job.source])).size === 0) await store.remove(key);
  }

  private report(error: unknown): void {
    this.service.cell.log.warn({ err: error }, "parsing failed, and will be tried again");
  }
}

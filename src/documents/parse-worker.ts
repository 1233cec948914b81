import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { crc32 } from "node:zlib";
import { fallBackTo } from "../model/errors.ts";
import type { GitService } from "../service/service.ts";
import { largeFileKey } from "../storage/objects/object-store.ts";
import { crashPoint } from "../system/crash-point.ts";
import { removeFolder } from "../system/files.ts";
import { type Parsed, ParserPool, type PoolOptions } from "./parse/pool.ts";
import { SOURCE_DAMAGED, SOURCE_MISSING } from "./parse/protocol.ts";
import { type Job, type Parses, sourceOf, textKeys } from "./parses.ts";
import { isLargeFileSource } from "./sources.ts";
import { openStoredText } from "./stored-text.ts";

const LEASE_MS = 9000;
const RETRY_MS = 30_000;
const POLL_MS = 2000;
/** The wait after each setback. The one after the last counts as a failure. */
const SETBACK_DELAYS_MS = [1000, 10_000, 60_000, 600_000, 3_600_000];

/** Works through the queue of sources. A job is held by a short lease, so one that a crash orphans is soon redone. */
export class ParseWorker {
  private readonly service: GitService;
  private readonly parses: Parses;
  private readonly pool: ParserPool;
  private readonly onText: (projectId: string) => void;
  private readonly size: number;
  private readonly running = new Map<Job, Promise<void>>();
  private readonly poll: NodeJS.Timeout;
  private claiming: Promise<void> = Promise.resolve();
  private lastProject = "";
  private isClosed = false;

  constructor(
    service: GitService,
    parses: Parses,
    options: PoolOptions,
    onText: (projectId: string) => void,
  ) {
    this.onText = onText;
    this.service = service;
    this.parses = parses;
    this.pool = new ParserPool(options);
    this.size = service.cell.isWorker ? options.size : 0;
    this.poll = setInterval(() => this.wake(), POLL_MS).unref();
    this.wake();
  }

  wake(): void {
    this.claiming = this.claiming.then(() => this.fill()).catch((error) => this.report(error));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.poll);
    await this.claiming;
    await this.pool.close();
    await Promise.all(this.running.values());
  }

  private async fill(): Promise<void> {
    while (!this.isClosed && this.running.size < this.size) {
      // OCR is slow, so it comes last and leaves a parser free where there are several.
      const ocrJobs = [...this.running.keys()].filter(({ stage }) => stage === "ocr").length;
      const job =
        (await this.parses.claim("parse", this.lastProject, LEASE_MS)) ??
        (ocrJobs < Math.max(this.size - 1, 1)
          ? await this.parses.claim("ocr", this.lastProject, LEASE_MS)
          : undefined);
      if (!job) return;
      this.lastProject = job.project;
      this.running.set(job, this.run(job));
    }
  }

  private async run(job: Job): Promise<void> {
    const postpone = (delayMs: number) =>
      this.parses.postpone(job, delayMs).catch((error) => this.report(error));
    const renewal = setInterval(() => postpone(LEASE_MS), LEASE_MS / 3);
    try {
      const parsed = await this.parse(job)
        .catch(fallBackTo(SOURCE_MISSING, "not-found"))
        .catch(fallBackTo(SOURCE_DAMAGED, "damaged"));
      const delayMs = parsed.isSetback ? SETBACK_DELAYS_MS[job.setbacks] : undefined;
      if (delayMs === undefined) await this.store(job, await this.orEarlyText(job, parsed));
      else {
        this.report(parsed.facts.reason);
        await this.parses.setBack(job, delayMs);
      }
    } catch (error) {
      if (!this.isClosed) this.report(error);
      await postpone(this.isClosed ? 0 : RETRY_MS);
    }
    clearInterval(renewal);
    this.running.delete(job);
    this.wake();
  }

  private async parse(job: Job): Promise<Parsed> {
    const { store, largeFiles, scratch } = this.service.cell;
    const options = { extension: job.extension, ocr: job.stage === "ocr" };
    const source = sourceOf(job.source);
    const pointer = { oid: source, size: job.size };
    const bytes = isLargeFileSource(source) && (await largeFiles.read(job.project, pointer));
    if (bytes && store.localFile) {
      // The parser reads the file in place, so it is checked first.
      await finished(bytes.resume());
      return this.pool.parse({ file: store.localFile(largeFileKey(job.project, source)), ...options });
    }
    const folder = scratch.makeFolder("parse");
    try {
      const file = join(folder, "source");
      await writeFile(file, bytes || (await this.service.project(job.project).readBlob(source)));
      return await this.pool.parse({ file, ...options });
    } finally {
      await removeFolder(folder);
    }
  }

  /** OCR that fails or runs out of time must not cost the pages that needed none. */
  private async orEarlyText(job: Job, parsed: Parsed): Promise<Parsed> {
    const { facts, text } = parsed;
    const isWorse = facts.status !== "ready" && (text?.length ?? 0) < (job.text_bytes ?? 0);
    if (job.stage !== "ocr" || !isWorse) return parsed;
    const reason = `Text in images is missing. ${facts.reason ?? ""}`.trim();
    const early = {
      key: textKeys(job.project, job.source).early,
      size: job.text_bytes ?? 0,
      sum: job.text_sum ?? undefined,
    };
    const kept = await openStoredText(this.service.cell.store, early).catch(fallBackTo(undefined, "damaged"));
    if (!kept) return parsed;
    return { facts: { ...JSON.parse(job.facts), status: "partial", reason }, text: await buffer(kept) };
  }

  private async store(job: Job, { facts, text, needsOcr, plainText = false }: Parsed): Promise<void> {
    const { store } = this.service.cell;
    const stage = needsOcr && job.stage === "parse" ? "ocr" : "done";
    const key = textKeys(job.project, job.source)[stage === "ocr" ? "early" : "final"];
    if (text) await store.put(key, [text]);
    crashPoint("parse:text-stored");
    const result = {
      facts,
      text: text && { key, size: text.length, sum: crc32(text) },
      isPlainText: plainText,
    };
    if (await this.parses.advance(job, stage, result)) {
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

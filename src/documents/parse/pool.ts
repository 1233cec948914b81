import { fileURLToPath } from "node:url";
import pLimit, { type LimitFunction } from "p-limit";
import { CairnError } from "../../model/errors.ts";
import { ParserProcess } from "./parser-process.ts";
import type { Parsed, ParseJob } from "./protocol.ts";

export type { Parsed };

export interface PoolOptions {
  /** How many documents are parsed at once. */
  size: number;
  /** The built worker. Without it the source runs, through tsx. */
  workerFile?: string;
  /** For one document. */
  timeoutMs?: number;
  /** For one worker: its heap, WebAssembly and native memory together. */
  memoryBytes?: number;
}

const TIMEOUT_MS = 3 * 60_000;
const OCR_TIMEOUT_MS = 30 * 60_000;
const MEMORY_BYTES = 2 * 2 ** 30;
const IDLE_MS = 10_000;

/** Parses documents in child processes, which start on demand and end when idle. */
export class ParserPool {
  readonly #options: PoolOptions;
  readonly #workers = new Set<ParserProcess>();
  readonly #idleTimers = new Map<ParserProcess, NodeJS.Timeout>();
  readonly #whenFree: LimitFunction;
  #closed = false;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#whenFree = pLimit(options.size);
  }

  /** A bad document gets a status and a reason. Rejects only if the pool is closed or no worker starts. */
  parse(job: ParseJob): Promise<Parsed> {
    return this.#whenFree(() => this.#run(job));
  }

  /** Ends every worker. Jobs that run or wait are rejected. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const worker of this.#workers) worker.stop();
    await Promise.all([...this.#workers].map((worker) => worker.ended));
  }

  async #run(job: ParseJob): Promise<Parsed> {
    this.#assertOpen();
    const worker = this.#takeIdle() ?? this.#start();
    const timeoutMs = this.#options.timeoutMs ?? (job.ocr ? OCR_TIMEOUT_MS : TIMEOUT_MS);
    // A worker that `close` ended says nothing about the document.
    const parsed = await worker.parse(job, timeoutMs).finally(() => this.#assertOpen());
    if (worker.usable) {
      const timer = setTimeout(() => worker.stop(), IDLE_MS);
      this.#idleTimers.set(worker, timer);
    }
    return parsed;
  }

  #takeIdle(): ParserProcess | undefined {
    const worker = [...this.#idleTimers.keys()].findLast((idle) => idle.usable);
    if (worker) this.#endIdling(worker);
    return worker;
  }

  #endIdling(worker: ParserProcess): void {
    clearTimeout(this.#idleTimers.get(worker));
    this.#idleTimers.delete(worker);
  }

  #start(): ParserProcess {
    const file = this.#options.workerFile ?? fileURLToPath(new URL("worker.ts", import.meta.url));
    const worker = new ParserProcess(file, this.#options.memoryBytes ?? MEMORY_BYTES);
    this.#workers.add(worker);
    void worker.ended.then(() => {
      this.#workers.delete(worker);
      this.#endIdling(worker);
    });
    return worker;
  }

  #assertOpen(): void {
    if (!this.#closed) return;
    throw new CairnError("unavailable", "The parsers have shut down.", { hint: "Start the server again." });
  }
}

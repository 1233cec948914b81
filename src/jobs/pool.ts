import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { CairnError, unavailable } from "../model/errors.ts";
import { OUT_OF_MEMORY_SIGNAL } from "../system/watchdog.ts";
import type { Helpers, JobCallbacks, JobFunctions } from "./serve-jobs.ts";
import { WorkerLost, WorkerProcess } from "./worker-process.ts";

const MIB = 1024 ** 2;
const START_TIMEOUT_MS = 60_000;

const DEFAULTS = {
  size: Math.min(Math.max(availableParallelism(), 2), 4),
  maxWaiting: 256,
  /** For one worker: its heap, WebAssembly and native memory together. */
  memoryBytes: 1536 * MIB,
  /** V8's heap limit, as a multiple of `memoryBytes`. Above 1, an abort is a crash and not a full heap. */
  heapFactor: 1,
  /** V8 keeps what it once needed, so a worker that has grown past this is replaced. */
  maxIdleBytes: 256 * MIB,
  idleMs: 10 * 60_000,
  /** For one job. */
  seconds: 90,
};
export type PoolOptions = typeof DEFAULTS;

interface RunOptions<Result> {
  /** No change waits for it. Readers leave one worker free, since a waiting writer holds up its project. */
  isReader?: boolean;
  seconds?: number;
  /** Ends the job's worker. */
  signal?: AbortSignal;
  /** Whether a job with this result may have left its worker broken. */
  spoilsWorker?(result: Result): boolean;
}

/** A job needed more than a worker may have. Trying again would not help. */
export class OverLimit extends CairnError {
  constructor(
    job: string,
    readonly resource: "memory" | "time",
    readonly limit: string,
  ) {
    const detail = `${job} needs more than ${limit}`;
    super("contract", `The ${detail}.`, {
      hint: "Ask for less at once: fewer files, or smaller ones.",
      violations: [{ path: "", rule: "work", detail: `the ${detail}` }],
    });
  }
}

type Worker = WorkerProcess<JobFunctions>;

/** Worker processes that start on demand, run one job at a time, and see none of the server's environment. */
export class Pool {
  private readonly options: PoolOptions;
  private readonly slots: LimitFunction;
  private readonly readerSlots: LimitFunction;
  /** Every worker, with the helpers of its job. */
  private readonly workers = new Map<Worker, Helpers>();
  /** Each with the timer that ends it. */
  private readonly idle = new Map<Worker, NodeJS.Timeout>();
  private isClosed = false;

  /** `workerFile` is a program that calls `serveJobs`. */
  constructor(
    private readonly workerFile: string,
    options: Partial<PoolOptions> = {},
  ) {
    this.options = { ...DEFAULTS, ...options };
    this.slots = pLimit(this.options.size);
    this.readerSlots = pLimit(Math.max(1, this.options.size - 1));
  }

  /** Jobs start in order of arrival. Rejects with `OverLimit`, `WorkerLost`, or what the job or a helper threw. */
  async run<Result>(
    job: string,
    input: unknown,
    helpers: Helpers = {},
    options: RunOptions<Result> = {},
  ): Promise<Result> {
    const queue = options.isReader ? this.readerSlots : this.slots;
    if (queue.pendingCount >= this.options.maxWaiting)
      throw unavailable("The server is busy with other heavy work.");
    const work = () => this.runInWorker(job, input, helpers, options);
    return options.isReader ? queue(() => this.slots(work)) : queue(work);
  }

  /** Ends every worker. Jobs that run or wait are rejected. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.workers.keys()].map((worker) => worker.stop()));
  }

  private async runInWorker<Result>(
    job: string,
    input: unknown,
    helpers: Helpers,
    options: RunOptions<Result>,
  ): Promise<Result> {
    if (this.isClosed) throw new WorkerLost();
    const { seconds = this.options.seconds, signal, spoilsWorker } = options;
    const worker = this.takeIdle() ?? (await this.start());
    this.workers.set(worker, helpers);
    const timer = setTimeout(() => worker.stop(new OverLimit(job, "time", `${seconds} s`)), seconds * 1000);
    const helperNames = Object.keys(helpers);
    const abort = () => void worker.stop();
    signal?.addEventListener("abort", abort);
    try {
      if (signal?.aborted) abort();
      const result = (await worker.remote.run(job, input, helperNames)) as Result;
      if (spoilsWorker?.(result)) worker.stop();
      return result;
    } catch (error) {
      // A part of a failed job may still be running, and must not reach the next job's helpers.
      if (helperNames.length > 0) worker.stop();
      const limit = `${Math.ceil(this.options.memoryBytes / MIB)} MiB of memory`;
      throw this.ranOutOfMemory(error) ? new OverLimit(job, "memory", limit) : error;
    } finally {
      signal?.removeEventListener("abort", abort);
      await this.release(worker);
      clearTimeout(timer);
    }
  }

  private takeIdle(): Worker | undefined {
    // The newest first, so that workers which are no longer needed reach their time and end.
    for (const [worker, timer] of [...this.idle].reverse()) {
      this.idle.delete(worker);
      clearTimeout(timer);
      if (worker.isRunning) return worker;
    }
    return undefined;
  }

  private async start(): Promise<Worker> {
    const { memoryBytes, heapFactor } = this.options;
    const worker: Worker = new WorkerProcess(
      this.workerFile,
      {
        args: [String(memoryBytes)],
        execArgv: [`--max-old-space-size=${Math.ceil(memoryBytes / MIB) * heapFactor}`, "--expose-gc"],
        env: { TZ: "UTC" },
        serialization: "advanced",
        stdio: ["ignore", "ignore", "ignore", "ipc"],
        // Otherwise busy workers take the cores from the thread that answers every small request.
        hasLowPriority: true,
      },
      {
        // A helper's error ends the job just as it was thrown, with its class and cause.
        help: async (name, args) =>
          this.workers
            .get(worker)
            ?.[name]?.(...args)
            .catch((error) => void worker.stop(error)),
      } satisfies JobCallbacks,
    );
    this.workers.set(worker, {});
    worker.ended.then(() => this.workers.delete(worker));
    const timer = setTimeout(() => worker.stop(), START_TIMEOUT_MS);
    try {
      // Its first answer shows that it has started, so that a failure to start is blamed on no job.
      await worker.remote.memoryBytes();
      return worker;
    } catch (cause) {
      const hint = "Check that Cairn is fully installed and that the machine has memory to spare.";
      throw new CairnError("unavailable", "A worker process did not start.", { hint, cause });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Keeps a worker for the next job, or waits until its memory is free. */
  private async release(worker: Worker): Promise<void> {
    const { maxIdleBytes, idleMs } = this.options;
    if ((await worker.remote.memoryBytes().catch(() => Infinity)) > maxIdleBytes)
      return void (await worker.stop());
    this.workers.set(worker, {});
    this.idle.set(worker, setTimeout(() => worker.stop(), idleMs).unref());
  }

  private ranOutOfMemory(error: unknown): boolean {
    const signal = error instanceof WorkerLost && error.exit?.signalCode;
    // V8 aborts when its heap is full.
    return signal === OUT_OF_MEMORY_SIGNAL || (signal === "SIGABRT" && this.options.heapFactor === 1);
  }
}

import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { CairnError } from "../model/errors.ts";
import { JobProcess, type Limits, lost } from "./job-process.ts";
import type { Helpers } from "./protocol.ts";

export interface PoolOptions extends Limits {
  size: number;
  maxWaiting: number;
}

const DEFAULTS: PoolOptions = {
  size: Math.min(Math.max(availableParallelism(), 2), 4),
  maxWaiting: 256,
  memoryBytes: 1536 * 1024 ** 2,
  seconds: 90,
};
const IDLE_MS = 10 * 60_000;

/** Workers that start when they are first needed, and take jobs in order of arrival. */
export class Pool {
  private readonly workerFile: string;
  private readonly options: PoolOptions;
  private readonly inTurn: LimitFunction;
  private readonly readers: LimitFunction;
  private readonly workers = new Set<JobProcess>();
  /** Each with the timer that ends it. */
  private readonly idle = new Map<JobProcess, NodeJS.Timeout>();
  private isClosed = false;

  /** `workerFile` is a program that calls `serveJobs`. */
  constructor(workerFile: string, options: Partial<PoolOptions> = {}) {
    this.workerFile = workerFile;
    this.options = { ...DEFAULTS, ...options };
    this.inTurn = pLimit(this.options.size);
    this.readers = pLimit(Math.max(1, this.options.size - 1));
  }

  /** Readers leave one worker free, since a writer holds up its project's queue while it waits. */
  async run(job: string, input: unknown, helpers: Helpers = {}, { isReader = false } = {}): Promise<unknown> {
    const queue = isReader ? this.readers : this.inTurn;
    if (queue.pendingCount >= this.options.maxWaiting)
      throw new CairnError("unavailable", "The server is busy with other heavy work.", {
        hint: "Try again shortly.",
      });
    const work = async () => {
      const worker = this.take();
      return worker.run(job, input, helpers).finally(() => {
        if (worker.isUsable) this.idle.set(worker, setTimeout(() => worker.stop(), IDLE_MS).unref());
      });
    };
    return isReader ? queue(() => this.inTurn(work)) : queue(work);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.workers].map((worker) => worker.stop()));
  }

  private take(): JobProcess {
    if (this.isClosed) throw lost();
    for (const [worker, timer] of this.idle) {
      this.idle.delete(worker);
      clearTimeout(timer);
      if (worker.isUsable) return worker;
    }
    const worker = new JobProcess(this.workerFile, this.options);
    this.workers.add(worker);
    worker.ended.then(() => this.workers.delete(worker));
    return worker;
  }
}

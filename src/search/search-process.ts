import type { BirpcReturn } from "birpc";
import { WorkerProcess } from "../jobs/worker-process.ts";
import { CairnError, unavailable } from "../model/errors.ts";
import type { Operations } from "./worker.ts";

export type Remote = BirpcReturn<Operations, object>;

/** V8's defaults would let each process keep tens of megabytes of garbage. */
const SMALL_HEAP = ["--max-semi-space-size=2", "--heap-growing-percent=30"];

/** A search process that starts on first use, and again after a crash or after it has ended for being idle. */
export class SearchProcess {
  private worker?: WorkerProcess<Operations>;
  private users = 0;
  private idle?: NodeJS.Timeout;
  /** The folders that an idle process left sound. Its successor need not check each of their texts again. */
  private swept: string[] = [];
  private isClosed = false;

  constructor(
    private readonly file: string,
    private readonly options: { hasLowPriority?: boolean; idleMs?: number } = {},
  ) {}

  get isRunning(): boolean {
    return this.worker?.isRunning ?? false;
  }

  /** All calls of one `work` reach the same process, so a transaction cannot span a crash. */
  async use<T>(work: (remote: Remote) => Promise<T>): Promise<T> {
    if (this.isClosed) throw unavailable("Search has shut down.");
    const worker = this.worker?.isRunning ? this.worker : this.start();
    clearTimeout(this.idle);
    this.idle = undefined;
    this.users++;
    try {
      return await work(worker.remote);
    } catch (error) {
      throw CairnError.from(error);
    } finally {
      const { idleMs } = this.options;
      if (--this.users === 0 && idleMs !== undefined)
        this.idle = setTimeout(() => this.endIfIdle().catch(() => {}), idleMs).unref();
    }
  }

  async endIfIdle(): Promise<void> {
    const { idle, worker } = this;
    const swept = idle && worker?.isRunning ? await worker.remote.swept() : undefined;
    if (!swept || this.idle !== idle) return;
    this.swept = swept;
    await worker?.stop();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.idle);
    await this.worker?.stop();
  }

  private start(): WorkerProcess<Operations> {
    this.worker = new WorkerProcess<Operations>(this.file, {
      execArgv: SMALL_HEAP,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      hasLowPriority: this.options.hasLowPriority,
    });
    this.worker.remote.markSwept(this.swept.splice(0)).catch(() => {});
    return this.worker;
  }
}

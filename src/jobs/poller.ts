import pLimit from "p-limit";

/** Runs `job` at once, then every `everyMs` and whenever it is woken. Two runs never overlap. */
export class Poller {
  private readonly job: () => Promise<void>;
  private readonly timer: NodeJS.Timeout;
  private readonly runs = pLimit(1);
  private isClosed = false;

  constructor(job: () => Promise<void>, everyMs: number, onError: (error: unknown) => void) {
    this.job = async () => (this.isClosed ? undefined : job().catch(onError));
    this.timer = setInterval(() => this.runs.activeCount === 0 && this.wake(), everyMs).unref();
    this.wake();
  }

  /** During a run, any number of calls cause one more run after it. */
  wake(): void {
    if (this.runs.pendingCount === 0) void this.runs(this.job);
  }

  /** Waits for a run that begins after this call. */
  async runNow(): Promise<void> {
    await this.runs(this.job);
  }

  /** Waits for the run that is under way. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    await this.runs(() => {});
  }
}

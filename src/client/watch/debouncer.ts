import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** A folder that is never quiet, such as one with a log in it, is still saved after this many times `quietMs`. */
const MAX_WAITS = 15;

/** Waits for the next moment at which there is work, and nobody has written for a while. */
export class Debouncer {
  private readonly events = new EventEmitter();
  private isTriggered = false;
  private quietAt = 0;
  private later?: NodeJS.Timeout;

  constructor(private readonly quietMs: number) {}

  /** There is work. */
  trigger(): void {
    this.isTriggered = true;
    this.events.emit("triggered");
  }

  triggerAfter(delayMs: number): void {
    clearTimeout(this.later);
    this.later = setTimeout(() => this.trigger(), delayMs).unref();
  }

  /** There is work, and more may be coming. */
  triggerWhenQuiet(): void {
    this.quietAt = performance.now() + this.quietMs;
    this.trigger();
  }

  /** False once `signal` has been aborted. */
  async next(signal: AbortSignal): Promise<boolean> {
    if (!this.isTriggered) await once(this.events, "triggered", { signal }).catch(() => {});
    const latest = performance.now() + MAX_WAITS * this.quietMs;
    const left = () => Math.min(this.quietAt, latest) - performance.now();
    while (left() > 0 && !signal.aborted) await sleep(left(), undefined, { signal }).catch(() => {});
    this.isTriggered = false;
    return !signal.aborted;
  }
}

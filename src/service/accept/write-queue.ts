import pLimit from "p-limit";
import { unavailable } from "../../model/errors.ts";

const MAX_WAITING = 4096;
const MAX_GROUP_SIZE = 256;

/** One project's writers, in turn. It saves wasted work; the ledger's compare-and-swap is what keeps them safe. */
export class WriteQueue {
  /** How many are waiting or being served. */
  depth = 0;
  private readonly enqueue = pLimit(1);
  private gathering?: { items: unknown[]; results: Promise<unknown[]> };

  /** Runs `job` with no other writer at work. */
  alone<T>(job: () => Promise<T>): Promise<T> {
    return this.counted(() => {
      this.gathering = undefined;
      return this.enqueue(job);
    });
  }

  /** Serves `item` in one group with the items that queue next to it. Every caller must pass an equivalent `serve`. */
  together<T, R>(item: T, serve: (items: T[]) => Promise<R[]>): Promise<R> {
    return this.counted(async () => {
      if (!this.gathering || this.gathering.items.length >= MAX_GROUP_SIZE) {
        const items: T[] = [];
        const results = this.enqueue(() => {
          if (this.gathering?.items === items) this.gathering = undefined;
          return serve(items);
        });
        this.gathering = { items, results };
      }
      const { items, results } = this.gathering;
      const position = items.push(item) - 1;
      return (await results)[position] as R;
    });
  }

  private async counted<T>(wait: () => Promise<T>): Promise<T> {
    if (this.depth >= MAX_WAITING) {
      throw unavailable("Too many changes are waiting.", { status: 429 });
    }
    this.depth++;
    return wait().finally(() => this.depth--);
  }
}

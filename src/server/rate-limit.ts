import { LRUCache } from "lru-cache";
import { CairnError } from "../model/errors.ts";

interface Rate {
  perSecond: number;
  /** How many may come at once after a quiet time. */
  burst: number;
  refusal: string;
}

/** A token bucket for each key, in this process. */
export class RateLimit {
  private readonly buckets = new LRUCache<string, { left: number; at: number }>({ max: 100_000 });

  constructor(private readonly rate: Rate) {}

  spend(key: string): void {
    const { perSecond, burst, refusal } = this.rate;
    const now = performance.now();
    const bucket = this.buckets.get(key) ?? { left: burst, at: now };
    const left = Math.min(bucket.left + ((now - bucket.at) / 1000) * perSecond, burst);
    if (left < 1)
      throw new CairnError("unavailable", refusal, { hint: "Wait a little, then try again.", status: 429 });
    this.buckets.set(key, { left: left - 1, at: now });
  }
}

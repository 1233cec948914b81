import { LRUCache } from "lru-cache";
import { MAX_OPEN_QUESTIONS } from "../../api/ask.ts";
import { CairnError } from "../../model/errors.ts";

const TOO_MANY_SIGN_INS = "There have been too many tries to sign in.";

/** One server's limits on the requests that cost it most: signing in, connecting an assistant, and asking the model. */
export class RequestLimits {
  readonly signInsByName = new RateLimit({ perSecond: 1 / 30, burst: 10, refusal: TOO_MANY_SIGN_INS });
  /** Looser, since behind a proxy everyone has one address. It bounds the time spent on hashing. */
  readonly signInsByAddress = new RateLimit({ perSecond: 2, burst: 60, refusal: TOO_MANY_SIGN_INS });
  /** By address. Anyone may register an OAuth client, and each takes a row. */
  readonly registrations = new RateLimit({
    perSecond: 1 / 2,
    burst: 60,
    refusal: "Too many clients have registered.",
  });
  /** By person. Each is a request to another host. */
  readonly clientDocuments = new RateLimit({
    perSecond: 1 / 2,
    burst: 30,
    refusal: "There have been too many tries to connect an assistant.",
  });
  /** The project of each question that is being answered. */
  private readonly asking: string[] = [];

  /** Refuses rather than queues, since an answer may take minutes. */
  async answerQuestion<T>(projectId: string, work: () => Promise<T>): Promise<T> {
    if (this.asking.filter((id) => id === projectId).length === MAX_OPEN_QUESTIONS) {
      throw new CairnError("unavailable", `${MAX_OPEN_QUESTIONS} questions are being answered already.`, {
        hint: "Ask again shortly.",
        status: 429,
      });
    }
    this.asking.push(projectId);
    try {
      return await work();
    } finally {
      this.asking.splice(this.asking.indexOf(projectId), 1);
    }
  }
}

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

import { MAX_OPEN_QUESTIONS } from "../../api/ask.ts";
import { CairnError } from "../../model/errors.ts";
import { RateLimit } from "../rate-limit.ts";

const TOO_MANY_SIGN_INS = "There have been too many tries to sign in.";

/** One server's limits on the requests that cost it most: signing in, and asking the model. */
export class RequestLimits {
  readonly signInsByName = new RateLimit({ perSecond: 1 / 30, burst: 10, refusal: TOO_MANY_SIGN_INS });
  /** Looser, since behind a proxy everyone has one address. It bounds the time spent on hashing. */
  readonly signInsByAddress = new RateLimit({ perSecond: 2, burst: 60, refusal: TOO_MANY_SIGN_INS });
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

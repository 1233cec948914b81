import { tokensWithAccess } from "../control/visibility.ts";
import type { Grant } from "../model/access.ts";
import type { Database } from "../storage/database.ts";
import type { AccessProxy } from "./proxy.ts";

/** A project's live readers, by the token that each came in with. */
interface Audience {
  tokens: Map<AbortController, string>;
  timer: NodeJS.Timeout;
  /** The proxy's count when the last check began. */
  revocations: number;
  checked?: Promise<void>;
}

const CHECK_EVERY_MS = 2000;

/**
 * Ends live replies whose tokens have lost access, with one query for all of a project's readers:
 * before anything is sent after a revocation in this process, and every few seconds for those in others.
 */
export class LiveAccess {
  private readonly audiences = new Map<string, Audience>();

  constructor(
    private readonly database: Database,
    private readonly proxy: AccessProxy,
  ) {}

  /** Passes `events` on until it aborts `reader`. `revocations` is the proxy's count when `grant` was given. */
  async *guard<T>(grant: Grant, revocations: number, reader: AbortController, events: AsyncIterable<T>) {
    const { projectId, tokenId } = grant;
    const audience: Audience = this.audiences.get(projectId) ?? {
      tokens: new Map(),
      timer: setInterval(() => this.check(projectId, audience), CHECK_EVERY_MS).unref(),
      revocations,
    };
    this.audiences.set(projectId, audience);
    audience.tokens.set(reader, tokenId);
    audience.revocations = Math.min(audience.revocations, revocations);
    try {
      for await (const event of events) {
        if (audience.revocations < this.proxy.revocations) {
          audience.revocations = this.proxy.revocations;
          audience.checked = this.check(projectId, audience);
        }
        await audience.checked;
        if (reader.signal.aborted) return;
        yield event;
      }
    } finally {
      audience.tokens.delete(reader);
      if (audience.tokens.size === 0) {
        clearInterval(audience.timer);
        this.audiences.delete(projectId);
      }
    }
  }

  /** If the database does not answer, all readers are ended. They reconnect, and are checked like any new request. */
  private async check(projectId: string, { tokens }: Audience): Promise<void> {
    const readers = [...tokens];
    const ids = [...new Set(tokens.values())];
    const valid = await tokensWithAccess(this.database, projectId, ids).catch(() => undefined);
    for (const [reader, tokenId] of readers) if (!valid?.has(tokenId)) reader.abort();
  }
}

import { hkdfSync } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CompactEncrypt, compactDecrypt } from "jose";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { insertIfAbsent } from "../storage/inserts.ts";
import { crashPoint } from "../system/crash-point.ts";

const KEPT_MS = 24 * 3600 * 1000;
/** How long a repeat waits for a first try whose process has died. */
const LEASE_MS = 9000;
const POLL_MS = 100;

/** Stored replies, for requests that are sent again. Many hold a secret, so each is encrypted with its request's `seed`. */
export class Answers {
  constructor(private readonly database: Database) {}

  /**
   * Does the work, unless this request has an answer or is about to get one. A failure is not stored.
   * If an earlier try died without an answer, nobody knows whether its work was done. Then a repeat is refused,
   * unless `mayRerun` says that doing the work twice does no harm.
   */
  async once(request: Repeatable, work: () => Promise<string>, mayRerun = false): Promise<string> {
    const key = new Uint8Array(hkdfSync("sha256", request.seed, "", "answer", 32));
    const earlier = await this.claim(request.id, mayRerun);
    if (earlier) return Buffer.from((await compactDecrypt(earlier, key)).plaintext).toString();

    const open = this.database
      .updateTable("answers")
      .where("id", "=", request.id)
      .where("sealed", "is", null);
    const renew = () => open.set({ expires_at: Date.now() + LEASE_MS }).execute();
    const renewal = setInterval(() => renew().catch(() => {}), LEASE_MS / 3);
    try {
      const answer = await work();
      crashPoint("answer:unsaved");
      const sealed = await new CompactEncrypt(Buffer.from(answer))
        .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
        .encrypt(key);
      // The work is done, so its caller is told so even if the answer cannot be kept.
      await open
        .set({ sealed, expires_at: Date.now() + KEPT_MS })
        .execute()
        .catch(() => {});
      return answer;
    } catch (error) {
      await this.release(request.id)
        .execute()
        .catch(() => {});
      throw error;
    } finally {
      clearInterval(renewal);
    }
  }

  private release(id: string) {
    return this.database.deleteFrom("answers").where("id", "=", id).where("sealed", "is", null);
  }

  /** Waits while another try is running. Returns its encrypted answer, or undefined if this caller must do the work. */
  private async claim(id: string, mayRerun: boolean): Promise<string | undefined> {
    for (; ; await sleep(POLL_MS)) {
      const now = Date.now();
      // A lease that ran out is the only trace of a crashed try, so it is kept as long as an answer.
      await this.database
        .deleteFrom("answers")
        .where("expires_at", "<=", now)
        .where((row) => row.or([row("sealed", "is not", null), row("expires_at", "<=", now - KEPT_MS)]))
        .execute();
      if (mayRerun) await this.release(id).where("expires_at", "<=", now).execute();
      const claim = { id, sealed: null, expires_at: Date.now() + LEASE_MS };
      if (await insertIfAbsent(this.database, "answers", claim)) return undefined;
      const row = await this.database
        .selectFrom("answers")
        .selectAll()
        .where("id", "=", id)
        .executeTakeFirst();
      if (row?.sealed) return row.sealed;
      if (row && row.expires_at <= now && !mayRerun) {
        const detail = "The server stopped during this request, which may or may not have taken effect.";
        const hint = "Check whether it did. If not, make it again as a new request.";
        throw new CairnError("failed", detail, { hint, status: 409 });
      }
    }
  }
}

/** What stays the same when a caller sends a request again with its `Idempotency-Key`. */
export interface Repeatable {
  /** Safe to store. */
  id: string;
  /** Never stored: only the same caller, with the same key and body, arrives at it again. */
  seed: string;
}

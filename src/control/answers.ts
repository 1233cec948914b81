import { hkdfSync } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CompactEncrypt, compactDecrypt } from "jose";
import type { Database } from "../storage/database.ts";
import type { Repeatable } from "./repeatable.ts";

const KEPT_MS = 24 * 3600 * 1000;
/** How long a repeat waits for a first try whose process has died. */
const LEASE_MS = 9000;
const POLL_MS = 100;

/** The first answers to requests that may be sent again. Many hold a secret, so only their own request opens them. */
export class Answers {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Does the work, unless this request has an answer or is about to get one. A failure is not kept. */
  async once(request: Repeatable, work: () => Promise<string>): Promise<string> {
    const key = new Uint8Array(hkdfSync("sha256", request.seed, "", "answer", 32));
    const earlier = await this.claim(request.id);
    if (earlier) return Buffer.from((await compactDecrypt(earlier, key)).plaintext).toString();

    const open = this.database
      .updateTable("answers")
      .where("id", "=", request.id)
      .where("sealed", "is", null);
    const lease = (ms: number) =>
      open
        .set({ expires_at: Date.now() + ms })
        .execute()
        .catch(() => {});
    const renewal = setInterval(() => lease(LEASE_MS), LEASE_MS / 3);
    try {
      const answer = await work();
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
      await lease(0);
      throw error;
    } finally {
      clearInterval(renewal);
    }
  }

  /** The sealed answer, or nothing once the request is this caller's to carry out. */
  private async claim(id: string): Promise<string | undefined> {
    for (; ; await sleep(POLL_MS)) {
      await this.database.deleteFrom("answers").where("expires_at", "<=", Date.now()).execute();
      const { numInsertedOrUpdatedRows } = await this.database
        .insertInto("answers")
        .values({ id, sealed: null, expires_at: Date.now() + LEASE_MS })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirstOrThrow();
      if (numInsertedOrUpdatedRows) return undefined;
      const row = await this.database
        .selectFrom("answers")
        .select("sealed")
        .where("id", "=", id)
        .executeTakeFirst();
      if (row?.sealed) return row.sealed;
    }
  }
}

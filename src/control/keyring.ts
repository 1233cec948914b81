import { randomBytes } from "node:crypto";
import type { SigningKey, SigningKeys } from "../api/credential.ts";
import type { Database } from "../storage/database.ts";
import { insertIfAbsent } from "../storage/inserts.ts";

/**
 * The keys that sign credentials and links. Time is cut into periods, and each has a key of its own,
 * made by whichever process needs it first. Nothing signed outlasts a period, so older keys are deleted.
 */
export class Keyring implements SigningKeys {
  private readonly known = new Map<number, Uint8Array>();

  constructor(
    private readonly database: Database,
    private readonly periodMs: number,
    private readonly now = Date.now,
  ) {}

  async current(): Promise<SigningKey> {
    const id = this.period();
    const secret = await this.find(id);
    if (secret) return { id, secret };
    const fresh = { id, secret: randomBytes(32).toString("hex") };
    await insertIfAbsent(this.database, "signing_keys", fresh);
    await this.database
      .deleteFrom("signing_keys")
      .where("id", "<", id - 1)
      .execute();
    return this.current();
  }

  /** The next period's key counts too, for a process whose clock is ahead. */
  async find(id: number): Promise<Uint8Array | undefined> {
    if (!Number.isInteger(id) || Math.abs(id - this.period()) > 1) return undefined;
    if (!this.known.has(id)) {
      const row = await this.database
        .selectFrom("signing_keys")
        .select("secret")
        .where("id", "=", id)
        .executeTakeFirst();
      if (row) this.known.set(id, Buffer.from(row.secret, "hex"));
      this.known.delete(id - 3);
    }
    return this.known.get(id);
  }

  private period(): number {
    return Math.floor(this.now() / this.periodMs);
  }
}

import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CompactEncrypt, compactDecrypt } from "jose";
import { CairnError } from "../model/errors.ts";
import { type Database, eraseDeleted } from "../storage/database.ts";
import { readText, replaceFile, syncToDisk } from "../system/files.ts";
import { SECRET_PREFIX } from "./send.ts";

const KEY_FILE = /^webhook-key-[0-9a-f]{16}$/;

/**
 * Encrypts signing secrets with a key that lies among the repositories, which all of a cell's processes share and
 * no copy of the database holds. Each secret names its key, so two processes that both make a first one need no lock.
 */
export class SecretKeys {
  private readonly dir: string;

  constructor(repositoriesDir: string) {
    this.dir = repositoriesDir;
  }

  async encrypt(secret: string): Promise<string> {
    const kid = this.names()[0] ?? (await this.store(newKeyName(), randomBytes(32).toString("hex")));
    return new CompactEncrypt(Buffer.from(secret))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM", kid })
      .encrypt(this.key(kid));
  }

  async decrypt(encrypted: string): Promise<string> {
    try {
      const { plaintext } = await compactDecrypt(encrypted, ({ kid = "" }) => this.key(kid));
      return Buffer.from(plaintext).toString();
    } catch (cause) {
      throw new CairnError("failed", "The key to this webhook's secret is missing or damaged.", {
        hint: "Have the operator restore the webhook-key file among the repositories, or add the webhook again.",
        cause,
      });
    }
  }

  /** 0.1.0 stored secrets as they are. No migration of the database can reach the key, so each start looks. */
  async encryptStored(database: Database): Promise<void> {
    const plain = database
      .selectFrom("webhooks")
      .select(["id", "secret"])
      .where("secret", "like", `${SECRET_PREFIX}%`);
    const rows = await plain.execute();
    for (const { id, secret } of rows)
      await database
        .updateTable("webhooks")
        .set({ secret: await this.encrypt(secret) })
        .where("id", "=", id)
        .execute();
    if (rows.length > 0) await eraseDeleted(database);
  }

  async copyTo(other: SecretKeys): Promise<void> {
    for (const name of this.names()) await other.store(name, this.key(name).toString("hex"));
  }

  private names(): string[] {
    return readdirSync(this.dir).filter((name) => KEY_FILE.test(name) && this.key(name).length === 32);
  }

  private key(name: string): Buffer {
    return Buffer.from((KEY_FILE.test(name) && readText(join(this.dir, name))) || "", "hex");
  }

  private async store(name: string, key: string): Promise<string> {
    replaceFile(join(this.dir, name), `${key}\n`, { mode: 0o600, sync: true });
    await syncToDisk(this.dir);
    return name;
  }
}

const newKeyName = () => `webhook-key-${randomBytes(8).toString("hex")}`;

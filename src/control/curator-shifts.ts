import { CURATOR, pauseAfter } from "../model/curating.ts";
import type { Database } from "../storage/database.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

/** One process's sole right, for a while, to curate one wiki from one source. */
export interface Shift {
  wiki: string;
  source: string;
  /** Acts for the person who linked the source, in that wiki and its sources, and ends with the shift. */
  token: string;
  /** Keeps the shift for another `leaseMs`. False if it has been lost. */
  renew(): Promise<boolean>;
  /** The source is due again after `pauseMs`, or longer if this and earlier shifts failed. */
  end(outcome: { pauseMs: number; failure?: string }): Promise<void>;
}

/** Well over what one batch may take. */
const TOKEN_LIFE_MS = 3600_000;
const CANDIDATES = 16;

/**
 * Shares the linked sources out among the processes with the role `curator`, so that a model is not paid twice for
 * one batch. That a batch lands only once does not rest on this, but on its change's id.
 */
export class CuratorShifts {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** The source that has been due longest, of those that nobody holds. */
  async take(leaseMs: number): Promise<Shift | undefined> {
    for (const link of await this.due()) {
      const shift = await this.begin(link, leaseMs);
      if (shift) return shift;
    }
    return undefined;
  }

  private due() {
    return this.database
      .selectFrom("sources")
      .innerJoin("projects as wikis", "wikis.id", "sources.wiki")
      .innerJoin("projects as followed", "followed.id", "sources.source")
      .where("wikis.erase_at", "is", null)
      .where("followed.erase_at", "is", null)
      .selectAll("sources")
      .select(["wikis.name as wikiName", "followed.name as sourceName"])
      .where("sources.person", "is not", null)
      .$narrowType<{ person: string }>()
      .where("due_at", "<=", Date.now())
      .orderBy("due_at")
      .limit(CANDIDATES)
      .execute();
  }

  private async begin(link: Awaited<ReturnType<typeof this.due>>[number], leaseMs: number) {
    const token = newSecret();
    const sources = await this.database
      .selectFrom("sources")
      .select("source")
      .where("wiki", "=", link.wiki)
      .execute();
    const row = personalTokenRow(token, link.person, [link.wiki, ...sources.map(({ source }) => source)]);
    const isTaken = await this.database.transaction().execute(async (transaction) => {
      const { numUpdatedRows } = await transaction
        .updateTable("sources")
        .set({ shift: row.id, due_at: Date.now() + leaseMs })
        .where((source) => source.and({ id: link.id, due_at: link.due_at }))
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) return false;
      // A process that stalled past its lease can then do no more.
      if (link.shift) await transaction.deleteFrom("tokens").where("id", "=", link.shift).execute();
      const limits = { agent: CURATOR, role: "write", expires_at: Date.now() + TOKEN_LIFE_MS } as const;
      await transaction
        .insertInto("tokens")
        .values({ ...row, ...limits })
        .execute();
      return true;
    });
    if (!isTaken) return undefined;
    const held = this.database
      .updateTable("sources")
      .where((source) => source.and({ id: link.id, shift: row.id }));
    const shift: Shift = {
      wiki: link.wikiName,
      source: link.sourceName,
      token,
      renew: async () =>
        (await held.set({ due_at: Date.now() + leaseMs }).executeTakeFirstOrThrow()).numUpdatedRows > 0n,
      end: async ({ pauseMs, failure = null }) => {
        await this.database.deleteFrom("tokens").where("id", "=", row.id).execute();
        const failures = failure === null ? 0 : link.failures + 1;
        await held
          .set({ shift: null, failure, failures, due_at: Date.now() + pauseAfter(failures, pauseMs) })
          .execute();
      },
    };
    return shift;
  }
}

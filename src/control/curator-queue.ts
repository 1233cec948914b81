import { type Lease, LeasedQueue } from "../jobs/leased-queue.ts";
import { CURATOR } from "../model/access.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { afterFailure, NO_FAILURE } from "./sources.ts";
import { newSecret, personalTokenRow } from "./tokens.ts";

/** One wiki and one of its sources, by name. */
export interface CuratorTask {
  wiki: string;
  source: string;
  /** Acts for the person who linked the source, in that wiki and its sources, until the task ends. */
  token: string;
  signal: AbortSignal;
}

export type CuratorResult = "curated" | "up-to-date" | { failure: string };

export interface CuratorQueueOptions {
  /** How long a source waits after it was found up to date. */
  pauseMs: number;
  work(task: CuratorTask): Promise<CuratorResult>;
  onError(error: unknown): void;
}

/** A killed process holds its source for this many pauses. */
const LEASE_PAUSES = 4;
/** Well over what one batch may take. */
const TOKEN_LIFE_MS = 3600_000;

/**
 * Hands each linked source to one process at a time, so that a model is not paid twice for one batch.
 * It is the id of the curator's change, and not this lease, that keeps a batch from landing twice.
 */
export function startCuratorQueue(database: Database, { pauseMs, work, onError }: CuratorQueueOptions) {
  return new LeasedQueue({
    database,
    table: "sources",
    key: ["id"],
    concurrency: 1,
    leaseMs: LEASE_PAUSES * pauseMs,
    pollMs: pauseMs / 2,
    retryMs: pauseMs,
    onError,
    due: (limit) =>
      activeSources(database)
        .selectAll("sources")
        .where("due_at", "<=", Date.now())
        .orderBy("due_at")
        .limit(limit)
        .execute(),
    async work(lease, signal) {
      const task = await prepareTask(database, lease);
      if (!task) return void (await lease.release(Date.now()));
      const result = await work({ ...task, signal }).finally(() =>
        database.deleteFrom("tokens").where("id", "=", lease.row.token).execute(),
      );
      if (typeof result === "string") {
        await lease.release(Date.now() + (result === "curated" ? 0 : pauseMs), NO_FAILURE);
      } else {
        const failed = afterFailure(lease.row.failures, result.failure, pauseMs);
        await lease.release(failed.due_at, failed);
      }
    },
  });
}

/** Those where neither project is deleted, and the person who linked them still exists. */
function activeSources(database: Database) {
  return database
    .selectFrom("sources")
    .innerJoin("projects as wikis", "wikis.id", "sources.wiki")
    .innerJoin("projects as followed", "followed.id", "sources.source")
    .innerJoin("people", "people.id", "sources.person")
    .where("wikis.erase_at", "is", null)
    .where("followed.erase_at", "is", null);
}

/** Issues the task's token, and revokes that of the last task, whose process may have stalled past its lease. */
async function prepareTask(database: Database, lease: Lease<"sources">) {
  const { id, wiki, token: previous } = lease.row;
  const link = await activeSources(database)
    .select(["wikis.name as wiki", "followed.name as source", "people.id as person"])
    .where("sources.id", "=", id)
    .executeTakeFirst();
  if (!link) return undefined;
  const sources = await database.selectFrom("sources").select("source").where("wiki", "=", wiki).execute();
  const token = newSecret();
  const row = personalTokenRow(token, link.person, [wiki, ...sources.map(({ source }) => source)]);
  return database.transaction().execute(async (transaction) => {
    if (!(await lease.update({ token: row.id }, transaction))) return undefined;
    await transaction.deleteFrom("tokens").where("id", "=", previous).execute();
    await insert(transaction, "tokens", {
      ...row,
      agent: CURATOR,
      role: "write",
      expires_at: Date.now() + TOKEN_LIFE_MS,
    });
    return { wiki: link.wiki, source: link.source, token };
  });
}

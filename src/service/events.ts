import { EventEmitter } from "node:events";
import type { Actor } from "../model/access.ts";
import type { EventPage, ProjectEvent } from "../model/schemas/events.ts";
import { type Database, inBatches } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";

export type NewEvent = Pick<ProjectEvent, "type" | "subject" | "text" | "at"> & {
  actor: Actor;
  paths?: string[];
};

/** Records an event, and gives its number. */
export type Emit = (event: NewEvent) => Promise<number>;

/** Told of new events inside the transaction that records them. */
type Subscriber = (transaction: Database, project: string) => Promise<void>;

/** The actor of an event that follows from a purge. */
export const SERVER: Actor = { name: "cairn", kind: "agent" };

const MAX_PATHS = 200;
const MAX_TEXT_LENGTH = 1000;

/** Each project's events, in order. They are in the cell's database, beside the rows that they tell of. */
export class Events {
  /** Emits a project's id when this process has recorded an event. Only a hint. */
  readonly recorded = new EventEmitter().setMaxListeners(0);
  readonly subscribers: Subscriber[] = [];

  constructor(private readonly database: Database) {}

  /**
   * Runs `work` in a transaction, so that its rows and its events are stored together or not at all.
   * A project's transactions take turns across all replicas, so `work` may check a limit and then write.
   * It must use no other connection, and wait for nothing slow.
   */
  async transact<T>(project: string, work: (transaction: Database, emit: Emit) => Promise<T>): Promise<T> {
    const result = await this.database.transaction().execute(async (transaction) => {
      const before = await lockCount(transaction, project);
      let number = before;
      const value = await work(transaction, async (event) => {
        await insert(transaction, "events", rowOf(project, ++number, event));
        return number;
      });
      if (number === before) return value;
      await transaction.updateTable("event_counts").set({ number }).where("project", "=", project).execute();
      for (const subscriber of this.subscribers) await subscriber(transaction, project);
      return value;
    });
    this.recorded.emit(project);
    return result;
  }

  /** The name is changed in another database, so this may be asked twice. It tells of the rename once. */
  renamed(project: string, actor: Actor, from: string, name: string): Promise<void> {
    return this.transact(project, async (transaction, emit) => {
      const renames = transaction
        .selectFrom("events")
        .select("subject")
        .where((row) => row.and({ project, type: "project.renamed" }));
      const last = await renames.orderBy("number", "desc").limit(1).executeTakeFirst();
      if (last?.subject !== name) await emit({ type: "project.renamed", actor, subject: name, text: from });
    });
  }

  /** The number of the newest event; 0 before the first. */
  async head(project: string): Promise<number> {
    const counts = this.database.selectFrom("event_counts").select("number");
    return (await counts.where("project", "=", project).executeTakeFirst())?.number ?? 0;
  }

  /** The events after `since`, oldest first. Numbers are missing where events have been forgotten. */
  async after(project: string, since: number, limit: number): Promise<EventPage> {
    const head = await this.head(project);
    const rows = await this.database
      .selectFrom("events")
      .selectAll()
      .where("project", "=", project)
      .where("number", ">", since)
      .where("number", "<=", head)
      .orderBy("number")
      .limit(limit + 1)
      .execute();
    const events = rows.slice(0, limit).map(({ number, type, time, actor, subject, details }) => ({
      number,
      type,
      time: new Date(time).toISOString(),
      actor: JSON.parse(actor),
      subject,
      ...JSON.parse(details),
    }));
    return { events, head, next: rows.length > limit ? events.at(-1)?.number : undefined };
  }

  async delete(project: string): Promise<void> {
    for (const table of ["events", "event_counts"] as const)
      await this.database.deleteFrom(table).where("project", "=", project).execute();
  }
}

/** Removes the events about comments or proposals whose words must not be kept. */
export async function forgetEvents(
  transaction: Database,
  project: string,
  kind: "comment" | "proposal",
  subjects: string[],
): Promise<void> {
  const events = transaction.deleteFrom("events").where("project", "=", project);
  for (const batch of inBatches(subjects))
    await events
      .where("subject", "in", batch)
      .where("type", "like", `${kind}.%` as ProjectEvent["type"])
      .execute();
}

/** Writing the project's row holds its lock until the transaction ends. */
async function lockCount(transaction: Database, project: string): Promise<number> {
  const { number } = await transaction
    .insertInto("event_counts")
    .values({ project, number: 0 })
    .onConflict((conflict) => conflict.column("project").doUpdateSet({ project }))
    .returning("number")
    .executeTakeFirstOrThrow();
  return number;
}

function rowOf(project: string, number: number, { type, actor, subject, paths = [], text, at }: NewEvent) {
  const details = {
    paths: paths.slice(0, MAX_PATHS),
    text: text?.slice(0, MAX_TEXT_LENGTH).toWellFormed(),
    at,
  };
  const time = Date.now();
  return {
    project,
    number,
    type,
    time,
    actor: JSON.stringify(actor),
    subject,
    details: JSON.stringify(details),
  };
}

import { sql } from "kysely";
import { actorKey } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import { type Database, inBatches } from "../../storage/database.ts";
import type { Tables } from "../../storage/tables.ts";
import { forgetEvents } from "../events.ts";
import type { Timeline } from "../history/timeline.ts";
import { type Placed, type Thread, threadOf } from "./thread.ts";

export interface CommentFilter {
  /** A file or a folder. */
  path?: string;
  all?: boolean;
}

const ROWS_PER_PAGE = 100;

/** One project's comments in the cell's database, or in a transaction on it. */
export class CommentStore {
  constructor(
    private readonly database: Database,
    private readonly project: string,
  ) {}

  async find(id: string): Promise<Thread | undefined> {
    return (await this.threads([id]))[0];
  }

  async get(id: string): Promise<Thread> {
    const thread = await this.find(id);
    if (thread) return thread;
    throw new CairnError("not-found", `This project has no comment ${JSON.stringify(id.slice(0, 40))}.`, {
      hint: "Run `cairn comment list --all`.",
    });
  }

  /** In the order of `ids`. */
  async threads(ids: string[]): Promise<Thread[]> {
    const found = new Map<string, Thread>();
    for (const batch of inBatches(ids))
      for (const row of await this.matching({ all: true }).selectAll().where("id", "in", batch).execute())
        found.set(row.id, threadOf(row));
    return ids.flatMap((id) => found.get(id) ?? []);
  }

  matching({ path, all }: CommentFilter) {
    return this.database
      .selectFrom("comments")
      .where("project", "=", this.project)
      .$if(!all, (query) => query.where("is_open", "=", 1))
      .$if(Boolean(path), (query) =>
        query.where((row) =>
          row.or([
            row("path", "=", path ?? ""),
            row(row.fn("substr", ["path", sql.lit(1), sql.lit([...`${path}/`].length)]), "=", `${path}/`),
          ]),
        ),
      );
  }

  async count(filter: CommentFilter): Promise<number> {
    const counting = this.matching(filter).select(({ fn }) => fn.countAll<number>().as("count"));
    return (await counting.executeTakeFirstOrThrow()).count;
  }

  /** Those with the latest words. */
  async latestOpen(path: string | undefined, limit: number): Promise<Thread[]> {
    const rows = await this.matching({ path })
      .selectAll()
      .orderBy("last_time", "desc")
      .limit(limit)
      .execute();
    return rows.map(threadOf);
  }

  /** Every row, oldest first. */
  async *pages(): AsyncGenerator<Tables["comments"][]> {
    const all = this.matching({ all: true }).selectAll().orderBy("number").limit(ROWS_PER_PAGE);
    for (let after = 0; ; ) {
      const rows = await all.where("number", ">", after).execute();
      if (rows.length === 0) return;
      after = rows.at(-1)?.number as number;
      yield rows;
    }
  }

  /** `number` is that of the event that tells of it. */
  async add(thread: Thread, number: number): Promise<void> {
    const { id, path, seq } = thread;
    const row = {
      project: this.project,
      id,
      number,
      path,
      seq,
      tracking: trackingOf(thread),
      ...discussionOf(thread),
    };
    await this.database.insertInto("comments").values(row).execute();
  }

  async saveDiscussion(thread: Thread): Promise<void> {
    await this.update(thread.id).set(discussionOf(thread)).execute();
  }

  /** Keeps what a placing found out, so that the next starts from there. */
  async saveTracking(before: Thread[], placed: Placed[]): Promise<void> {
    const changed = placed.filter((thread, at) => trackingOf(thread) !== trackingOf(before[at] as Thread));
    for (const batch of inBatches(changed, 100)) {
      await this.database.transaction().execute(async (transaction) => {
        const store = new CommentStore(transaction, this.project);
        for (const thread of batch)
          await store
            .update(thread.id)
            .set({ tracking: trackingOf(thread) })
            .where("seq", "=", thread.seq)
            .execute();
      });
    }
  }

  /** Gives each thread the name that its file has in the timeline's view. */
  async followRenames({ past }: Timeline): Promise<void> {
    for (;;) {
      const renames = await this.database
        .selectFrom("history_renames as renamed")
        .select(["old_path", "new_path", "renamed.seq"])
        .where("renamed.project", "=", this.project)
        .where("renamed.seq", "<=", past.view.seq)
        .where(({ exists, selectFrom }) =>
          exists(
            selectFrom("comments")
              .select("comments.seq")
              .where("comments.project", "=", this.project)
              .whereRef("comments.path", "=", "renamed.old_path")
              .whereRef("comments.seq", "<", "renamed.seq"),
          ),
        )
        .orderBy("renamed.seq")
        .execute();
      if (renames.length === 0) return;
      // One change at a time, since a file may have gone through a name that has no comments yet.
      const first = renames.filter(({ seq }) => seq === renames[0]?.seq);
      for (const batch of inBatches(first)) {
        await this.database.transaction().execute(async (transaction) => {
          const comments = transaction.updateTable("comments").where("project", "=", this.project);
          for (const { old_path, new_path, seq } of batch)
            await comments
              .set({ path: new_path, seq })
              .where("path", "=", old_path)
              .where("seq", "<", seq)
              .execute();
        });
      }
    }
  }

  /** Their events go too, since those hold their words. */
  async remove(ids: string[]): Promise<void> {
    for (const batch of inBatches(ids))
      await this.database
        .deleteFrom("comments")
        .where("project", "=", this.project)
        .where("id", "in", batch)
        .execute();
    await forgetEvents(this.database, this.project, "comment", ids);
  }

  private update(id: string) {
    return this.database.updateTable("comments").where("project", "=", this.project).where("id", "=", id);
  }
}

export function trackingOf({ found, lostIn }: Pick<Thread, "found" | "lostIn">): string {
  return JSON.stringify({ found, lostIn });
}

function discussionOf({ origin, messages, resolved }: Thread) {
  const details = JSON.stringify({ origin, messages, resolved });
  const { author, time } = messages.at(-1) ?? messages[0];
  const is_open = resolved ? (0 as const) : (1 as const);
  return {
    is_open,
    last_author: actorKey(author),
    last_time: Date.parse(time),
    size: details.length,
    details,
  };
}

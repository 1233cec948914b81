import { createHmac } from "node:crypto";
import { sql } from "kysely";
import type { CuratorCursor, CuratorFailure, WikiSource } from "../api/wiki.ts";
import { CairnError, fallBackTo } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { insert } from "../storage/inserts.ts";
import { record } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { newId } from "./ids.ts";
import type { ProjectAccess, Projects } from "./projects.ts";

export const NO_FAILURE = { failures: 0, failure: null };
const MAX_PAUSE_MS = 3600_000;

/** A source's columns after one more failure. Each failure in a row doubles the pause, since a try costs model tokens. */
export function afterFailure(earlierFailures: number, failure: string, pauseMs: number) {
  const backoffMs = Math.min(pauseMs * 2 ** earlierFailures, MAX_PAUSE_MS);
  return { failures: earlierFailures + 1, failure, due_at: Date.now() + backoffMs };
}

/** Which projects a knowledge project's curator may follow, how far it has read each, and when it may try next. */
export class Sources {
  constructor(
    private readonly database: Database,
    private readonly projects: Projects,
  ) {}

  /** Linking again keeps the cursor, even after an unlink. From then on the curator acts for this caller. */
  async link(caller: Caller, wiki: ProjectAccess, name: string): Promise<void> {
    const source = await this.projects.access(caller, name, "owner");
    // Two wikis that followed each other would trigger each other without end.
    if (wiki.kind !== "knowledge" || source.kind !== "files") {
      throw new CairnError(
        "invalid",
        "Only a knowledge project has sources, and they are projects of files.",
        {
          hint: "Run `cairn projects` to see each project's kind.",
        },
      );
    }
    const restart = { person: caller.personId, due_at: 0, lease: null, ...NO_FAILURE };
    const pair = { wiki: wiki.id, source: source.id };
    await this.database.transaction().execute(async (transaction) => {
      const former = transaction.deleteFrom("former_sources").where((row) => row.and(pair));
      const link = (await former.returningAll().executeTakeFirst()) ?? {
        id: newId(),
        ...pair,
        step: 0,
        position: '{"seq":0}',
        secret: newId(),
      };
      const { numInsertedOrUpdatedRows } = await transaction
        .insertInto("sources")
        .values({ ...link, ...restart })
        .onConflict((conflict) =>
          conflict
            .columns(["wiki", "source"])
            .doUpdateSet(restart)
            .where((row) =>
              row.or([row("sources.person", "is", null), row("sources.person", "!=", caller.personId)]),
            ),
        )
        .executeTakeFirstOrThrow();
      const event = { action: "source.link", subject: source.name };
      if (numInsertedOrUpdatedRows) await record(transaction, caller, [wiki.id, source.id], event);
    });
  }

  /** An owner of the source needs no access to the wiki, or its owner could shut them out and keep reading. */
  async unlink(caller: Caller, wikiName: string, name: string): Promise<void> {
    const wiki = await this.accessTo(caller, wikiName);
    if (wiki?.role !== "owner") await this.projects.access(caller, name, "owner");
    const link = await this.links()
      // A deleted project keeps its name, but gives up its key.
      .where(sql`lower(wikis.name)`, "=", wikiName.toLowerCase())
      .where("followed.name_key", "=", name.toLowerCase())
      .executeTakeFirst();
    if (!link) {
      throw new CairnError(
        "not-found",
        `${JSON.stringify(wikiName)} has no source ${JSON.stringify(name)}.`,
        {
          hint: "Run `cairn source list`.",
        },
      );
    }
    await this.database.transaction().execute(async (transaction) => {
      const removal = transaction.deleteFrom("sources").where("id", "=", link.id);
      const former = await removal
        .returning(["id", "wiki", "source", "step", "position", "secret"])
        .executeTakeFirst();
      if (former) await insert(transaction, "former_sources", former);
      const projects = [link.wiki, link.source];
      await record(transaction, caller, projects, { action: "source.unlink", subject: link.name });
    });
  }

  async list(caller: Caller, wiki: ProjectAccess): Promise<WikiSource[]> {
    if (wiki.kind !== "knowledge") {
      throw new CairnError("invalid", `${wiki.name} is not a knowledge project.`, {
        hint: "Name the wiki with --project. `cairn projects` shows each project's kind.",
      });
    }
    const sources: WikiSource[] = [];
    const links = await this.links().where("wiki", "=", wiki.id).execute();
    for (const { id, name, source, step, position, failure, secret, lease, due_at } of links) {
      if ((await this.accessTo(caller, name))?.id === source)
        sources.push({
          id,
          name,
          cursor: { step, ...JSON.parse(position) },
          run: runName(id, step + 1, secret),
          failure: failure ?? undefined,
          waiting: (due_at > Date.now() && (lease !== null || failure !== null)) || undefined,
        });
      else if (wiki.role === "owner") sources.push({ id, name });
    }
    return sources;
  }

  /** The wikis that follow a project. A deleted one counts, since it reads on if it is brought back. */
  async followers(source: ProjectAccess): Promise<string[]> {
    const links = await this.links().where("source", "=", source.id).execute();
    return links.map(({ wikiName }) => wikiName);
  }

  async moveCursor(caller: Caller, wiki: ProjectAccess, name: string, cursor: CuratorCursor): Promise<void> {
    const { step, ...position } = cursor;
    const source = await this.projects.access(caller, name);
    await this.database
      .updateTable("sources")
      .set({ step, position: JSON.stringify(position), ...NO_FAILURE })
      // Progress ends the pause after a failure, but not a lease.
      .set("due_at", (row) => row.case().when("lease", "is", null).then(0).else(row.ref("due_at")).end())
      .where((row) => row.and({ wiki: wiki.id, source: source.id, step: step - 1 }))
      .execute();
  }

  /** For `cairn curate --watch`. Does nothing if the batch is done by now, or a server's curator holds the source. */
  async reportFailure(
    caller: Caller,
    wiki: ProjectAccess,
    name: string,
    report: CuratorFailure,
  ): Promise<void> {
    const source = await this.projects.access(caller, name);
    const batch = { wiki: wiki.id, source: source.id, step: report.step };
    const link = await this.database
      .selectFrom("sources")
      .selectAll()
      .where((row) => row.and(batch))
      .executeTakeFirst();
    if (!link || (link.lease !== null && link.due_at > Date.now())) return;
    await this.database
      .updateTable("sources")
      .set({ ...afterFailure(link.failures, report.reason, report.pauseMs), lease: null })
      .where((row) => row.and({ ...batch, due_at: link.due_at }))
      .execute();
  }

  private accessTo(caller: Caller, name: string): Promise<ProjectAccess | undefined> {
    return this.projects.access(caller, name).catch(fallBackTo(undefined, "not-found", "forbidden"));
  }

  private links() {
    return this.database
      .selectFrom("sources")
      .innerJoin("projects as wikis", "wikis.id", "sources.wiki")
      .innerJoin("projects as followed", "followed.id", "sources.source")
      .where("followed.erase_at", "is", null)
      .selectAll("sources")
      .select(["wikis.name as wikiName", "followed.name as name"])
      .orderBy("followed.name_key")
      .orderBy(sql`wikis.erase_at is not null`)
      .orderBy("wikis.name_key");
  }
}

/** A curator's change in this run marks the batch as done, so a writer who may not read the source must not be able to guess the name. */
function runName(id: string, step: number, secret: string): string {
  return `curate-${id}-${step}-${createHmac("sha256", secret).update(String(step)).digest("hex").slice(0, 16)}`;
}

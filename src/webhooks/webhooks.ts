import { hash, randomBytes } from "node:crypto";
import type { AddedWebhook, DeliveryPage, NewWebhook, Webhook } from "../api/webhooks.ts";
import type { Grant } from "../model/access.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import type { DerivedStore } from "../service/derived-stores.ts";
import type { ProjectView } from "../service/read/view.ts";
import type { GitService } from "../service/service.ts";
import type { Database } from "../storage/database.ts";
import { upsert } from "../storage/inserts.ts";
import { Dispatcher, type Hook, type IsOwner, maySend } from "./dispatcher.ts";
import { SecretKeys } from "./secret-keys.ts";
import { newSecret } from "./send.ts";
import { addressesOf } from "./targets.ts";

const MAX_HOOKS_PER_PROJECT = 20;

/** A cell's webhooks. Each has its own cursor into its project's outbox. */
export class Webhooks implements DerivedStore {
  readonly follower = {
    name: "webhooks",
    catchUp: ({ project, seq }: ProjectView) => this.announce(project.id, seq),
  };
  private readonly keys: SecretKeys;
  private readonly dispatcher?: Dispatcher;

  /** `allowed` lists the private networks that may be called. */
  constructor(
    private readonly service: GitService,
    private readonly database: Database,
    private readonly allowed: string[],
    private readonly isOwner: IsOwner,
  ) {
    this.keys = new SecretKeys(service.cell.repositoriesDir);
    if (service.cell.isWorker) this.dispatcher = new Dispatcher(service.cell, database, allowed, isOwner);
    service.cell.events.subscribers.push(announceEvents);
  }

  /** A repeat with the same `key` gets the first answer. */
  async add(
    grant: Grant,
    request: NewWebhook,
    key?: string,
  ): Promise<{ added: AddedWebhook; isRepeat: boolean }> {
    const project = this.service.project(grant.projectId);
    const url = await this.checkedUrl(request.url);
    const { seq: head } = await project.head();
    const { since = head, paths } = request;
    if (since > head)
      throw new CairnError("invalid", `Change ${since} is past the newest, ${head}.`, {
        hint: "Run `cairn changes`.",
      });
    const id = randomBytes(10).toString("hex");
    const headEvent = await project.cell.events.head(project.id);
    const sendsEvents = request.events || request.sinceEvent !== undefined;
    const hook = await this.addRow({
      id,
      project: project.id,
      project_name: grant.projectName,
      url,
      secret: await this.keys.encrypt(newSecret()),
      added_by: grant.actor.name,
      paths: paths ? JSON.stringify(paths) : null,
      request: key ? hash("sha256", JSON.stringify([grant.tokenId, project.id, key, request])) : null,
      created_at: Date.now(),
      seq: since,
      head_seq: head,
      event: sendsEvents ? Math.min(request.sinceEvent ?? headEvent, headEvent) : null,
      head_event: null,
      attempts: 0,
      failures: 0,
      due_at: Date.now(),
      lease: null,
    });
    // The follower may have handled a change, or a deletion, just before this row existed.
    try {
      await this.announce(project.id, (await project.head()).seq);
      // In its turn among those who record events, so that none is missed.
      const { events } = project.cell;
      if (sendsEvents)
        await events.transact(project.id, (transaction) => announceEvents(transaction, project.id));
    } catch (error) {
      if (hasCode(error, "not-found")) await this.delete(project.id);
      throw error;
    }
    const secret = await this.keys.decrypt(hook.secret);
    return { added: { ...describe(hook), secret }, isRepeat: hook.id !== id };
  }

  async list(project: string): Promise<Webhook[]> {
    const rows = await hooksOf(this.database, project).orderBy("created_at").execute();
    return Promise.all(rows.map(async (hook) => describe(hook, await maySend(hook, this.isOwner))));
  }

  async get(project: string, id: string): Promise<Webhook> {
    const found = (await this.list(project)).find((hook) => hook.id === id);
    if (found) return found;
    throw new CairnError("not-found", "This project has no such webhook.", {
      hint: "Run `cairn webhook list`.",
    });
  }

  async remove({ id }: Webhook): Promise<void> {
    await this.database.deleteFrom("webhooks").where("id", "=", id).execute();
  }

  /** Newest first. */
  async deliveries(
    project: string,
    id: string,
    page: { after?: number; limit: number },
  ): Promise<DeliveryPage> {
    await this.get(project, id);
    const rows = await this.database
      .selectFrom("deliveries")
      .select(["id", "seq", "event", "time", "duration_ms as durationMs", "status", "error"])
      .where("webhook", "=", id)
      .where("id", "<", page.after ?? Number.MAX_SAFE_INTEGER)
      .orderBy("id", "desc")
      .limit(page.limit + 1)
      .execute();
    const deliveries = rows
      .slice(0, page.limit)
      .map((row) => ({ ...row, time: new Date(row.time).toISOString() }));
    return { deliveries, next: rows.length > page.limit ? deliveries.at(-1)?.id : undefined };
  }

  async delete(project: string): Promise<void> {
    await this.database.deleteFrom("webhooks").where("project", "=", project).execute();
  }

  async close(): Promise<void> {
    await this.dispatcher?.queue.close();
  }

  /** The ledger may be in another database, so each row carries the newest seq that it must reach. */
  private async announce(project: string, seq: number): Promise<void> {
    await this.database
      .updateTable("webhooks")
      .set({ head_seq: seq })
      .where("project", "=", project)
      .where("head_seq", "<", seq)
      .execute();
    this.dispatcher?.queue.wake();
  }

  /** An early answer for the owner. Each delivery checks the address again, so a name need not resolve yet. */
  private async checkedUrl(text: string): Promise<string> {
    const url = new URL(text);
    if (url.username || url.password) {
      throw new CairnError("invalid", "A webhook's URL may hold no user name or password.", {
        hint: "Leave them out, and have the receiver verify the signature.",
      });
    }
    await addressesOf(url, this.allowed).catch((error) => {
      if (error instanceof CairnError) throw error;
    });
    return url.href;
  }

  private addRow(fresh: Hook): Promise<Hook> {
    return this.database.transaction().execute(async (transaction) => {
      const inserting = upsert(transaction, "webhooks", ["request"], fresh, { request: fresh.request });
      const hook = await inserting.returningAll().executeTakeFirstOrThrow();
      const all = await hooksOf(transaction, hook.project).execute();
      if (all.length <= MAX_HOOKS_PER_PROJECT) return hook;
      throw new CairnError("invalid", `A project may have ${MAX_HOOKS_PER_PROJECT} webhooks.`, {
        hint: "Run `cairn webhook remove ID` first.",
      });
    });
  }
}

async function announceEvents(transaction: Database, project: string): Promise<void> {
  await transaction
    .updateTable("webhooks")
    .set({
      head_event: transaction.selectFrom("event_counts").select("number").where("project", "=", project),
    })
    .where("project", "=", project)
    .where("event", "is not", null)
    .execute();
}

function hooksOf(database: Database, project: string) {
  return database.selectFrom("webhooks").selectAll().where("project", "=", project);
}

function describe(
  { id, url, paths, seq, event, failures, due_at, created_at, added_by }: Hook,
  isAllowed = true,
): Webhook {
  const status = due_at === null || !isAllowed ? "stopped" : failures > 0 ? "failing" : "ok";
  return {
    id,
    url,
    paths: JSON.parse(paths ?? "null"),
    seq,
    event,
    status,
    addedBy: added_by,
    createdAt: new Date(created_at).toISOString(),
  };
}

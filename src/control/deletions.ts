import type { Deletion, Undeleted } from "../api/projects.ts";
import { requireRole } from "../model/access.ts";
import { erasureAfter } from "../model/deletion.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { record } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { queueErasure } from "./erasures.ts";
import { supersedeName } from "./renames.ts";
import { deletedAs, noSuchProject, roleOf } from "./visibility.ts";

type Named = { id: string; name: string };

const ERASED = { erased: true };

/**
 * A deleted project keeps its row, and with it its members, tokens and sources, until it is erased.
 * Meanwhile nobody reaches it, its cell leaves it as it is, and its name is free.
 */
export class Deletions {
  constructor(private readonly database: Database) {}

  delete(caller: Caller, { id, name }: Named): Promise<Deletion> {
    const deleted_at = Date.now();
    const erase_at = erasureAfter(deleted_at);
    return this.database.transaction().execute(async (transaction) => {
      const { numUpdatedRows } = await transaction
        .updateTable("projects")
        .set({ name_key: `${name.toLowerCase()} ${id}`, deleted_at, erase_at })
        .where("id", "=", id)
        .where("erase_at", "is", null)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw noSuchProject(caller, name);
      // Open invitations end, since the project's name is now free for someone else to take.
      await transaction.deleteFrom("one_time_links").where("project", "=", id).execute();
      await supersedeName(transaction, name);
      await record(transaction, caller, [id], { action: "project.delete", subject: name });
      return { id, keptUntil: new Date(erase_at).toISOString() };
    });
  }

  /** Of several with one name, it takes the one that was deleted last. */
  async undelete(caller: Caller, nameOrId: string, newName?: string): Promise<Undeleted> {
    const [{ id, name: oldName }] = await this.owned(caller, nameOrId);
    const name = newName ?? oldName;
    const name_key = name.toLowerCase();
    const namesake = this.database.selectFrom("projects").select("id").where("name_key", "=", name_key);
    const revive = async (transaction: Database) => {
      const { numUpdatedRows } = await transaction
        .updateTable("projects")
        .set({ name, name_key, deleted_at: null, erase_at: null })
        .where("id", "=", id)
        .where("erase_at", "is not", null)
        .executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) throw noSuchProject(caller, nameOrId, { isDeleted: true });
      await record(transaction, caller, [id], { action: "project.undelete", subject: name });
    };
    try {
      await this.database.transaction().execute(revive);
      return { id, name };
    } catch (cause) {
      if (cause instanceof CairnError || !(await namesake.executeTakeFirst())) throw cause;
      throw new CairnError("exists", `Another project is named ${name} now.`, {
        hint: `Bring this one back under another name: \`cairn undelete ${id} --as NAME\`.`,
        cause,
      });
    }
  }

  /** Ends a project for good, and leaves its data to `Erasures`. */
  erase(caller: Caller, { id, name }: Named, { isDeleted = false } = {}): Promise<void> {
    return this.database.transaction().execute(async (transaction) => {
      if (!(await queueErasure(transaction, id, isDeleted ? Number.MAX_SAFE_INTEGER : undefined)))
        throw noSuchProject(caller, name, { isDeleted });
      if (!isDeleted) await supersedeName(transaction, name);
      const event = { action: "project.delete", subject: name, details: ERASED };
      await record(transaction, caller, [id], event);
    });
  }

  /** Returns its id. This cannot be undone, so it never picks among several. */
  async eraseDeleted(caller: Caller, nameOrId: string): Promise<string> {
    const [project, ...others] = await this.owned(caller, nameOrId);
    if (others.length > 0) {
      throw new CairnError("invalid", `${others.length + 1} deleted projects are named ${project.name}.`, {
        hint: "Give its id, which `cairn projects --deleted` shows.",
      });
    }
    if (nameOrId !== project.id && (await this.hasErasedNamesake(project))) {
      throw new CairnError("invalid", `The newest project named ${project.name} is erased already.`, {
        hint: `To erase the one that was deleted before it too, give its id: ${project.id}.`,
      });
    }
    await this.erase(caller, project, { isDeleted: true });
    return project.id;
  }

  async eraseExpired(): Promise<void> {
    const now = Date.now();
    const expired = this.database.selectFrom("projects").select("id").where("erase_at", "<=", now);
    for (const { id } of await expired.execute())
      await this.database.transaction().execute((transaction) => queueErasure(transaction, id, now));
  }

  /** If so, a request to erase by name may be a repeat of the one that erased the namesake. */
  private async hasErasedNamesake({ id, name }: Named): Promise<boolean> {
    const deletedAt = this.database.selectFrom("projects").select("deleted_at").where("id", "=", id);
    const erasure = await this.database
      .selectFrom("audit")
      .select("id")
      .where("action", "=", "project.delete")
      .where((row) => row(row.fn("lower", ["subject"]), "=", name.toLowerCase()))
      .where("project", "!=", id)
      .where("details", "=", JSON.stringify(ERASED))
      .where("time", ">=", deletedAt.$castTo<{ deleted_at: number }>())
      .executeTakeFirst();
    return erasure !== undefined;
  }

  /** The deleted projects of that name or id that the caller owns, newest first. */
  private async owned(caller: Caller, nameOrId: string): Promise<[Named, ...Named[]]> {
    const seen = await deletedAs(this.database, caller, nameOrId).execute();
    const [first, ...rest] = seen.filter(({ role }) => roleOf(caller, role) === "owner");
    if (first) return [first, ...rest];
    if (seen[0]) requireRole(roleOf(caller, seen[0].role), "owner");
    throw noSuchProject(caller, nameOrId, { isDeleted: true });
  }
}

/** A project's present name, which `undelete` may have changed, and whether it is deleted. */
export async function statusOf(
  database: Database,
  id: string,
): Promise<{ name?: string; isDeleted: boolean }> {
  const row = await database
    .selectFrom("projects")
    .select(["name", "erase_at"])
    .where("id", "=", id)
    .executeTakeFirst();
  return { name: row?.name, isDeleted: row !== undefined && row.erase_at !== null };
}

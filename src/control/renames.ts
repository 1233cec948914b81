// A project still answers to its former names, wherever that cannot be mistaken for another.
import type { Grant } from "../model/access.ts";
import { projectDeleted } from "../model/deletion.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { upsert } from "../storage/inserts.ts";
import { record } from "./audit.ts";
import type { Caller } from "./caller.ts";
import { visibleTo } from "./visibility.ts";

/** `seq` is the project's head. Gives the name that it had. */
export async function renameProject(
  database: Database,
  grant: Grant,
  name: string,
  seq: number,
): Promise<string> {
  const { projectId: project } = grant;
  const name_key = name.toLowerCase();
  const rename = async (transaction: Database) => {
    const live = transaction.updateTable("projects").where("id", "=", project).where("erase_at", "is", null);
    // Writing the row first makes two renames take turns.
    const old = await live.set({ id: project }).returning(["name", "name_key"]).executeTakeFirst();
    if (!old) throw projectDeleted();
    if (old.name === name) return name;
    await live.set({ name, name_key }).execute();
    const left = { renamed_at: Date.now(), seq, is_superseded: 0 as const };
    const former = { name_key: old.name_key, project, ...left };
    if (old.name_key !== name_key)
      await upsert(transaction, "former_names", ["name_key", "project"], former, left).execute();
    await record(transaction, grant, [project], {
      action: "project.rename",
      subject: name,
      details: { from: old.name },
    });
    return old.name;
  };
  return database
    .transaction()
    .execute(rename)
    .catch(async (cause) => {
      const namesake = database.selectFrom("projects").select("id").where("name_key", "=", name_key);
      if (cause instanceof CairnError || !(await namesake.where("id", "!=", project).executeTakeFirst()))
        throw cause;
      throw nameTaken(name);
    });
}

/** The projects that the caller can see and that once had this name, the last to have it first. */
export function formerlyNamed(database: Database, caller: Caller, name: string) {
  return visibleTo(database, caller)
    .innerJoin("former_names", "former_names.project", "projects.id")
    .where("former_names.name_key", "=", name.toLowerCase())
    .orderBy("former_names.renamed_at", "desc");
}

/** A project, under its present name, and its last change that a citation by some name may mean. */
export interface Holder {
  name: string;
  lastSeq: number;
}

/** The projects that gave up a name while the wiki `wikiId` existed, so that its pages may cite them by it. */
export function holdersBefore(
  database: Database,
  caller: Caller,
  name: string,
  wikiId: string,
): Promise<Holder[]> {
  const wikiCreatedAt = database
    .selectFrom("projects as wikis")
    .select("wikis.created_at")
    .where("wikis.id", "=", wikiId);
  return formerlyNamed(database, caller, name)
    .select("former_names.seq as lastSeq")
    .where("former_names.renamed_at", ">=", wikiCreatedAt)
    .execute();
}

/**
 * For when a project is deleted. Whoever goes on using its name means that project, and must not reach an earlier
 * holder of the name, unless their token is limited to that one.
 */
export async function supersedeName(transaction: Database, name: string): Promise<void> {
  await transaction
    .updateTable("former_names")
    .set({ is_superseded: 1 })
    .where("name_key", "=", name.toLowerCase())
    .execute();
}

/** A former name in an old script must not delete, purge or rename a project that was set aside under another. */
export function requirePresentName(typed: string, present: string): void {
  if (typed.toLowerCase() === present.toLowerCase()) return;
  throw new CairnError("not-found", `${typed} has been renamed to ${present}.`, {
    hint: `If you mean that project, call it ${present}.`,
  });
}

export function nameTaken(name: string): CairnError {
  return new CairnError("exists", `A project named ${name} exists already.`, {
    hint: "Choose another name.",
  });
}

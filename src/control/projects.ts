import { type Role, requireRole } from "../model/access.ts";
import type { ProjectKind, ProjectList } from "../model/api/projects.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { record } from "./audit.ts";
import { type Caller, isWholeAdmin, isWholePerson } from "./caller.ts";
import { type CellLinks, countProject, placeProject } from "./cells.ts";
import { type Discards, discardProject } from "./discards.ts";
import { newId } from "./ids.ts";
import { roleOf, visibleTo } from "./visibility.ts";

/** A project as one caller may use it. */
export interface ProjectAccess {
  id: string;
  name: string;
  kind: ProjectKind;
  cell: string;
  role: Role;
}

type NewRow = {
  id: string;
  name: string;
  kind: ProjectKind;
  cell: string;
  family: string;
  request?: string;
  forked_at?: number;
};

export class Projects {
  private readonly database: Database;
  private readonly cells: CellLinks;
  private readonly discards: Discards;

  constructor(database: Database, cells: CellLinks, discards: Discards) {
    this.database = database;
    this.cells = cells;
    this.discards = discards;
  }

  /** A repeat of the `request` that made the project succeeds too. */
  async create(caller: Caller, name: string, kind: ProjectKind, request?: string): Promise<void> {
    requirePerson(caller);
    const id = newId();
    // The cell goes first, so that a project that can be named is always whole.
    const cell = await placeProject(this.database, this.cells, id, kind);
    if (await this.name(caller, { id, name, kind, cell, family: id, request })) return;
    await this.cells(cell).deleteProject(id);
    await this.requireRepeat(caller, name, request);
  }

  /** Returns the seq that the fork is at. It lives in its source's cell. A repeat of its `request` gets the same. */
  async fork(
    caller: Caller,
    source: ProjectAccess,
    name: string,
    at?: number,
    request?: string,
  ): Promise<number> {
    requirePerson(caller);
    const projects = this.database.selectFrom("projects").select(["kind", "cell", "family"]);
    // Looked at first as well, since copying may take long.
    if (await projects.where("name_key", "=", name.toLowerCase()).executeTakeFirst())
      return this.requireRepeat(caller, name, request);
    const inherited = await projects.where("id", "=", source.id).executeTakeFirstOrThrow();
    const id = newId();
    const forking = this.discards.unlessKept(id, source.cell, async () => {
      const seq = await this.cells(source.cell).forkProject(id, source.id, at);
      if (await this.name(caller, { id, name, ...inherited, request, forked_at: seq }, source)) return seq;
      throw nameTaken(name);
    });
    return forking.catch((error) =>
      hasCode(error, "exists") ? this.requireRepeat(caller, name, request) : Promise.reject(error),
    );
  }

  /** The other projects that share an ancestor with this one, whoever owns them. */
  relatives(id: string): Promise<{ id: string; name: string }[]> {
    return this.database
      .selectFrom("projects")
      .select(["id", "name"])
      .where("family", "=", this.database.selectFrom("projects").select("family").where("id", "=", id))
      .where("id", "!=", id)
      .orderBy("name_key")
      .execute();
  }

  /** Another's project looks the same as none. Only who sees them all is told that it is no matter of access. */
  async access(caller: Caller, name: string, needed: Role = "read"): Promise<ProjectAccess> {
    const row = await visibleTo(this.database, caller)
      .where("projects.name_key", "=", name.toLowerCase())
      .executeTakeFirst();
    if (!row) {
      throw new CairnError(
        isWholeAdmin(caller) ? "not-found" : "forbidden",
        `There is no project ${JSON.stringify(name)} that this token can see.`,
        {
          status: 404,
          hint: "Run `cairn projects`, or ask an owner for access.",
        },
      );
    }
    const role = roleOf(caller, row.role);
    requireRole(role, needed);
    return { id: row.id, name: row.name, kind: row.kind, cell: row.cell, role };
  }

  async list(caller: Caller, { after = "", limit }: { after?: string; limit: number }): Promise<ProjectList> {
    const rows = await visibleTo(this.database, caller)
      .where("projects.name_key", ">", after.toLowerCase())
      .orderBy("projects.name_key")
      .limit(limit + 1)
      .execute();
    const projects = rows.slice(0, limit).map(({ name, kind, role, created_at }) => ({
      name,
      kind,
      role: roleOf(caller, role),
      createdAt: new Date(created_at).toISOString(),
    }));
    return { projects, next: rows.length > limit ? projects.at(-1)?.name : undefined };
  }

  async cellOf(id: string): Promise<string | undefined> {
    return (await this.database.selectFrom("projects").select("cell").where("id", "=", id).executeTakeFirst())
      ?.cell;
  }

  /** Ends all access at once. `Discards` removes the data. */
  delete(caller: Caller, { id, name }: ProjectAccess): Promise<void> {
    return this.database.transaction().execute(async (transaction) => {
      if (await discardProject(transaction, id))
        await record(transaction, caller, { action: "project.delete", subject: name, projects: [id] });
    });
  }

  /** For a name that is taken. If this very request took it, returns the seq that the project began at. */
  private async requireRepeat(caller: Caller, name: string, request = ""): Promise<number> {
    const made = await visibleTo(this.database, caller)
      .select("forked_at")
      .where("projects.name_key", "=", name.toLowerCase())
      .where("request", "=", request)
      .executeTakeFirst();
    if (!made) throw nameTaken(name);
    return made.forked_at ?? 0;
  }

  /** Gives a project that its cell holds a name and an owner. False if the name is taken. */
  private name(caller: Caller, project: NewRow, source?: ProjectAccess): Promise<boolean> {
    const { id, name, cell } = project;
    return this.database.transaction().execute(async (transaction) => {
      const { numInsertedOrUpdatedRows } = await transaction
        .insertInto("projects")
        .values({ ...project, name_key: name.toLowerCase(), created_at: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirstOrThrow();
      if (!numInsertedOrUpdatedRows) return false;
      if (source && !(await this.discards.keep(transaction, id))) {
        throw new CairnError("failed", "The fork took longer than the grace period, and was given up.", {
          hint: "Have the operator raise --grace-seconds.",
        });
      }
      await transaction
        .insertInto("members")
        .values({ project: id, person: caller.personId, role: "owner" })
        .execute();
      await countProject(transaction, cell, 1);
      const action = source ? "project.fork" : "project.create";
      await record(transaction, caller, { action, subject: name, projects: source ? [id, source.id] : [id] });
      return true;
    });
  }
}

function requirePerson(caller: Caller): void {
  if (isWholePerson(caller)) return;
  throw new CairnError("forbidden", "This token is limited to its projects, and cannot create one.", {
    hint: "Create the project with a person's own token.",
  });
}

function nameTaken(name: string): CairnError {
  return new CairnError("exists", `A project named ${name} exists already.`, {
    hint: "Choose another name.",
  });
}

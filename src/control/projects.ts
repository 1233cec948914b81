import type { ProjectList } from "../api/projects.ts";
import { type Grant, type Role, requireRole } from "../model/access.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import { projectIdIn } from "../model/project-ids.ts";
import type { ProjectKind } from "../model/schemas/contract.ts";
import type { Database } from "../storage/database.ts";
import { insert, insertIfAbsent } from "../storage/inserts.ts";
import { record } from "./audit.ts";
import { type Caller, isUnrestricted } from "./caller.ts";
import { type CellLinks, countProject, placeProject } from "./cells.ts";
import type { Erasures } from "./erasures.ts";
import { newId } from "./ids.ts";
import { formerlyNamed, nameTaken } from "./renames.ts";
import { deletedAs, noSuchProject, roleOf, visibleTo } from "./visibility.ts";

/** A project as one caller may use it. */
export interface ProjectAccess {
  id: string;
  name: string;
  kind: ProjectKind;
  cell: string;
  role: Role;
}

type NewRow = Omit<ProjectAccess, "role"> & {
  title?: string;
  family: string;
  request?: string;
  forked_at?: number;
};

export class Projects {
  constructor(
    private readonly database: Database,
    private readonly cells: CellLinks,
    private readonly erasures: Erasures,
  ) {}

  /** A repeat of the `request` that made the project succeeds too. */
  async create(
    caller: Caller,
    { name, kind, title }: Pick<NewRow, "name" | "kind" | "title">,
    request?: string,
  ): Promise<void> {
    requirePerson(caller);
    const id = newId();
    // The cell goes first, so that a project that can be named is always whole.
    const cell = await placeProject(this.database, this.cells, id, kind);
    if (await this.register(caller, { id, name, title, kind, cell, family: id, request })) return;
    await this.cells(cell).deleteProject(id);
    await this.requireRepeat(caller, name, request);
  }

  /** Returns the seq that the fork is at. It lives in its source's cell. A repeat of its `request` gets the same. */
  async fork(
    caller: Caller,
    source: ProjectAccess,
    name: string,
    at?: number | string,
    request?: string,
  ): Promise<number> {
    requirePerson(caller);
    const projects = this.database.selectFrom("projects").select(["kind", "cell", "family"]);
    // Looked at first as well, since copying may take long.
    if (await projects.where("name_key", "=", name.toLowerCase()).executeTakeFirst())
      return this.requireRepeat(caller, name, request);
    const inherited = await projects.where("id", "=", source.id).executeTakeFirstOrThrow();
    const id = newId();
    const forking = this.erasures.unlessKept(id, source.cell, async () => {
      const seq = await this.cells(source.cell).forkProject(id, source.id, at);
      if (await this.register(caller, { id, name, ...inherited, request, forked_at: seq }, source))
        return seq;
      throw nameTaken(name);
    });
    return forking.catch((error) =>
      hasCode(error, "exists") ? this.requireRepeat(caller, name, request) : Promise.reject(error),
    );
  }

  /** The other projects that share an ancestor with this one, whoever owns them. A deleted one still holds its files. */
  async relatives(id: string): Promise<{ id: string; name: string }[]> {
    const rows = await this.database
      .selectFrom("projects")
      .select(["id", "name", "erase_at"])
      .where("family", "=", this.database.selectFrom("projects").select("family").where("id", "=", id))
      .where("id", "!=", id)
      .orderBy("name_key")
      .execute();
    return rows.map(({ id, name, erase_at }) => ({ id, name: erase_at ? `${name} (deleted, ${id})` : name }));
  }

  async access(caller: Caller, name: string, needed: Role = "read"): Promise<ProjectAccess> {
    const row = await this.meantBy(caller, name);
    if (!row) {
      const deleted = await deletedAs(this.database, caller, name).limit(1).executeTakeFirst();
      const hint =
        deleted && `It has been deleted. An owner can bring it back with \`cairn undelete ${name}\`.`;
      throw noSuchProject(caller, name, { hint });
    }
    const role = roleOf(caller, row.role);
    requireRole(role, needed);
    return { id: row.id, name: row.name, kind: row.kind, cell: row.cell, role };
  }

  async list(
    caller: Caller,
    { after = "", limit, deleted }: { after?: string; limit: number; deleted?: boolean },
  ): Promise<ProjectList> {
    const rows = await visibleTo(this.database, caller, { deleted })
      .select(["projects.name_key", "title", "deleted_at", "erase_at"])
      .where("projects.name_key", ">", after.toLowerCase())
      .orderBy("projects.name_key")
      .limit(limit + 1)
      .execute();
    const timeOf = (ms: number | null) => new Date(Number(ms)).toISOString();
    const projects = rows.slice(0, limit).map(({ id, name, title, kind, role, ...times }) => ({
      name,
      ...(title && { title }),
      kind,
      role: roleOf(caller, role),
      createdAt: timeOf(times.created_at),
      id,
      ...(deleted && { deletedAt: timeOf(times.deleted_at), keptUntil: timeOf(times.erase_at) }),
    }));
    // Deleted projects may share a name.
    return {
      projects,
      next: rows.length > limit ? rows[limit - 1]?.[deleted ? "name_key" : "name"] : undefined,
    };
  }

  /** The projects that the caller's person is a member of. An admin sees all the others too, but takes no part in them. */
  async memberships(caller: Caller, only?: string): Promise<{ cell: string; grant: Grant }[]> {
    const named = only && (await this.access(caller, only));
    if (named) return [{ cell: named.cell, grant: grantFor(caller, named) }];
    const rows = await visibleTo(this.database, caller)
      .where("members.person", "=", caller.personId)
      .execute();
    return rows.map((row) => ({
      cell: row.cell,
      grant: grantFor(caller, { ...row, role: roleOf(caller, row.role) }),
    }));
  }

  async setTitle(id: string, title?: string): Promise<void> {
    await this.database
      .updateTable("projects")
      .set({ title: title ?? null })
      .where("id", "=", id)
      .execute();
  }

  async cellOf(id: string): Promise<string | undefined> {
    const project = this.database.selectFrom("projects").select("cell").where("id", "=", id);
    return (await project.executeTakeFirst())?.cell;
  }

  /** The project of the caller's checkout, or else the one that has the name, or else the last that had it. */
  private async meantBy(caller: Caller, name: string) {
    const visible = visibleTo(this.database, caller);
    const id = projectIdIn(caller.projectIds, name);
    return (
      (id && (await visible.where("projects.id", "=", id).executeTakeFirst())) ||
      (await visible.where("projects.name_key", "=", name.toLowerCase()).executeTakeFirst()) ||
      formerlyNamed(this.database, caller, name)
        .$if(isUnrestricted(caller), (query) => query.where("is_superseded", "=", 0))
        .executeTakeFirst()
    );
  }

  /** Called when the name is taken. Fails unless an earlier try of the same request took it, and then returns the seq that the project began at. */
  private async requireRepeat(caller: Caller, name: string, request = ""): Promise<number> {
    const made = await visibleTo(this.database, caller)
      .select("forked_at")
      .where("projects.name_key", "=", name.toLowerCase())
      .where("request", "=", request)
      .executeTakeFirst();
    if (!made) throw nameTaken(name);
    return made.forked_at ?? 0;
  }

  /** Gives a name and an owner to a project that its cell has made. False if the name is taken. */
  private register(caller: Caller, project: NewRow, source?: ProjectAccess): Promise<boolean> {
    const { id, name, cell } = project;
    return this.database.transaction().execute(async (transaction) => {
      const row = { ...project, name_key: name.toLowerCase(), created_at: Date.now() };
      if (!(await insertIfAbsent(transaction, "projects", row))) return false;
      if (source && !(await this.erasures.keep(transaction, id))) {
        throw new CairnError("failed", "The fork took longer than the grace period, and was given up.", {
          hint: "Have the operator raise --grace-seconds.",
        });
      }
      await insert(transaction, "members", { project: id, person: caller.personId, role: "owner" });
      await countProject(transaction, cell, 1);
      const action = source ? "project.fork" : "project.create";
      await record(transaction, caller, source ? [id, source.id] : [id], { action, subject: name });
      return true;
    });
  }
}

export function grantFor({ tokenId, actor, paths }: Caller, { id, name, role }: ProjectAccess): Grant {
  return { projectId: id, projectName: name, tokenId, actor, role, paths: paths ?? undefined };
}

function requirePerson(caller: Caller): void {
  if (isUnrestricted(caller)) return;
  throw new CairnError("forbidden", "This token is limited to its projects, and cannot create one.", {
    hint: "Create the project with a person's own token.",
  });
}

import type { Identity, IssuedToken, NewToken, TokenList } from "../../api/access.ts";
import type { AuditPage } from "../../api/audit.ts";
import type { PersonList } from "../../api/members.ts";
import type { Deletion, ProjectList, Undeleted } from "../../api/projects.ts";
import type { ProjectKind } from "../../model/schemas/contract.ts";
import { type Access, accessTo } from "./access.ts";
import { Account } from "./account.ts";
import { type Connection, idempotencyKey } from "./http/connection.ts";
import { ProjectClient } from "./project-client.ts";

type Page = { after?: string; limit?: number };

const deletedPath = (nameOrId: string) => `/api/v1/deleted-projects/${encodeURIComponent(nameOrId)}`;

/** A Cairn server, as one token sees it. */
export class Cairn {
  readonly connection: Connection;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  get account(): Account {
    return new Account(this.connection);
  }

  me(): Promise<Identity> {
    return this.connection.json({ method: "GET", path: "/api/v1/me" });
  }

  project(name: string): ProjectClient {
    return new ProjectClient(this.connection, name);
  }

  async createProject(name: string, { kind }: { kind?: ProjectKind } = {}): Promise<ProjectClient> {
    await this.connection.json({
      method: "POST",
      path: "/api/v1/projects",
      json: { name, kind },
      headers: idempotencyKey(),
    });
    return this.project(name);
  }

  /** With `deleted`, the deleted projects that can still be brought back. */
  projects(query: Page & { deleted?: boolean } = {}): Promise<ProjectList> {
    return this.connection.json({ method: "GET", path: "/api/v1/projects", query });
  }

  /** Brings a deleted project back. A name means the one that was deleted last. */
  async undeleteProject(nameOrId: string, options: { as?: string } = {}): Promise<ProjectClient> {
    const call = {
      method: "POST",
      path: `${deletedPath(nameOrId)}/undelete`,
      json: options,
      headers: idempotencyKey(),
    };
    return this.project((await this.connection.json<Undeleted>(call)).name);
  }

  /** Ends a deleted project's days early. It cannot be undone. */
  eraseProject(nameOrId: string): Promise<Deletion> {
    return this.connection.json({ method: "DELETE", path: deletedPath(nameOrId), once: true });
  }

  /** Mints a token for an agent. It is never wider than this one, and ends with it. */
  createToken(token: NewToken): Promise<IssuedToken> {
    return this.connection.json({
      method: "POST",
      path: "/api/v1/tokens",
      json: token,
      headers: idempotencyKey(),
    });
  }

  tokens(query: Page & { project?: string } = {}): Promise<TokenList> {
    return this.connection.json({ method: "GET", path: "/api/v1/tokens", query });
  }

  /** Everyone and everything that has access to a project. */
  access(project: string): Promise<Access> {
    return accessTo(this.project(project), (after) => this.tokens({ project, after, limit: 1000 }));
  }

  /** Everyone on the server, for its admin. */
  people(query: Page = {}): Promise<PersonList> {
    return this.connection.json({ method: "GET", path: "/api/v1/people", query });
  }

  removePerson(name: string): Promise<void> {
    return this.connection.remove(`/api/v1/people/${encodeURIComponent(name)}`);
  }

  /** Who changed access, newest first. */
  audit(query: Page & { project?: string } = {}): Promise<AuditPage> {
    return this.connection.json({ method: "GET", path: "/api/v1/audit", query });
  }

  revokeToken(id: string): Promise<void> {
    return this.connection.remove(`/api/v1/tokens/${encodeURIComponent(id)}`);
  }
}

import type { Identity, IssuedToken, NewToken, PersonList, TokenList } from "../model/api/access.ts";
import type { AuditPage } from "../model/api/audit.ts";
import type { ProjectKind, ProjectList } from "../model/api/projects.ts";
import { type Access, accessTo } from "./access.ts";
import { Account } from "./account.ts";
import { type Connection, idempotencyKey } from "./http/connection.ts";
import { ProjectClient } from "./project-client.ts";

type Page = { after?: string; limit?: number };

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

  projects(query: Page = {}): Promise<ProjectList> {
    return this.connection.json({ method: "GET", path: "/api/v1/projects", query });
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

import type { Token } from "../../api/access.ts";
import type { MemberList } from "../../api/members.ts";
import type { Webhook } from "../../api/webhooks.ts";
import type { ProjectKind } from "../../model/schemas/contract.ts";
import { Account } from "./account.ts";
import { withMethodsOf } from "./api-client.ts";
import { ProjectClient } from "./project-client.ts";

/** Everyone and everything that can read or write a project. Only an owner gets more than members and admins. */
export interface Access extends MemberList {
  /** Agents' tokens, and people's tokens for just some projects. */
  tokens?: Token[];
  webhooks?: Webhook[];
}

/** A Cairn server, as one token sees it. */
export class Cairn extends withMethodsOf("cairn") {
  get account(): Account {
    return new Account(this.connection);
  }

  /** The client of one project. This sends no request. */
  project(name: string): ProjectClient {
    return new ProjectClient(this.connection, name);
  }

  /** Creates a project, owned by this token's person. */
  async createProject(
    name: string,
    { kind, title }: { kind?: ProjectKind; title?: string } = {},
  ): Promise<ProjectClient> {
    await this.call("createProject", { body: { name, kind, title } });
    return this.project(name);
  }

  /** Brings a deleted project back. A name means the one that was deleted last. */
  async undeleteProject(nameOrId: string, options: { as?: string } = {}): Promise<ProjectClient> {
    const { name } = await this.call("undeleteProject", { params: { nameOrId }, body: options });
    return this.project(name);
  }

  /** Everyone and everything that has access to a project. */
  async access(project: string): Promise<Access> {
    const people = await this.project(project).memberList();
    const isOwner = people.invitations !== undefined;
    if (!isOwner) return people;
    const tokens: Token[] = [];
    let after: string | undefined;
    do {
      const page = await this.tokens({ project, after, limit: 1000 });
      tokens.push(...page.tokens);
      after = page.next;
    } while (after);
    return { ...people, tokens, webhooks: await this.project(project).webhooks.list() };
  }
}

import type { Token, TokenList } from "../../api/access.ts";
import type { MemberList } from "../../api/members.ts";
import type { Webhook } from "../../api/webhooks.ts";
import type { ProjectClient } from "./project-client.ts";

/** Everyone and everything that can read or write a project. Only an owner gets more than members and admins. */
export interface Access extends MemberList {
  /** Agents' tokens, and people's tokens for just some projects. */
  tokens?: Token[];
  webhooks?: Webhook[];
}

export async function accessTo(
  project: ProjectClient,
  pageOfTokens: (after?: string) => Promise<TokenList>,
): Promise<Access> {
  const people = await project.memberList();
  if (!people.invitations) return people;
  const tokens: Token[] = [];
  let after: string | undefined;
  do {
    const page = await pageOfTokens(after);
    tokens.push(...page.tokens);
    after = page.next;
  } while (after);
  return { ...people, tokens, webhooks: await project.webhooks.list() };
}

import { z } from "zod";
import { isWholeAdmin } from "../../control/caller.ts";
import {
  AddedMember,
  Identity,
  IssuedCredential,
  IssuedToken,
  Member,
  NewToken,
  Role,
  TokenList,
} from "../../model/api/access.ts";
import { ActorName, Done, PageQuery } from "../../model/api/fields.ts";
import { validate } from "../http/body.ts";
import { repeatable } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { API, callerRoute, memberRoute, PROJECT } from "../http/route.ts";
import { secretOf } from "../http/secret.ts";

export const accessRoutes = [
  callerRoute(
    { method: "GET", path: `${API}/me`, summary: "Say whose token this is", reply: Identity },
    ({ caller }): Identity => {
      const { actor, expiresAtMs } = caller;
      return {
        actor,
        admin: isWholeAdmin(caller),
        expiresAt: expiresAtMs === null ? null : new Date(expiresAtMs).toISOString(),
      };
    },
  ),

  callerRoute(
    {
      method: "POST",
      path: `${API}/tokens`,
      summary: "Mint a token for an agent",
      description: "It is never wider than the caller's token, and ends with it.",
      body: NewToken,
      repeat: "by-key",
      reply: IssuedToken,
    },
    async ({ parts, caller, body, message }) =>
      Reply.json(await parts.control.tokens.create(caller, body, repeatable(message, body)), 201),
  ),

  callerRoute(
    {
      method: "GET",
      path: `${API}/tokens`,
      summary: "List the tokens that the caller may revoke",
      query: PageQuery.extend({ project: z.string().optional() }),
      reply: TokenList,
    },
    ({ parts, caller, query }) => parts.control.tokens.list(caller, query),
  ),

  callerRoute(
    {
      method: "DELETE",
      path: `${API}/tokens/{id}`,
      summary: "Revoke a token and all that it minted",
      reply: Done,
    },
    async ({ parts, caller, params }) => {
      await parts.control.tokens.revoke(caller, params.id ?? "");
      parts.proxy.forgetPasses();
    },
  ),

  memberRoute(
    {
      method: "POST",
      path: `${PROJECT}/credentials`,
      role: "read",
      summary: "Get a short-lived credential",
      description: "It stands in for the token in this one project, and ends with it.",
      reply: IssuedCredential,
    },
    async ({ parts, message, access }): Promise<IssuedCredential> => {
      const { credential, expiresAtMs } = await parts.control.issuePass(
        secretOf(message),
        access.name,
        "proxy",
      );
      return { credential, expiresAt: new Date(expiresAtMs).toISOString() };
    },
  ),

  memberRoute(
    {
      method: "GET",
      path: `${PROJECT}/members`,
      role: "read",
      summary: "List the members",
      reply: z.object({ members: z.array(Member) }),
    },
    async ({ parts, access }) => ({ members: await parts.control.members.list(access.id) }),
  ),

  memberRoute(
    {
      method: "PUT",
      path: `${PROJECT}/members/{name}`,
      role: "owner",
      summary: "Add a member, or change a role",
      body: z.strictObject({ role: Role }),
      reply: AddedMember,
    },
    async ({ parts, caller, access, params, body }) => {
      const { name } = validate(z.object({ name: ActorName }), params);
      const member = await parts.control.members.set(caller, access.id, name, body.role);
      parts.proxy.forgetPasses();
      return member;
    },
  ),

  memberRoute(
    {
      method: "DELETE",
      path: `${PROJECT}/members/{name}`,
      role: "owner",
      summary: "Remove a member, and with that their agents",
      reply: Done,
    },
    async ({ parts, caller, access, params }) => {
      await parts.control.members.remove(caller, access.id, params.name ?? "");
      parts.proxy.forgetPasses();
    },
  ),
];

import { z } from "zod";
import { Identity, IssuedCredential, IssuedToken, NewToken, TokenList } from "../../api/access.ts";
import { isWholeAdmin } from "../../control/caller.ts";
import { Done, PageQuery } from "../../model/schemas/fields.ts";
import { repeatable } from "../http/repeats.ts";
import { Reply } from "../http/reply.ts";
import { API, callerRoute, memberRoute, PROJECT } from "../http/route.ts";
import { secretOf } from "../http/secret.ts";

export const accessRoutes = [
  callerRoute(
    { method: "GET", path: `${API}/me`, summary: "Say whose token this is", reply: Identity },
    ({ caller }): Identity => {
      const { actor, expiresAtMs, tokenId, role, paths } = caller;
      return {
        actor,
        token: { id: tokenId, role, paths },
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
      description: "With `project`, an owner of it gets everybody's tokens for it.",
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
      description: "Another person's token loses just the projects that the caller owns.",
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
];

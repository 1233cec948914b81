import { accessEndpoints } from "../../api/access.ts";
import { isUnrestrictedAdmin } from "../../control/caller.ts";
import { listTokens } from "../../control/managed-tokens.ts";
import { secretOf } from "../http/credentials.ts";
import { repeatable } from "../http/idempotency.ts";
import { routesOf } from "../http/route.ts";

export const accessRoutes = routesOf(accessEndpoints, {
  whoAmI({ caller }) {
    const { actor, expiresAtMs, tokenId, role, paths } = caller;
    return {
      actor,
      token: { id: tokenId, role, paths },
      admin: isUnrestrictedAdmin(caller),
      expiresAt: expiresAtMs === null ? null : new Date(expiresAtMs).toISOString(),
    };
  },

  createToken: async ({ parts, caller, body, message }) =>
    await parts.control.tokens.create(caller, body, { repeatable: repeatable(message, body) }),

  async listTokens({ parts: { control }, caller, query }) {
    const project =
      query.project === undefined ? undefined : await control.projects.access(caller, query.project);
    return listTokens(control.database, caller, { ...query, project });
  },

  revokeToken: ({ parts, caller, params }) =>
    parts.proxy.afterChange(parts.control.tokens.revoke(caller, params.id)),

  async issueCredential({ parts, message, access }) {
    const { credential, expiresAtMs } = await parts.control.issuePass(
      secretOf(message),
      access.name,
      "proxy",
    );
    return { credential, expiresAt: new Date(expiresAtMs).toISOString() };
  },
});

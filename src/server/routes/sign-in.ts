import { z } from "zod";
import { type OneTimeLink, ProviderStart, signInEndpoints } from "../../api/sign-in.ts";
import { type Caller, isUnrestricted, isUnrestrictedAdmin } from "../../control/caller.ts";
import type { IssuedLink } from "../../control/sign-in/one-time-links.ts";
import type { Provider } from "../../control/sign-in/provider.ts";
import { closeSession, SESSION_SECONDS } from "../../control/sign-in/sessions.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { foldName } from "../../model/paths.ts";
import { networkFailureIn } from "../../system/network/failures.ts";
import { cookie, readCookie, requireCsrfHeader, SESSION_COOKIE, sessionOf } from "../http/credentials.ts";
import { Reply } from "../http/reply.ts";
import type { RequestContext } from "../http/request-context.ts";
import { routesOf } from "../http/route.ts";

const ATTEMPT_COOKIE = "cairn_attempt";
const ATTEMPT_SECONDS = 600;

const Attempt = z.object({ state: z.string(), verifier: z.string(), ...ProviderStart.shape });

export const signInRoutes = routesOf(signInEndpoints, {
  async readSession(call) {
    const { passwords, provider } = call.parts.control;
    const caller = await signedIn(call);
    const person = caller && {
      id: caller.personId,
      name: caller.actor.name,
      admin: isUnrestrictedAdmin(caller),
      hasPassword: await passwords.isSet(caller),
      mayCreateProjects: isUnrestricted(caller),
    };
    return { person: person ?? null, provider: provider?.host ?? null };
  },

  async signIn(call) {
    const { name, password } = call.body;
    countSignInAttempt(call, name);
    return withSession(call, await call.parts.control.passwords.signIn(name, password));
  },

  async signOut(call) {
    const caller = await signedIn(call);
    if (caller) await call.parts.proxy.afterChange(closeSession(call.parts.control.database, caller));
    return withSession(call, "");
  },

  async setPassword({ parts, caller, body }) {
    parts.limits.signInsByName.spend(foldName(caller.actor.name));
    await parts.proxy.afterChange(parts.control.passwords.change(caller, body));
  },

  createSignInLink: async ({ parts, caller, origin }) =>
    linkUrlOf(origin, await parts.control.links.forSignIn(caller)),

  invite: async ({ parts, caller, access, body, origin }) =>
    linkUrlOf(origin, await parts.control.links.invite(caller, access, body.role)),

  createResetLink: async ({ parts, caller, params, origin }) =>
    linkUrlOf(origin, await parts.control.links.forReset(caller, params.name)),

  readLinkPurpose: ({ parts, body }) => parts.control.links.purpose(body.secret),

  async useLink(call) {
    countSignInAttempt(call);
    const session = await call.parts.proxy.afterChange(
      call.parts.control.links.use(call.body, await signedIn(call)),
    );
    if (session) return withSession(call, session);
  },

  async startProviderSignIn(call) {
    countSignInAttempt(call);
    const { url, attempt } = await providerOf(call).start(
      call.origin + signInEndpoints.finishProviderSignIn.path,
      call.body.invitation,
    );
    const reply = Reply.json({ url });
    reply.headers["set-cookie"] = cookie(
      call.origin,
      ATTEMPT_COOKIE,
      JSON.stringify({ ...attempt, ...call.body }),
      ATTEMPT_SECONDS,
    );
    return reply;
  },

  async finishProviderSignIn(call) {
    const redirect = (location: string) =>
      new Reply("", "text/plain", { status: 303, headers: { location } });
    try {
      const attempt = Attempt.parse(JSON.parse(readCookie(call.message, ATTEMPT_COOKIE) ?? ""));
      const session = await providerOf(call).finish(
        new URL(call.message.url ?? "", call.origin),
        attempt,
        await signedIn(call),
      );
      return withSession(call, session, redirect(attempt.returnTo));
    } catch (error) {
      const { code, hint } = CairnError.from(error);
      call.parts.log.info(
        { requestId: call.requestId, code, hint, network: networkFailureIn(error)?.message },
        "a sign-in by the provider failed",
      );
      return redirect(`/sign-in?problem=${error instanceof CairnError ? error.code : "unauthorized"}`);
    }
  },
});

export function linkUrlOf(origin: string, { secret, expiresAtMs }: IssuedLink): OneTimeLink {
  // A browser keeps what follows # to itself, so the secret reaches no log.
  return { url: `${origin}/join#${secret}`, expiresAt: new Date(expiresAtMs).toISOString() };
}

async function signedIn({ parts, message }: RequestContext): Promise<Caller | undefined> {
  const session = sessionOf(message);
  return session
    ? parts.control.authenticate(session).catch(fallBackTo(undefined, "unauthorized"))
    : undefined;
}

function countSignInAttempt({ parts, message }: RequestContext, name?: string): void {
  requireCsrfHeader(message);
  parts.limits.signInsByAddress.spend(message.socket.remoteAddress ?? "");
  if (name !== undefined) parts.limits.signInsByName.spend(foldName(name.trim()));
}

/** An empty token clears the cookie. */
function withSession({ origin }: RequestContext, token: string, reply = Reply.json({})): Reply {
  reply.headers["set-cookie"] = cookie(origin, SESSION_COOKIE, token, token ? SESSION_SECONDS : 0);
  return reply;
}

function providerOf({ parts }: RequestContext): Provider {
  if (parts.control.provider) return parts.control.provider;
  throw new CairnError("not-found", "This server has no sign-in provider.", {
    hint: "Start it with --oidc-issuer.",
  });
}

import { z } from "zod";
import {
  LinkPurpose,
  LinkQuery,
  LinkUse,
  OneTimeLink,
  PasswordChange,
  PasswordSignIn,
  ProviderStart,
  Session,
} from "../../api/sign-in.ts";
import { type Caller, isWholeAdmin, isWholePerson } from "../../control/caller.ts";
import type { IssuedLink } from "../../control/sign-in/one-time-links.ts";
import type { Provider } from "../../control/sign-in/provider.ts";
import { SESSION_SECONDS } from "../../control/sign-in/sessions.ts";
import { CairnError, fallBackTo } from "../../model/errors.ts";
import { foldName } from "../../model/paths.ts";
import { Done, Role } from "../../model/schemas/fields.ts";
import { cookie, readCookie, requireOwnPage, SESSION_COOKIE, sessionOf } from "../http/cookies.ts";
import { Reply } from "../http/reply.ts";
import { API, callerRoute, type Incoming, memberRoute, PROJECT, publicRoute } from "../http/route.ts";
import { RateLimit } from "../rate-limit.ts";

const SESSION = `${API}/session`;
const PROVIDER = `${SESSION}/provider`;
const ATTEMPT_COOKIE = "cairn_attempt";
const ATTEMPT_SECONDS = 600;
const servedBy = "control";

const TOO_MANY = "There have been too many tries to sign in.";
const triesByName = new RateLimit({ perSecond: 1 / 30, burst: 10, refusal: TOO_MANY });
/** Looser, since behind a proxy everyone has one address. It bounds the time spent on hashing. */
const triesByAddress = new RateLimit({ perSecond: 2, burst: 60, refusal: TOO_MANY });

const Attempt = z.object({ state: z.string(), verifier: z.string(), ...ProviderStart.shape });

export const signInRoutes = [
  publicRoute(
    {
      method: "GET",
      path: SESSION,
      servedBy,
      summary: "Say who is signed in to the web app",
      reply: Session,
    },
    async (call): Promise<Session> => {
      const { passwords, provider } = call.parts.control;
      const caller = await signedIn(call);
      const person = caller && {
        id: caller.personId,
        name: caller.actor.name,
        admin: isWholeAdmin(caller),
        hasPassword: await passwords.isSet(caller),
        mayCreateProjects: isWholePerson(caller),
      };
      return { person: person ?? null, provider: provider?.host ?? null };
    },
  ),

  publicRoute(
    {
      method: "POST",
      path: SESSION,
      servedBy,
      summary: "Sign in with a password",
      description:
        "Sets a cookie that stands in for a token for 30 days. With it, and here, every request but a GET needs the header `X-Cairn-CSRF`.",
      body: PasswordSignIn,
      reply: Done,
    },
    async (call) => {
      const { name, password } = call.body;
      countTry(call, name);
      return withSession(call, await call.parts.control.passwords.signIn(name, password));
    },
  ),

  publicRoute(
    { method: "DELETE", path: SESSION, servedBy, summary: "Sign out", reply: Done },
    async (call) => {
      const caller = await signedIn(call);
      if (caller) await call.parts.control.signOut(caller);
      call.parts.proxy.forgetPasses();
      return withSession(call, "");
    },
  ),

  callerRoute(
    {
      method: "PUT",
      path: `${API}/me/password`,
      summary: "Set your password",
      body: PasswordChange,
      reply: Done,
    },
    async ({ parts, caller, body }) => {
      triesByName.spend(foldName(caller.actor.name));
      await parts.control.passwords.change(caller, body);
      parts.proxy.forgetPasses();
    },
  ),

  callerRoute(
    {
      method: "POST",
      path: `${API}/me/link`,
      summary: "Get a one-time link that signs you in to the web app",
      reply: OneTimeLink,
    },
    async ({ parts, caller, origin }) => asAddress(origin, await parts.control.links.forSignIn(caller)),
  ),

  memberRoute(
    {
      method: "POST",
      path: `${PROJECT}/invitations`,
      role: "owner",
      summary: "Get a one-time link that invites a person",
      body: z.strictObject({ role: Role }),
      reply: OneTimeLink,
    },
    async ({ parts, caller, access, body, origin }) =>
      asAddress(origin, await parts.control.links.invite(caller, access, body.role)),
  ),

  publicRoute(
    {
      method: "POST",
      path: `${API}/links/purpose`,
      servedBy,
      summary: "Say what a one-time link is for",
      body: LinkQuery,
      reply: LinkPurpose,
    },
    ({ parts, body }) => parts.control.links.purpose(body.secret),
  ),

  publicRoute(
    {
      method: "POST",
      path: `${API}/links/use`,
      servedBy,
      summary: "Use a one-time link",
      body: LinkUse,
      keepsAnswer: true,
      reply: Done,
    },
    async (call) => {
      countTry(call);
      const session = await call.parts.control.links.use(call.body, await signedIn(call));
      call.parts.proxy.forgetPasses();
      return session && withSession(call, session);
    },
  ),

  publicRoute(
    {
      method: "POST",
      path: PROVIDER,
      servedBy,
      summary: "Start signing in by OpenID Connect",
      body: ProviderStart,
      reply: z.object({ url: z.string() }),
    },
    async (call) => {
      countTry(call);
      const { url, attempt } = await providerOf(call).start(call.origin + PROVIDER, call.body.invitation);
      const reply = Reply.json({ url });
      reply.headers["set-cookie"] = cookie(
        call.origin,
        ATTEMPT_COOKIE,
        JSON.stringify({ ...attempt, ...call.body }),
        ATTEMPT_SECONDS,
      );
      return reply;
    },
  ),

  publicRoute(
    {
      method: "GET",
      path: PROVIDER,
      servedBy,
      summary: "Come back from the OpenID Connect provider",
      description: "Register this address with the provider.",
      takesAnyQuery: true,
      reply: "text/plain",
      otherReplies: { 303: "text/plain" },
    },
    async (call) => {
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
        call.parts.log.info(
          { requestId: call.requestId, code: CairnError.from(error).code },
          "a sign-in by the provider failed",
        );
        return redirect(`/sign-in?problem=${error instanceof CairnError ? error.code : "unauthorized"}`);
      }
    },
  ),
];

export function asAddress(origin: string, { secret, expiresAtMs }: IssuedLink): OneTimeLink {
  // A browser keeps what follows # to itself, so the secret reaches no log.
  return { url: `${origin}/join#${secret}`, expiresAt: new Date(expiresAtMs).toISOString() };
}

async function signedIn({ parts, message }: Incoming): Promise<Caller | undefined> {
  const session = sessionOf(message);
  return session
    ? parts.control.authenticate(session).catch(fallBackTo(undefined, "unauthorized"))
    : undefined;
}

function countTry({ message }: Incoming, name?: string): void {
  requireOwnPage(message);
  triesByAddress.spend(message.socket.remoteAddress ?? "");
  if (name !== undefined) triesByName.spend(foldName(name.trim()));
}

/** An empty token clears the cookie. */
function withSession({ origin }: Incoming, token: string, reply = Reply.json({})): Reply {
  reply.headers["set-cookie"] = cookie(origin, SESSION_COOKIE, token, token ? SESSION_SECONDS : 0);
  return reply;
}

function providerOf({ parts }: Incoming): Provider {
  if (parts.control.provider) return parts.control.provider;
  throw new CairnError("not-found", "This server has no sign-in provider.", {
    hint: "Start it with --oidc-issuer.",
  });
}

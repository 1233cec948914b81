import type { ClientAuth, Configuration } from "openid-client";
import { CairnError } from "../../model/errors.ts";
import { ActorName } from "../../model/schemas/fields.ts";
import type { Database } from "../../storage/database.ts";
import { insert } from "../../storage/inserts.ts";
import { fetchService } from "../../system/network/fetch.ts";
import { record } from "../audit.ts";
import { type Caller, findCaller, hashToken } from "../caller.ts";
import { isAgentsName } from "../names.ts";
import { addPerson, findPerson } from "../people.ts";
import { acceptInvitation } from "./one-time-links.ts";
import { openSession, requireUnrestricted } from "./sessions.ts";

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  /** For a provider that offers both, but holds each client to one. */
  secretMethod?: "client_secret_basic" | "client_secret_post";
  /** Lets in everyone whom the provider knows. Otherwise a stranger needs an invitation. */
  admitsAll: boolean;
}

/** What the browser holds between leaving for the provider and coming back. */
interface Attempt {
  state: string;
  verifier: string;
  invitation?: string;
}

/** Sign-in by OpenID Connect. A person is known by issuer and subject, never by a name or an address, which can be claimed. */
export class Provider {
  readonly host: string;
  private discovered?: Configuration;

  constructor(
    private readonly database: Database,
    private readonly settings: ProviderSettings,
  ) {
    this.host = new URL(settings.issuer).host;
  }

  async start(callbackUrl: string, invitation?: string): Promise<{ url: string; attempt: Attempt }> {
    const { client, configuration } = await this.connect();
    const attempt = { state: client.randomState(), verifier: client.randomPKCECodeVerifier(), invitation };
    const url = client.buildAuthorizationUrl(configuration, {
      redirect_uri: callbackUrl,
      scope: "openid profile email",
      state: attempt.state,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, attempt };
  }

  /** Returns a session's token. An identity that is new here is linked to `caller`, if someone is signed in. */
  async finish(callback: URL, attempt: Attempt, caller?: Caller): Promise<string> {
    const { subject, names } = await this.identify(callback, attempt);
    return this.database.transaction().execute(async (transaction) => {
      const known = await transaction
        .selectFrom("identities")
        .select("person")
        .where("subject", "=", subject)
        .executeTakeFirst();
      if (known && caller && known.person !== caller.personId) {
        throw new CairnError("exists", `That account at ${this.host} belongs to another person here.`, {
          hint: "Choose another account there, or sign out first to go on as that person.",
        });
      }
      if (!known && caller) requireUnrestricted(caller);
      if (!known && !caller && !attempt.invitation && !this.settings.admitsAll) {
        throw new CairnError("forbidden", "Nobody here has that account yet.", {
          hint: "Ask an owner of a project for an invitation link.",
        });
      }
      const person =
        known?.person ??
        caller?.personId ??
        (await addPerson(transaction, await freeName(transaction, names), false)).id;
      const session = await openSession(transaction, person);
      const signedIn = await findCaller(transaction, "hash", hashToken(session));
      if (!known) {
        await insert(transaction, "identities", { subject, person });
        const event = {
          action: "identity.link",
          subject: signedIn.actor.name,
          details: { provider: this.host },
        };
        await record(transaction, signedIn, [], event);
      }
      if (attempt.invitation) await acceptInvitation(transaction, attempt.invitation, signedIn);
      return session;
    });
  }

  private async identify(
    callback: URL,
    { state, verifier }: Attempt,
  ): Promise<{ subject: string; names: unknown[] }> {
    const { client, configuration } = await this.connect();
    try {
      const checks = { expectedState: state, pkceCodeVerifier: verifier, idTokenExpected: true };
      const tokens = await client.authorizationCodeGrant(configuration, callback, checks);
      const claims = tokens.claims() as NonNullable<ReturnType<typeof tokens.claims>>;
      const profile = claims.name
        ? claims
        : await client.fetchUserInfo(configuration, tokens.access_token, claims.sub);
      return {
        subject: `${claims.iss} ${claims.sub}`,
        names: [profile.name, profile.preferred_username, profile.email],
      };
    } catch (cause) {
      const { status, error } = cause as { status?: number; error?: string };
      throw new CairnError("unauthorized", `${this.host} did not confirm the sign-in.`, {
        hint:
          status === 401 || error === "invalid_client"
            ? "It refused this server. Have the operator check --oidc-client, CAIRN_OIDC_SECRET and --oidc-auth."
            : "Try again.",
        cause,
      });
    }
  }

  private async connect() {
    const client = await import("openid-client");
    const { issuer, clientId, clientSecret, secretMethod } = this.settings;
    const options = {
      timeout: 10,
      [client.customFetch]: fetchService,
      execute: issuer.startsWith("http:") ? [client.allowInsecureRequests] : [],
    };
    const sendSecret: ClientAuth = (server, ...request) => {
      const methods = secretMethod ? [secretMethod] : (server.token_endpoint_auth_methods_supported ?? []);
      const wantsPost = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
      const send = wantsPost ? client.ClientSecretPost(clientSecret) : client.ClientSecretBasic(clientSecret);
      return send(server, ...request);
    };
    const authentication = clientSecret ? sendSecret : client.None();
    this.discovered ??= await client
      .discovery(new URL(issuer), clientId, undefined, authentication, options)
      .catch((cause) => {
        throw new CairnError("unavailable", `${this.host} cannot be reached.`, {
          hint: "Try again shortly, or use a password.",
          cause,
        });
      });
    return { client, configuration: this.discovered };
  }
}

async function freeName(database: Database, candidates: unknown[]): Promise<string> {
  const wanted = candidates.flatMap((name) => ActorName.safeParse(name).data ?? [])[0] ?? "member";
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${[...wanted].slice(0, 56).join("")} ${count}`;
    if (!(await findPerson(database, name)) && !(await isAgentsName(database, name))) return name;
  }
}

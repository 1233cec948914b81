import { hash, randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { databaseIn } from "../../src/server/data-folder.ts";
import { connectTo } from "../../src/storage/database.ts";

/** Never called: the tests only read the address that a browser would be sent to. */
export const CALLBACK = "https://assistant.example/callback";

const formOf = (fields) =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));
const withBody = async (reply) => ({ status: reply.status, ...(await reply.json()) });

/** An OAuth client written out by hand, so that each of its steps can be made to go wrong. */
export class Assistant {
  verifier = randomBytes(32).toString("base64url");

  /** `origin` is the server's public address, and `url` the one that is called. */
  constructor(url, id, origin = url) {
    Object.assign(this, { url, id, origin });
  }

  static async register(url, metadata = {}) {
    const given = { client_name: "Helper", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" };
    const body = JSON.stringify({ ...given, ...metadata });
    const registration = await withBody(await fetch(`${url}/oauth/register`, { method: "POST", body }));
    return Object.assign(new Assistant(url, registration.client_id), { registration });
  }

  query(changes = {}) {
    return formOf({
      response_type: "code",
      client_id: this.id,
      redirect_uri: CALLBACK,
      code_challenge: hash("sha256", this.verifier, "base64url"),
      code_challenge_method: "S256",
      resource: `${this.origin}/mcp`,
      scope: "read write",
      state: "a b&c",
      ...changes,
    }).toString();
  }

  /** What the consent page would show. */
  shownTo(user, changes) {
    return user.sdk.call("readConsentRequest", { body: { query: this.query(changes) } });
  }

  /** The parameters that come back from the consent page, and the address that they come `to`. */
  async answerOf(user, consent, changes) {
    const body = {
      query: this.query(changes),
      consent: consent && { name: "Helper", role: "write", ...consent },
    };
    const url = new URL((await user.sdk.call("answerConsentRequest", { body })).url);
    return { to: url.origin + url.pathname, ...Object.fromEntries(url.searchParams) };
  }

  async post(path, fields, headers) {
    const body = formOf({ client_id: this.id, ...fields });
    return withBody(await fetch(this.url + path, { method: "POST", body, headers }));
  }

  redeem(code, changes, headers) {
    const fields = {
      code,
      code_verifier: this.verifier,
      redirect_uri: CALLBACK,
      resource: `${this.origin}/mcp`,
    };
    return this.post("/oauth/token", { grant_type: "authorization_code", ...fields, ...changes }, headers);
  }

  refresh({ refresh_token }, changes) {
    return this.post("/oauth/token", { grant_type: "refresh_token", refresh_token, ...changes });
  }

  async connect(user, projects, consent) {
    const { code } = await this.answerOf(user, { projects: projects.map(({ name }) => name), ...consent });
    return this.redeem(code);
  }

  callTool({ access_token }, name, input) {
    return fetch(`${this.url}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${access_token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: input },
      }),
    });
  }

  /** What the access token can do in the project: `write`, `read`, `nothing`, or the status of its refusal. */
  async reach(tokens, project) {
    const call = async (name, input) => {
      const reply = await this.callTool(tokens, name, { project: project.name, ...input });
      const text = await reply.text();
      return reply.ok ? !JSON.parse(/\{.*/.exec(text)[0]).result.isError : reply.status;
    };
    const mayRead = await call("list");
    if (mayRead !== true) return mayRead || "nothing";
    return (await call("append", { path: "log.md", text: "A line" })) === true ? "write" : "read";
  }
}

/** What an application gives the SDK: somewhere to keep things, and a way to open a browser. */
export function providerFor(redirectUrl) {
  const kept = {};
  return {
    kept,
    redirectUrl,
    clientMetadata: {
      client_name: "Desk helper",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    state: () => "from-the-client",
    clientInformation: () => kept.client,
    saveClientInformation: (client) => Object.assign(kept, { client }),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => Object.assign(kept, { tokens }),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => Object.assign(kept, { discovery }),
    invalidateCredentials: (what) => delete kept[what],
    redirectToAuthorization: (url) => Object.assign(kept, { url: url.href }),
  };
}

/** A running server's SQLite database, in which a test moves dates back. */
export async function databaseOf({ data }) {
  const database = await connectTo(databaseIn(data));
  onTestFinished(() => database.destroy());
  return database;
}

import { z } from "zod";
import { CURATOR } from "../../model/access.ts";
import { foldName } from "../../model/paths.ts";
import { ActorName } from "../../model/schemas/fields.ts";
import type { Database } from "../../storage/database.ts";
import { insert } from "../../storage/inserts.ts";
import { hashToken } from "../caller.ts";
import { newId } from "../ids.ts";
import { newSecret } from "../tokens.ts";
import { OAuthError } from "./errors.ts";
import { isUsableRedirect } from "./redirects.ts";

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];
export const GRANT_TYPES = ["authorization_code", "refresh_token"];
/** The most that a registration, a metadata document or a request for tokens may hold. */
export const MAX_MESSAGE_BYTES = 16 * 1024;

const MAX_REDIRECTS = 10;
const MAX_UNUSED = 5000;
const DAY_MS = 24 * 3600 * 1000;
const UNUSED_KEPT_MS = DAY_MS;
/** An assistant keeps its registration after a grant has ended, and asks for the next one with it. */
const USED_KEPT_MS = 366 * DAY_MS;

/** What Cairn reads of RFC 7591's client metadata. */
const Metadata = z.object({
  client_id: z.string().nullish(),
  client_name: z.string().nullish(),
  redirect_uris: z.array(z.string()).max(MAX_REDIRECTS),
  token_endpoint_auth_method: z.string().nullish(),
  token_endpoint_auth_methods_supported: z.array(z.string()).nullish(),
});

export interface Client {
  id: string;
  name: string;
  redirectUris: string[];
  /** The host of its metadata document. */
  publisher?: string;
}

/** Gets the JSON at an address that a stranger chose. */
export type FetchDocument = (url: URL) => Promise<unknown>;

/** The programs that may ask for access. Each has registered itself, or is named by the URL of its metadata document. */
export class OAuthClients {
  constructor(private readonly database: Database) {}

  /** Anyone may register, so only the newest of the registrations that nobody has consented to are kept. */
  async register(json: unknown) {
    const { name, redirectUris, token_endpoint_auth_method: asked } = readMetadata(json);
    const method = asked ?? "client_secret_basic";
    if (!AUTH_METHODS.includes(method))
      throw badMetadata(`token_endpoint_auth_method must be one of ${AUTH_METHODS.join(", ")}.`);
    const [id, now] = [newId(), Date.now()];
    const secret = method === "none" ? undefined : newSecret();
    await insert(this.database, "oauth_clients", {
      id,
      name,
      redirect_uris: JSON.stringify(redirectUris),
      secret_hash: secret ? hashToken(secret) : null,
      created_at: now,
      used_at: null,
    });
    const unused = this.database.selectFrom("oauth_clients").where("used_at", "is", null);
    const firstTooMany = unused
      .select("created_at")
      .orderBy("created_at", "desc")
      .limit(1)
      .offset(MAX_UNUSED);
    await this.deleteUnused().where("created_at", "<=", firstTooMany).execute();
    return {
      client_id: id,
      client_id_issued_at: Math.floor(now / 1000),
      ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
      client_name: name,
      redirect_uris: redirectUris,
      token_endpoint_auth_method: method,
      grant_types: GRANT_TYPES,
      response_types: ["code"],
    };
  }

  async find(id: string, fetchDocument: FetchDocument): Promise<Client> {
    if (isDocumentUrl(id)) return clientOfDocument(id, await fetchDocument(new URL(id)));
    const { name, redirect_uris } = await this.registered(id);
    return { id, name, redirectUris: JSON.parse(redirect_uris) };
  }

  /** A client with a document has no secret. Its document is not read again, so its grants outlast an outage of that host. */
  async authenticate(id: string, secret?: string): Promise<void> {
    const expected = isDocumentUrl(id) ? null : (await this.registered(id)).secret_hash;
    if (expected !== null && expected !== hashToken(secret ?? ""))
      throw new OAuthError("invalid_client", "The client's secret is missing or wrong.");
  }

  async markUsed(id: string): Promise<void> {
    await this.database
      .updateTable("oauth_clients")
      .set({ used_at: Date.now() })
      .where("id", "=", id)
      .execute();
  }

  async forgetExpired(): Promise<void> {
    const now = Date.now();
    await this.deleteUnused()
      .where("created_at", "<", now - UNUSED_KEPT_MS)
      .execute();
    await this.database
      .deleteFrom("oauth_clients")
      .where("used_at", "<", now - USED_KEPT_MS)
      .execute();
  }

  private deleteUnused() {
    return this.database.deleteFrom("oauth_clients").where("used_at", "is", null);
  }

  private registered(id: string) {
    return this.database
      .selectFrom("oauth_clients")
      .selectAll()
      .where("id", "=", id)
      .executeTakeFirstOrThrow(
        () => new OAuthError("invalid_client", "The client is not registered here, or no longer."),
      );
  }
}

/** An HTTPS URL with a path, in its plainest spelling: no user name, fragment or `..`. */
function isDocumentUrl(id: string): boolean {
  if (!id.startsWith("https://") || id.length > 500 || !URL.canParse(id)) return false;
  const { origin, pathname, search } = new URL(id);
  return pathname !== "/" && id === origin + pathname + search;
}

function clientOfDocument(id: string, json: unknown): Client {
  const { name, redirectUris, ...metadata } = readMetadata(json);
  if (metadata.client_id !== id) throw badMetadata("client_id must be the address of the document.");
  if (!metadata.client_name) throw badMetadata("it has no client_name.");
  // ChatGPT prefers a signature, and lists `none` among the methods that it can use.
  const methods = metadata.token_endpoint_auth_methods_supported ?? [
    metadata.token_endpoint_auth_method ?? "none",
  ];
  if (!methods.includes("none")) throw badMetadata("it must allow the token endpoint method none.");
  return { id, name, redirectUris, publisher: new URL(id).host };
}

/** A client may list addresses that MCP does not allow beside ones that it does. Those are left out. */
function readMetadata(json: unknown) {
  const { data, error } = Metadata.safeParse(json);
  if (!data) throw badMetadata(`${error.issues[0]?.path.join(".") || "JSON"}: ${error.issues[0]?.message}.`);
  const redirectUris = data.redirect_uris.filter(isUsableRedirect);
  if (redirectUris.length === 0)
    throw badMetadata("redirect_uris needs an HTTPS or a loopback address.", "invalid_redirect_uri");
  return { ...data, name: agentNameFrom(data.client_name ?? ""), redirectUris };
}

/** This also drops the invisible characters with which a name could pass for another. */
function agentNameFrom(clientName: string): string {
  const visible = clientName.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  const words = visible.match(/[\p{L}\p{N}]([\p{L}\p{M}\p{N}._@+-]*[\p{L}\p{M}\p{N}])?/gu) ?? [];
  const name = [...words.join(" ")].slice(0, 64).join("").trim();
  return ActorName.safeParse(name).success && foldName(name) !== CURATOR ? name : "Assistant";
}

function badMetadata(cause: string, code = "invalid_client_metadata"): OAuthError {
  return new OAuthError(code, `The client's metadata is not valid: ${cause}`, "Tell the client's makers.");
}

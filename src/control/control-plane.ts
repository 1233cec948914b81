import {
  type Audience,
  isCredential,
  type SigningKeys,
  signCredential,
  verifyCredential,
} from "../api/credential.ts";
import type { Grant } from "../model/access.ts";
import { fallBackTo } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { Answers } from "./answers.ts";
import { AuditLog } from "./audit-log.ts";
import { type Caller, findCaller, hashToken } from "./caller.ts";
import type { CellLinks } from "./cells.ts";
import { Deletions } from "./deletions.ts";
import { Erasures } from "./erasures.ts";
import { Members } from "./members.ts";
import { AccessTokens, isToolsToken } from "./oauth/access-tokens.ts";
import { OAuthClients } from "./oauth/clients.ts";
import { OAuthGrants } from "./oauth/grants.ts";
import { ensureAdmin, PeopleAdmin } from "./people-admin.ts";
import { grantFor, Projects } from "./projects.ts";
import { type Holder, holdersBefore } from "./renames.ts";
import { OneTimeLinks } from "./sign-in/one-time-links.ts";
import { Passwords } from "./sign-in/passwords.ts";
import { Provider, type ProviderSettings } from "./sign-in/provider.ts";
import { Sources } from "./sources.ts";
import { Tokens } from "./tokens.ts";

interface ControlOptions {
  database: Database;
  cells: CellLinks;
  keys: SigningKeys;
  credentialSeconds: number;
  graceSeconds: number;
  provider?: ProviderSettings;
}

/** A short-lived credential for one project, and the cell that holds the project. */
export interface Pass {
  credential: string;
  expiresAtMs: number;
  cell: string;
  projectId: string;
  tokenId: string;
}

/** Who may do what, and where each project lives. */
export class ControlPlane {
  readonly database: Database;
  readonly projects: Projects;
  readonly answers: Answers;
  readonly deletions: Deletions;
  readonly erasures: Erasures;
  readonly audit: AuditLog;
  readonly members: Members;
  readonly people: PeopleAdmin;
  readonly sources: Sources;
  readonly tokens: Tokens;
  readonly passwords: Passwords;
  readonly links: OneTimeLinks;
  readonly provider?: Provider;
  readonly oauthClients: OAuthClients;
  readonly oauthGrants: OAuthGrants;
  readonly accessTokens: AccessTokens;

  constructor(private readonly options: ControlOptions) {
    const { database } = options;
    this.database = database;
    this.erasures = new Erasures(database, options.cells, options.graceSeconds * 1000);
    this.projects = new Projects(database, options.cells, this.erasures);
    this.answers = new Answers(database);
    this.deletions = new Deletions(database);
    this.audit = new AuditLog(database, this.projects);
    this.members = new Members(database);
    this.people = new PeopleAdmin(database);
    this.sources = new Sources(database, this.projects);
    this.tokens = new Tokens(database, this.projects);
    this.passwords = new Passwords(database);
    this.links = new OneTimeLinks(database);
    this.provider = options.provider && new Provider(database, options.provider);
    this.oauthClients = new OAuthClients(database);
    this.oauthGrants = new OAuthGrants(database, this.projects, this.tokens);
    this.accessTokens = new AccessTokens(options.keys);
  }

  async authenticate(token: string): Promise<Caller> {
    if (isToolsToken(token))
      return findCaller(this.database, "id", await this.accessTokens.verifyForTools(token));
    return findCaller(this.database, "hash", hashToken(token));
  }

  /** Only the MCP endpoint also takes OAuth's access tokens. */
  async authenticateForMcp(secret: string, origin: string): Promise<Caller> {
    if (!isCredential(secret)) return this.authenticate(secret);
    return findCaller(this.database, "id", await this.accessTokens.verifyForClient(secret, origin));
  }

  /** Takes a token, or a credential whose token is still valid. A new credential expires no later than the one it was issued for. */
  async issuePass(
    secret: string,
    projectName: string,
    audience: Audience,
    projectIds?: string,
  ): Promise<Pass> {
    const { database, keys } = this.options;
    const held =
      isCredential(secret) && !isToolsToken(secret)
        ? await verifyCredential(secret, "proxy", keys)
        : undefined;
    const caller = held
      ? { ...(await findCaller(database, "id", held.grant.tokenId)), projects: [held.grant.projectId] }
      : await this.authenticate(secret);
    return this.passFor({ ...caller, projectIds }, projectName, audience, held?.expiresAtMs);
  }

  /** A pass to another project, for the token behind `grant`. */
  async passBeside({ tokenId }: Grant, projectName: string): Promise<Pass> {
    const caller = await findCaller(this.database, "id", tokenId);
    return this.passFor(caller, projectName, "replica");
  }

  /** The projects that a page of `grant`'s wiki may mean by `name`, the likeliest first. */
  async holdersOf({ tokenId, projectId }: Grant, name: string): Promise<Holder[]> {
    const caller = await findCaller(this.database, "id", tokenId);
    const present = await this.projects
      .access(caller, name)
      .catch(fallBackTo(undefined, "not-found", "forbidden"));
    const earlier = await holdersBefore(this.database, caller, name, projectId);
    return [...earlier, ...(present ? [{ name: present.name, lastSeq: Number.POSITIVE_INFINITY }] : [])];
  }

  /** `heldUntilMs` is the end of the credential that the caller came with, if it came with one. */
  private async passFor(
    caller: Caller,
    projectName: string,
    audience: Audience,
    heldUntilMs?: number,
  ): Promise<Pass> {
    const { keys, credentialSeconds } = this.options;
    const access = await this.projects.access(caller, projectName);
    const { id, cell } = access;
    const grant: Grant = {
      ...grantFor(caller, access),
      isConfined: heldUntilMs === undefined ? undefined : true,
    };
    const ends = [Date.now() + credentialSeconds * 1000, caller.expiresAtMs, heldUntilMs];
    const expiresAtMs = Math.min(...ends.filter((end) => typeof end === "number"));
    const credential = await signCredential({ grant, expiresAtMs }, audience, keys);
    return { credential, expiresAtMs, cell, projectId: id, tokenId: caller.tokenId };
  }

  /** Deletes expired tokens and registrations, and erases the projects whose time is up. */
  async sweep(report: (error: unknown) => void): Promise<void> {
    await this.tokens.forgetExpired();
    await this.oauthClients.forgetExpired();
    await this.deletions.eraseExpired();
    await this.erasures.sweep(report);
  }

  /** Returns the admin's token if it had to make one, having given it to `keep`. */
  async ensureAdmin(name: string, keep: (token: string) => void): Promise<string | undefined> {
    // Those who race to make the admin lock this key's row.
    await this.options.keys.current();
    return ensureAdmin(this.database, name, keep);
  }
}

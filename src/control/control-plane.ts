import type { Grant } from "../model/access.ts";
import type { AuditPage } from "../model/api/audit.ts";
import {
  type Audience,
  isCredential,
  type SigningKeys,
  signCredential,
  verifyCredential,
} from "../model/credential.ts";
import { CairnError } from "../model/errors.ts";
import type { Database } from "../storage/database.ts";
import { type Deed, readAudit, record } from "./audit.ts";
import { type Caller, findCaller, hashToken } from "./caller.ts";
import type { CellLinks } from "./cells.ts";
import { CuratorShifts } from "./curator-shifts.ts";
import { addPerson, Members } from "./members.ts";
import { Projects } from "./projects.ts";
import { OneTimeLinks } from "./sign-in/one-time-links.ts";
import { Passwords } from "./sign-in/passwords.ts";
import { Provider, type ProviderSettings } from "./sign-in/provider.ts";
import { closeSession } from "./sign-in/sessions.ts";
import { Sources } from "./sources.ts";
import { newSecret, personalTokenRow, Tokens } from "./tokens.ts";
import { stillReading } from "./visibility.ts";

export interface ControlOptions {
  database: Database;
  cells: CellLinks;
  keys: SigningKeys;
  credentialSeconds: number;
  provider?: ProviderSettings;
}

/** Leave to use one project for a short while, and the cell that honours it. */
export interface Pass {
  credential: string;
  expiresAtMs: number;
  cell: string;
  projectId: string;
  tokenId: string;
}

/** Who may do what, and where each project lives. */
export class ControlPlane {
  readonly projects: Projects;
  readonly members: Members;
  readonly sources: Sources;
  readonly curatorShifts: CuratorShifts;
  readonly tokens: Tokens;
  readonly passwords: Passwords;
  readonly links: OneTimeLinks;
  readonly provider?: Provider;
  private readonly options: ControlOptions;

  constructor(options: ControlOptions) {
    this.options = options;
    this.projects = new Projects(options.database, options.cells);
    this.members = new Members(options.database);
    this.sources = new Sources(options.database, this.projects);
    this.curatorShifts = new CuratorShifts(options.database);
    this.tokens = new Tokens(options.database, this.projects);
    this.passwords = new Passwords(options.database);
    this.links = new OneTimeLinks(options.database);
    this.provider = options.provider && new Provider(options.database, options.provider);
  }

  stillReading(projectId: string, tokenIds: string[]): Promise<Set<string>> {
    return stillReading(this.options.database, projectId, tokenIds);
  }

  authenticate(token: string): Promise<Caller> {
    return findCaller(this.options.database, "hash", hashToken(token));
  }

  signOut(caller: Caller): Promise<void> {
    return closeSession(this.options.database, caller);
  }

  /** Takes a token, or a credential whose token still stands. A credential never buys more time than it has. */
  async issuePass(secret: string, projectName: string, audience: Audience): Promise<Pass> {
    const { database, keys } = this.options;
    const held = isCredential(secret) ? await verifyCredential(secret, "proxy", keys) : undefined;
    const caller = held
      ? { ...(await findCaller(database, "id", held.grant.tokenId)), projects: [held.grant.projectId] }
      : await this.authenticate(secret);
    return this.passFor(caller, projectName, audience, held?.expiresAtMs);
  }

  /** A pass to another project, for the token behind `grant`. */
  async passBeside({ tokenId }: Grant, projectName: string): Promise<Pass> {
    const caller = await findCaller(this.options.database, "id", tokenId);
    return this.passFor(caller, projectName, "replica");
  }

  /** `heldUntilMs` is the end of the credential that the caller came with, if it came with one. */
  private async passFor(
    caller: Caller,
    projectName: string,
    audience: Audience,
    heldUntilMs?: number,
  ): Promise<Pass> {
    const { keys, credentialSeconds } = this.options;
    const { id, name, cell, role } = await this.projects.access(caller, projectName);
    const grant: Grant = {
      projectId: id,
      projectName: name,
      tokenId: caller.tokenId,
      actor: caller.actor,
      role,
      paths: caller.paths ?? undefined,
      isConfined: heldUntilMs === undefined ? undefined : true,
    };
    const ends = [Date.now() + credentialSeconds * 1000, caller.expiresAtMs, heldUntilMs];
    const expiresAtMs = Math.min(...ends.filter((end) => typeof end === "number"));
    const credential = await signCredential({ grant, expiresAtMs }, audience, keys);
    return { credential, expiresAtMs, cell, projectId: id, tokenId: caller.tokenId };
  }

  /** Adds to the audit log what an owner has done in a cell. That has a database of its own, so this comes after. */
  record(grant: Grant, deed: Omit<Deed, "projects">): Promise<void> {
    return record(this.options.database, grant, { ...deed, projects: [grant.projectId] });
  }

  async audit(
    caller: Caller,
    { project, ...page }: { project?: string; after?: string; limit: number },
  ): Promise<AuditPage> {
    if (project === undefined && (!caller.isAdmin || caller.projects)) {
      throw new CairnError("forbidden", "Only an admin may read the whole audit log.", {
        hint: "Name a project that you own with --project.",
      });
    }
    const projectId =
      project === undefined ? undefined : (await this.projects.access(caller, project, "owner")).id;
    return readAudit(this.options.database, { projectId, ...page });
  }

  /**
   * Gives the database an admin with a token, if it lacks one. `keep` stores the token
   * before the transaction commits, so that a crash cannot leave an admin whom nobody can be.
   */
  async ensureAdmin(name: string, keep: (token: string) => void): Promise<string | undefined> {
    await this.options.keys.current();
    return this.options.database.transaction().execute(async (transaction) => {
      // Servers that start together take turns here.
      await transaction
        .updateTable("signing_keys")
        .set((row) => ({ id: row.ref("id") }))
        .execute();
      const admin = await transaction
        .selectFrom("people")
        .select("id")
        .where("admin", "=", 1)
        .executeTakeFirst();
      const ownTokens = transaction.selectFrom("tokens").select("id").where("expires_at", "is", null);
      if (admin && (await ownTokens.where("person", "=", admin.id).executeTakeFirst())) return undefined;
      const token = newSecret();
      const person = admin?.id ?? (await addPerson(transaction, name, true));
      await transaction
        .insertInto("tokens")
        .values(personalTokenRow(token, person, null))
        .execute();
      keep(token);
      return token;
    });
  }
}

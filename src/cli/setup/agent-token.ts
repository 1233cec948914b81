import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Identity } from "../../api/access.ts";
import type { Checkout } from "../../client/checkout/checkout.ts";
import { Cairn } from "../../client/sdk/cairn.ts";
import { connect } from "../../client/sdk/connect.ts";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { fallBackTo, hasCode, isAbsent } from "../../model/errors.ts";
import { readText, replaceFile } from "../../system/files.ts";
import { privateName } from "./launcher.ts";

const DAY_SECONDS = 24 * 3600;
const LIFE_SECONDS = 90 * DAY_SECONDS;
export const RENEWAL_MS = 7 * DAY_SECONDS * 1000;

export function tokenFileOf({ dir }: Checkout, tool: string): string {
  return `${privateName(dir, tool)}.token`;
}

/** A token that works, and whose it is. */
interface Held extends Identity {
  cairn: Cairn;
}

/**
 * Puts the tool's token in `file`, and says whose it is. An agent's token is used as it is, so that the agent has
 * one name and one revocation. With a person's token, a new one is minted unless the one in the file is still good.
 */
export async function provideToken(
  project: ProjectClient,
  knowledge: string[],
  tool: string,
  file: string,
): Promise<Identity> {
  const secret = readText(file)?.trim();
  const { url } = project.connection;
  const [caller, old] = await Promise.all([
    identify(new Cairn(project.connection)),
    secret
      ? identify(connect({ url, token: secret })).catch(fallBackTo(undefined, "unauthorized"))
      : undefined,
  ]);
  const isAgent = caller.actor.kind === "agent";
  const own = !isAgent && old?.actor.for === caller.actor.name ? old : undefined;
  if (own && (await stillServes(own, [project.name, ...knowledge]))) return own;
  const fresh = isAgent ? caller : await mint(caller.cairn, { project: project.name, knowledge, tool }, own);
  store(fresh, file);
  // A token with another name belongs to another agent, which may be at work elsewhere.
  if (old && [tool, fresh.actor.name].includes(old.actor.name)) await revokeReplaced(old, fresh);
  return fresh;
}

/**
 * Puts a token named after `tool` in `file`, minted from that of the tool whose hooks it runs, with which it ends.
 * An agent that the user has named keeps its own token.
 */
export async function deriveToken(
  project: ProjectClient,
  knowledge: string[],
  { tool, from, file }: { tool: string; from: string; file: string },
): Promise<void> {
  const parent = await identify(new Cairn(project.connection));
  const isUnnamed = [from, `${from} agent`].includes(parent.actor.name);
  const limits = { ...parent, actor: { ...parent.actor, name: tool } };
  store(
    isUnnamed ? await mint(parent.cairn, { project: project.name, knowledge, tool }, limits) : parent,
    file,
  );
}

function store({ cairn }: Held, file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, `${cairn.connection.authorization.replace("Bearer ", "")}\n`, {
    mode: 0o600,
    sync: true,
  });
}

async function identify(cairn: Cairn): Promise<Held> {
  return { ...(await cairn.me()), cairn };
}

async function stillServes({ cairn, expiresAt }: Held, projects: string[]): Promise<boolean> {
  if (expiresAt && Date.parse(expiresAt) - Date.now() <= RENEWAL_MS) return false;
  return Promise.all(projects.map((name) => cairn.project(name).state())).then(
    () => true,
    (error) => (isAbsent(error) ? false : Promise.reject(error)),
  );
}

/** A renewal keeps the name and the limits of the token before it. */
async function mint(
  cairn: Cairn,
  { project, knowledge, tool }: { project: string; knowledge: string[]; tool: string },
  before?: Identity,
): Promise<Held> {
  const create = (name: string) =>
    cairn.createToken({
      name,
      projects: [project],
      with: knowledge,
      ttlSeconds: LIFE_SECONDS,
      role: before?.token.role === "read" ? "read" : undefined,
      paths: before?.token.paths ?? undefined,
    });
  const name = before?.actor.name ?? tool;
  // A member may be called Claude.
  const { token } = await create(name).catch((error) =>
    hasCode(error, "exists") ? create(`${name} agent`) : Promise.reject(error),
  );
  return identify(connect({ url: cairn.connection.url, token }));
}

/** Revokes the old token, unless that would also end the new one, which it minted. */
async function revokeReplaced(old: Held, fresh: Held): Promise<void> {
  const { tokens } = await old.cairn.tokens({ limit: 1000 });
  if (!tokens.some(({ id }) => id === fresh.token.id)) await old.cairn.revokeToken(old.token.id);
}

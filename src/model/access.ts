import { CairnError } from "./errors.ts";

export const ROLES = ["read", "write", "owner"] as const;
export type Role = (typeof ROLES)[number];

/** Who wrote: a person, or an agent and the person it works for. */
export interface Actor {
  name: string;
  kind: "person" | "agent";
  for?: string;
  /** The agent whose token minted this agent's token. */
  via?: string;
}

/** What one actor may do in one project: the content of a short-lived credential. */
export interface Grant {
  projectId: string;
  projectName: string;
  tokenId: string;
  actor: Actor;
  role: Role;
  /** Globs that limit writes. Absent means everywhere. */
  paths?: string[];
  /** It was issued for a credential that reaches only this project, and not for the token itself. */
  isConfined?: true;
  /** The request says that an MCP tool sent it. This is in no credential. */
  isViaMcp?: true;
}

export function allows(held: Role, needed: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(needed);
}

/** The same for all of an actor's tokens, and for nobody else's. */
export function actorKey(actor: Actor): string {
  return [actor.for, actor.via, actor.name].filter(Boolean).join("/");
}

/** The agent name that the curator writes under. */
export const CURATOR = "curator";

export function isCurator({ kind, name }: Actor): boolean {
  return kind === "agent" && name === CURATOR;
}

/**
 * Whose submission ids this one is compared with: normally only the actor's own.
 * Curators name a batch by its run, and it must land once even if several people run a curator.
 */
export function submissionOwner(actor: Actor, id: string, run?: string): string {
  return isCurator(actor) && id === run ? `/${CURATOR}` : actorKey(actor);
}

export function requireRole(held: Role, needed: Role): void {
  if (allows(held, needed)) return;
  throw new CairnError("forbidden", `This needs the role ${needed}, and the token has ${held}.`, {
    hint: "Ask an owner of the project for more access. An agent that was given less must be connected again.",
  });
}

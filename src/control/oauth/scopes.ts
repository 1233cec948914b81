// OAuth's scopes are named after the roles that a grant can have.
import type { Consent } from "../../api/oauth.ts";
import type { Role } from "../../model/access.ts";

export const SCOPES: Consent["role"][] = ["read", "write"];

export function scopesOf(role: Role): Consent["role"][] {
  return role === "read" ? ["read"] : SCOPES;
}

/** Scopes that Cairn does not know are ignored. With none that it knows, the person chooses freely. */
export function askedRoleIn({ scope = "" }: Record<string, string>): Consent["role"] {
  const scopes = scope.split(" ");
  return scopes.includes("read") && !scopes.includes("write") ? "read" : "write";
}

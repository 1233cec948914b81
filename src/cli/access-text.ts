import type { Access } from "../client/sdk/cairn.ts";
import { columns, listed } from "./format.ts";

/** Each kind of access, under the command that ends it. */
export function accessLines({
  members,
  admins,
  tokens = [],
  invitations = [],
  webhooks = [],
  followers = [],
}: Access): string[] {
  const tokenRows = tokens.map((token) => [
    token.id,
    token.for ? `${token.name}, for ${token.for}` : `${token.name}'s own`,
    token.role,
    until(token.expiresAt),
    token.paths?.join(" ") ?? "",
  ]);
  const invitationRows = invitations.map(({ id, role, from, expiresAt }) => [
    id,
    role,
    `from ${from}`,
    until(expiresAt),
  ]);
  // The rest of a URL is often the receiver's secret.
  const webhookRows = webhooks.map(({ id, url, status }) => [id, new URL(url).host, status]);
  return [
    ...columns(members.map(({ name, role }) => [name, role])),
    ...listed("Admins, who own every project of this server:", admins),
    ...listed("Agents and tokens (cairn token revoke ID):", columns(tokenRows)),
    ...listed("Open invitations (cairn member uninvite ID):", columns(invitationRows)),
    ...listed("Webhooks (cairn webhook remove ID):", columns(webhookRows)),
    ...listed("Wikis that follow it (cairn source remove NAME --project WIKI):", followers),
  ];
}

const until = (time: string | null) => (time ? `until ${time.slice(0, 10)}` : "does not expire");

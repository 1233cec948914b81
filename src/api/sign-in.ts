import { z } from "zod";
import { ActorName, Done, Role, Time } from "../model/schemas/fields.ts";
import { API, type Endpoints, PROJECT } from "./endpoint.ts";

const Password = z.string().min(10, "must have at least 10 characters").max(1000);
const LinkSecret = z.string().max(200).describe("What follows # in the link");

export const Session = z.object({
  person: z
    .object({
      id: z.string().describe("Never used again, as a name may be"),
      name: z.string(),
      admin: z.boolean(),
      hasPassword: z.boolean(),
      mayCreateProjects: z.boolean(),
    })
    .nullable(),
  provider: z.string().nullable().describe("The host of the OpenID Connect provider, if there is one"),
});
export type Session = z.infer<typeof Session>;

const PasswordSignIn = z.strictObject({ name: z.string().max(200), password: z.string().max(1000) });

export const PasswordChange = z.strictObject({
  password: Password,
  current: z.string().max(1000).optional(),
});
export type PasswordChange = z.infer<typeof PasswordChange>;

export const OneTimeLink = z.object({ url: z.string(), expiresAt: Time });
export type OneTimeLink = z.infer<typeof OneTimeLink>;

const LinkQuery = z.strictObject({ secret: LinkSecret });

export const LinkPurpose = z.object({
  from: z.string().describe("Who made the invitation, or whom the link signs in"),
  invitation: z
    .object({ project: z.string(), role: Role })
    .nullable()
    .describe("Null for a link that signs someone in"),
});
export type LinkPurpose = z.infer<typeof LinkPurpose>;

export const LinkUse = z.strictObject({
  secret: LinkSecret,
  newcomer: z
    .strictObject({ name: ActorName, password: Password })
    .optional()
    .describe("For an invitation, unless signed in"),
});
export type LinkUse = z.infer<typeof LinkUse>;

export const ProviderStart = z.strictObject({
  invitation: LinkSecret.optional(),
  returnTo: z
    .string()
    .max(2000)
    .regex(/^\/(?![/\\])[!-~]*$/, "must be a path on this server")
    .default("/"),
});

const SESSION = `${API}/session`;
const PROVIDER = `${SESSION}/provider`;

export const signInEndpoints = {
  readSession: {
    method: "GET",
    path: SESSION,
    servedBy: "control",
    needs: "nothing",
    summary: "Say who is signed in to the web app",
    reply: Session,
    sdk: "cairn.account.session",
  },

  signIn: {
    method: "POST",
    path: SESSION,
    servedBy: "control",
    needs: "nothing",
    summary: "Sign in with a password",
    description:
      "Sets a cookie that stands in for a token for 30 days. With it, and here, every request but a GET needs the header `X-Cairn-CSRF`.",
    body: PasswordSignIn,
    reply: Done,
  },

  signOut: {
    method: "DELETE",
    path: SESSION,
    servedBy: "control",
    needs: "nothing",
    summary: "Sign out",
    reply: Done,
    sdk: "cairn.account.signOut",
  },

  setPassword: {
    method: "PUT",
    path: `${API}/me/password`,
    needs: "token",
    summary: "Set your password",
    body: PasswordChange,
    reply: Done,
    retry: "with-key",
    sdk: "cairn.account.setPassword",
  },

  createSignInLink: {
    method: "POST",
    path: `${API}/me/link`,
    needs: "token",
    summary: "Get a one-time link that signs you in to the web app",
    reply: OneTimeLink,
    sdk: "cairn.account.link",
  },

  invite: {
    method: "POST",
    path: `${PROJECT}/invitations`,
    needs: "owner",
    servedBy: "control",
    summary: "Get a one-time link that invites a person",
    body: z.strictObject({ role: Role }),
    reply: OneTimeLink,
  },

  createResetLink: {
    method: "POST",
    path: `${API}/people/{name}/reset`,
    needs: "token",
    summary: "Get a one-time link with which a person chooses a new password, for the admin",
    description: "It works for a day. Using it ends the person's password and their other sign-ins.",
    reply: OneTimeLink,
    sdk: "cairn.account.resetLink",
  },

  readLinkPurpose: {
    method: "POST",
    path: `${API}/links/purpose`,
    servedBy: "control",
    needs: "nothing",
    summary: "Say what a one-time link is for",
    body: LinkQuery,
    reply: LinkPurpose,
  },

  useLink: {
    method: "POST",
    path: `${API}/links/use`,
    servedBy: "control",
    needs: "nothing",
    summary: "Use a one-time link",
    body: LinkUse,
    storesReply: true,
    reply: Done,
    sdk: "cairn.account.useLink",
  },

  startProviderSignIn: {
    method: "POST",
    path: PROVIDER,
    servedBy: "control",
    needs: "nothing",
    summary: "Start signing in by OpenID Connect",
    body: ProviderStart,
    reply: z.object({ url: z.string() }),
    sdk: "cairn.account.startWithProvider",
  },

  finishProviderSignIn: {
    method: "GET",
    path: PROVIDER,
    servedBy: "control",
    needs: "nothing",
    summary: "Come back from the OpenID Connect provider",
    description: "Register this address with the provider.",
    takesAnyQuery: true,
    reply: "text/plain",
    otherReplies: { 303: "text/plain" },
  },
} as const satisfies Endpoints;

import { z } from "zod";
import { ActorName, Role, Time } from "../model/schemas/fields.ts";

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

export const PasswordSignIn = z.strictObject({ name: z.string().max(200), password: z.string().max(1000) });

export const PasswordChange = z.strictObject({
  password: Password,
  current: z.string().max(1000).optional(),
});
export type PasswordChange = z.infer<typeof PasswordChange>;

export const OneTimeLink = z.object({ url: z.string(), expiresAt: Time });
export type OneTimeLink = z.infer<typeof OneTimeLink>;

export const LinkQuery = z.strictObject({ secret: LinkSecret });

export const LinkPurpose = z.object({
  from: z.string().describe("Who made the link"),
  invitation: z
    .object({ project: z.string(), role: Role })
    .nullable()
    .describe("Null for a link that signs its maker in"),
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

import { z } from "zod";
import { Actor, ActorName, globList, ProjectName, Role, Time } from "../model/schemas/fields.ts";

export const Identity = z.object({
  actor: Actor,
  admin: z.boolean(),
  expiresAt: Time.nullable(),
  token: z
    .object({ id: z.string(), role: Role, paths: z.array(z.string()).nullable() })
    .describe("Its id and its own limits"),
});
export type Identity = z.infer<typeof Identity>;

export const Member = z.object({ name: z.string(), role: Role });
export type Member = z.infer<typeof Member>;

export const Invitation = z.object({
  id: z.string(),
  role: Role,
  from: z.string().describe("Who made it"),
  expiresAt: Time,
});
export type Invitation = z.infer<typeof Invitation>;

export const MemberList = z.object({
  members: z.array(Member),
  admins: z.array(z.string()).describe("They own every project, members or not"),
  invitations: z.array(Invitation).optional().describe("For an owner: the links that nobody has used yet"),
  followers: z
    .array(z.string())
    .optional()
    .describe("For an owner: the wikis that have this project as a source"),
});
export type MemberList = z.infer<typeof MemberList>;

export const PersonList = z.object({
  people: z.array(
    z.object({
      name: z.string(),
      admin: z.boolean(),
      projects: z.array(z.object({ name: z.string(), role: Role })),
      createdAt: Time,
    }),
  ),
  next: z.string().optional().describe("Pass as `after` for the rest"),
});
export type PersonList = z.infer<typeof PersonList>;

export const AddedMember = Member.extend({
  token: z.string().optional().describe("For a person who had no token for the project; shown this once"),
});
export type AddedMember = z.infer<typeof AddedMember>;

const YEAR_SECONDS = 366 * 24 * 3600;

export const NewToken = z.strictObject({
  name: ActorName.describe("The agent's name"),
  projects: z.array(ProjectName).min(1).max(100),
  role: z
    .enum(["read", "write"])
    .optional()
    .describe("By default write, or read if that is all the caller has"),
  with: z
    .array(ProjectName)
    .max(100)
    .optional()
    .describe("More projects, in which the caller may have less than `role`, and then the token has too"),
  ttlSeconds: z.int().min(1).max(YEAR_SECONDS).optional().describe("By default 12 hours"),
  paths: globList(1, 32).optional().describe("Globs or folders that limit writes; `!` excludes"),
});
export type NewToken = z.infer<typeof NewToken>;

export const Token = z.object({
  id: z.string(),
  name: z.string(),
  for: z.string().optional(),
  role: Role,
  projects: z.array(z.string()).nullable().describe("null is every project of its person"),
  paths: z.array(z.string()).nullable(),
  createdAt: Time,
  expiresAt: Time.nullable(),
});
export type Token = z.infer<typeof Token>;

export const IssuedToken = Token.extend({ token: z.string().describe("The secret, shown this once") });
export type IssuedToken = z.infer<typeof IssuedToken>;

export const TokenList = z.object({
  tokens: z.array(Token),
  next: z.string().optional().describe("Pass as `after` for the rest"),
});
export type TokenList = z.infer<typeof TokenList>;

export const IssuedCredential = z.object({ credential: z.string(), expiresAt: Time });
export type IssuedCredential = z.infer<typeof IssuedCredential>;

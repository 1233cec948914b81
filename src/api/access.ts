import { z } from "zod";
import {
  Actor,
  ActorName,
  Done,
  globList,
  NextPage,
  PageQuery,
  ProjectName,
  Role,
  Time,
} from "../model/schemas/fields.ts";
import { API, type Endpoints, PROJECT } from "./endpoint.ts";

export const Identity = z.object({
  actor: Actor,
  admin: z.boolean(),
  expiresAt: Time.nullable(),
  token: z
    .object({ id: z.string(), role: Role, paths: z.array(z.string()).nullable() })
    .describe("Its id and its own limits"),
});
export type Identity = z.infer<typeof Identity>;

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
  next: NextPage,
});
export type TokenList = z.infer<typeof TokenList>;

const IssuedCredential = z.object({ credential: z.string(), expiresAt: Time });

export const accessEndpoints = {
  whoAmI: {
    method: "GET",
    path: `${API}/me`,
    needs: "token",
    summary: "Say whose token this is",
    reply: Identity,
    sdk: "cairn.me",
  },

  createToken: {
    method: "POST",
    path: `${API}/tokens`,
    needs: "token",
    summary: "Mint a token for an agent",
    description: "It is never wider than the caller's token, and ends with it.",
    body: NewToken,
    repeat: "by-key",
    reply: IssuedToken,
    status: 201,
    sdk: "cairn.createToken",
  },

  listTokens: {
    method: "GET",
    path: `${API}/tokens`,
    needs: "token",
    summary: "List the tokens that the caller may revoke",
    description: "With `project`, an owner of it gets everybody's tokens for it.",
    query: PageQuery.extend({ project: z.string().optional() }),
    reply: TokenList,
    sdk: "cairn.tokens",
  },

  revokeToken: {
    method: "DELETE",
    path: `${API}/tokens/{id}`,
    needs: "token",
    summary: "Revoke a token and all that it minted",
    description: "Another person's token loses just the projects that the caller owns.",
    reply: Done,
    sdk: "cairn.revokeToken",
  },

  issueCredential: {
    method: "POST",
    path: `${PROJECT}/credentials`,
    needs: "read",
    servedBy: "control",
    summary: "Get a short-lived credential",
    description: "It stands in for the token in this one project, and ends with it.",
    reply: IssuedCredential,
    retry: "plain",
    sdk: "project.credential",
  },
} as const satisfies Endpoints;

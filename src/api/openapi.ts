import { z } from "zod";
import { ERROR_CODES } from "../model/errors.ts";
import { type Endpoint, IdempotencyKey, storesReply } from "./endpoint.ts";
import { ENDPOINTS } from "./index.ts";

const Clash = z.object({
  where: z.string().describe("The place, in a reader's words"),
  base: z.string().nullable().describe("What was there before. Null stands for nothing, and … for a cut"),
  theirs: z.string().nullable(),
  mine: z.string().nullable(),
});

const Conflict = z.object({
  path: z.string(),
  reason: z.string(),
  clashes: z.array(Clash),
  moreClashes: z.int().optional().describe("How many clashes the reply has no room for"),
  movedTo: z.string().optional().describe("The name that the others gave the file"),
  blockedBy: z
    .array(z.object({ seq: z.int(), actor: z.string(), message: z.string() }))
    .optional()
    .describe("For an undo: the changes in its way, newest first"),
});

const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(ERROR_CODES)),
  detail: z.string().describe("The cause"),
  hint: z.string().describe("The next step"),
  conflicts: z.array(Conflict).optional().describe("The first 1,000 files"),
  violations: z
    .array(z.object({ path: z.string(), line: z.int().optional(), rule: z.string(), detail: z.string() }))
    .optional(),
  head: z.object({ seq: z.int(), commit: z.string().nullable() }).optional(),
});

export function jsonSchema(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: "input" });
  return described;
}

export function openApiDocument(version: string) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const endpoint of Object.values(ENDPOINTS))
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method.toLowerCase()]: operation(endpoint) };
  return {
    openapi: "3.1.0",
    info: { title: "Cairn", version },
    paths,
    components: {
      schemas: { Problem: jsonSchema(Problem) },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

function operation(endpoint: Endpoint) {
  const { path, summary, description, needs, query, body, repeat } = endpoint;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const { properties = {}, required = [] } = query ? jsonSchema(query) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  const key = { name: "Idempotency-Key", in: "header", schema: jsonSchema(IdempotencyKey) };
  return {
    summary,
    description,
    "x-needs": needs,
    security: needs === "nothing" ? [] : [{ token: [] }],
    parameters: [...inPath, ...inQuery, ...(storesReply(endpoint) || repeat === "by-key" ? [key] : [])],
    requestBody: body && { required: true, content: { "application/json": { schema: jsonSchema(body) } } },
    responses: responses(endpoint),
  };
}

function responses({ reply, replyType = "application/json", otherReplies = {} }: Endpoint) {
  const done = typeof reply === "string" ? { [reply]: {} } : { [replyType]: { schema: jsonSchema(reply) } };
  const problem = { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } };
  const describe = (status: string) => {
    const isDone = status < "4";
    const other = otherReplies[status];
    const content = { ...(status === "2XX" && done), ...(!isDone && problem), ...(other && { [other]: {} }) };
    return [status, { description: isDone ? "Done" : "An error", content }];
  };
  return Object.fromEntries(["2XX", ...Object.keys(otherReplies), "default"].map(describe));
}

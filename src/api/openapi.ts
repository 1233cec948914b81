import { z } from "zod";
import { Count } from "../model/schemas/fields.ts";
import { type Endpoint, IdempotencyKey, storesReply } from "./endpoint.ts";
import { ENDPOINTS } from "./index.ts";
import { exportedSchemas, tagsOf } from "./names.ts";
import { Problem } from "./problem.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Refer = (schema: z.ZodType) => JsonSchema;

const COMPONENTS = "#/components/schemas/";
const BYTES = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };

export function jsonSchema(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, { io: "input" });
  return described;
}

/** A query string holds only text. This gives the numbers and booleans in it as such, as OpenAPI expects. */
export function querySchema(query: z.ZodObject): JsonSchema {
  const { pattern } = jsonSchema(Count);
  return z.toJSONSchema(query, {
    io: "input",
    override({ zodSchema, jsonSchema: field }) {
      if (zodSchema instanceof z.ZodPipe && zodSchema.out instanceof z.ZodBoolean) field.type = "boolean";
      if (field.pattern === pattern)
        Object.assign(field, { type: "integer", minimum: 0, pattern: undefined });
    },
  });
}

export function openApiDocument(version: string) {
  const endpoints = Object.entries<Endpoint>(ENDPOINTS);
  const names = schemaNames(endpoints);
  const refer: Refer = (schema) =>
    names.has(schema) ? { $ref: COMPONENTS + names.get(schema) } : jsonSchema(schema);
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [name, endpoint] of endpoints) {
    const { path, method } = endpoint;
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(name, endpoint, refer) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Cairn", version },
    paths,
    components: {
      schemas: componentsOf(paths, names),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

/** A body or a reply that is not exported is named after its endpoint. */
function schemaNames(endpoints: [string, Endpoint][]): Map<z.ZodType, string> {
  const names = exportedSchemas();
  for (const [name, { body, reply }] of endpoints) {
    for (const [suffix, schema] of Object.entries({ Request: body, Reply: reply })) {
      if (schema instanceof z.ZodObject && !names.has(schema))
        names.set(schema, name.replace(/^./, (letter) => letter.toUpperCase()) + suffix);
    }
  }
  return names;
}

/** The named schemas that `paths` refers to, directly or not. */
function componentsOf(paths: object, names: Map<z.ZodType, string>): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of names) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { io: "input", uri: (id) => COMPONENTS + id });
  const used: Record<string, JsonSchema> = {};
  const addFrom = (part: object) => {
    for (const [, id = ""] of JSON.stringify(part).matchAll(/"\$ref":"[^"]*\/(\w+)"/g)) {
      if (id in used) continue;
      const { $schema: _dialect, $id: _id, ...schema } = schemas[id] ?? {};
      used[id] = schema;
      addFrom(schema);
    }
  };
  addFrom(paths);
  return used;
}

function operation(name: string, endpoint: Endpoint, refer: Refer) {
  const { path, summary, description, needs, query, body, takesBytes, repeat } = endpoint;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const { properties = {}, required = [] } = query ? querySchema(query) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  const key = { name: "Idempotency-Key", in: "header", schema: jsonSchema(IdempotencyKey) };
  const content = body ? { "application/json": { schema: refer(body) } } : takesBytes && BYTES;
  return {
    operationId: name,
    tags: tagsOf(name, endpoint),
    summary,
    description,
    "x-needs": needs,
    security: needs === "nothing" ? [] : [{ token: [] }],
    parameters: [...inPath, ...inQuery, ...(storesReply(endpoint) || repeat === "by-key" ? [key] : [])],
    requestBody: content && { required: !body?.safeParse({}).success, content },
    responses: responses(endpoint, refer),
  };
}

function responses(endpoint: Endpoint, refer: Refer) {
  const { reply, replyType = "application/json", replyCounts = {}, otherReplies = {} } = endpoint;
  const done = typeof reply === "string" ? contentOf(reply) : { [replyType]: { schema: refer(reply) } };
  const problem = { "application/problem+json": { schema: refer(Problem) } };
  const counts = Object.entries(replyCounts).map(([name, description]) => [
    name,
    { description, schema: { type: "integer" } },
  ]);
  const describe = (status: string) => {
    const type = otherReplies[status];
    const other = type && { [type]: {} };
    if (status === "2XX")
      return { description: "Done", headers: Object.fromEntries(counts), content: { ...done, ...other } };
    if (status < "4") return { description: "Done", content: other };
    // A generated client reads the first type. Git's and MCP's errors are usually not problems.
    const content = status === "default" ? { ...other, ...problem } : { ...problem, ...other };
    return { description: "An error", content };
  };
  const statuses = ["2XX", ...Object.keys(otherReplies), "default"];
  return Object.fromEntries(statuses.map((status) => [status, describe(status)]));
}

/** Generators skip a reply whose type they do not know, so a binary one is also listed as plain bytes. */
function contentOf(type: string) {
  if (type.endsWith("json")) return { [type]: {} };
  return type.startsWith("text/") ? { [type]: { schema: { type: "string" } } } : { [type]: {}, ...BYTES };
}

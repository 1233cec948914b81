import type { Tool as Listed } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Tool } from "./tool.ts";

const KEPT_KEYWORDS = new Set(["type", "enum", "anyOf", "items", "properties", "required"]);

/**
 * A tool as `tools/list` gives it. Every conversation pays for that list, so an argument has only its name and type.
 * A call that breaks a limit is told of it then.
 */
export function listed({ name, description, annotations, input }: Tool): Listed {
  const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: "input", override: keepOnlyTypes });
  return { name, description, annotations, inputSchema: inputSchema as Listed["inputSchema"] };
}

function keepOnlyTypes({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const keyword of Object.keys(jsonSchema)) if (!KEPT_KEYWORDS.has(keyword)) delete jsonSchema[keyword];
}

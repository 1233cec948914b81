import type { ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import { inPart } from "../client/knowledge/prefixed.ts";
import { clipped } from "../model/describe.ts";
import { CairnError } from "../model/errors.ts";
import { ProjectName, Text } from "../model/schemas/fields.ts";
import { knowledgeAt, type Session, type Target, targetOf } from "./session.ts";

/** What a call does to the project. No tool reaches beyond Cairn. */
const EFFECTS = {
  reads: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
  fetches: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
  adds: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
  replaces: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
};

interface ToolSpec<Shape> {
  name: string;
  /** All that a model is told, since arguments are listed by name and type alone. */
  description: string;
  effect: keyof typeof EFFECTS;
  /** For a tool that only reads unless it is given certain arguments. */
  writesIf?(given: Record<string, unknown>): boolean;
  input: Shape;
}

export interface Tool {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  writesIf?(given: Record<string, unknown>): boolean;
  input: z.ZodObject;
  call(session: Session, input: unknown): Promise<object>;
}

type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export const Path = Text.min(1).max(1024);

export function tool<Shape extends z.ZodRawShape>(
  { name, description, effect, writesIf, input: shape }: ToolSpec<Shape>,
  run: (session: Session, input: Input<Shape>) => Promise<object>,
): Tool {
  const input = z.strictObject(shape);
  const call = async (session: Session, given: unknown) => {
    const { data, error } = input.safeParse(given);
    if (!error) return run(session, data as Input<Shape>);
    throw new CairnError("invalid", clipped(z.prettifyError(error), 1000), {
      hint: `\`${name}\` takes ${Object.keys(shape).join(", ")}.`,
    });
  };
  return {
    name,
    description,
    annotations: { ...EFFECTS[effect], openWorldHint: false },
    writesIf,
    input,
    call,
  };
}

/** A tool that is about one project. A `path` into loaded knowledge makes it about that one, and loses its `prefix`. */
export function projectTool<Shape extends z.ZodRawShape>(
  spec: ToolSpec<Shape>,
  run: (target: Target, input: Input<Shape>, prefix: string) => Promise<object>,
): Tool {
  const input = { ...spec.input, project: ProjectName.optional() };
  return tool({ ...spec, input }, (session, given) => {
    const { project, ...rest } = given as { project?: string; path?: string };
    const target = targetOf(session, project);
    const loaded = knowledgeAt(target, rest.path);
    if (!loaded) return run(target, rest as Input<Shape>, "");
    rest.path = loaded.path;
    return inPart(loaded, () => run(targetOf(session, loaded.name), rest as Input<Shape>, loaded.prefix));
  });
}

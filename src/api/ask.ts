import { z } from "zod";
import { ProjectName, Text } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";
import { FindReply } from "./search.ts";

export const Limits = z.object({
  steps: z.int().min(1).describe("Calls of the model"),
  tokens: z.int().min(1).describe("Sent and received, over all calls"),
  seconds: z.int().min(1).max(86_400),
});
export type Limits = z.infer<typeof Limits>;

export const AskRequest = z.strictObject({
  question: Text,
  with: z
    .array(ProjectName)
    .max(100)
    .optional()
    .describe("Knowledge projects to read too, each as `_knowledge/NAME/`"),
  ...Limits.partial().shape,
});
export type AskRequest = z.infer<typeof AskRequest>;

export const Citation = z.object({ path: z.string(), page: z.int().optional(), quote: z.string() });
export type Citation = z.infer<typeof Citation>;

export const Answer = z.object({
  answer: z
    .string()
    .nullable()
    .describe("`[1]` names the first citation. Null without a model or past the budget"),
  citations: z.array(Citation).describe("Each quote was found in the text of that file and page"),
  rejected: z.array(Citation).describe("Quotes that were not; the answer has `[unverified]` in their place"),
  stoppedBy: Limits.keyof().optional().describe("The budget that cut the work short"),
  hint: z.string().optional().describe("Why there is no answer, and what to do"),
  usage: z.object({ steps: z.int(), tokens: z.int() }),
  ...FindReply.shape,
});
export type Answer = z.infer<typeof Answer>;

export const MAX_OPEN_QUESTIONS = 4;

export const askEndpoints = {
  ask: {
    method: "POST",
    path: `${PROJECT}/ask`,
    needs: "read",
    summary: "Answer a question with checked citations, using the server's model",
    description: `The budgets may only be lowered. A project may have ${MAX_OPEN_QUESTIONS} questions under way.`,
    body: AskRequest,
    // An answer quotes files, which a purge must be able to remove.
    storesReply: false,
    reply: Answer,
    retry: "never",
    sdk: "project.ask",
  },
} as const satisfies Endpoints;

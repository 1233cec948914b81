import type { Answer, AskRequest, Limits } from "../api/ask.ts";
import { HOW_TO_SET_A_MODEL, type ModelSettings } from "./model-settings.ts";
import type { ProjectReader } from "./reader.ts";

export const DEFAULT_LIMITS: Limits = { steps: 8, tokens: 120_000, seconds: 90 };

/** The rest of the tokens and the time is kept for answering. */
const EXPLORING_SHARE = 0.65;
const FIRST_RESULTS = 5;

/** Explores, then answers with checked citations. With no model, or past the budget, it gives `find`'s passages alone. */
export async function ask(
  reader: ProjectReader,
  request: AskRequest,
  { settings, signal }: { settings?: ModelSettings; signal?: AbortSignal },
): Promise<Answer> {
  const {
    question,
    steps = DEFAULT_LIMITS.steps,
    tokens = DEFAULT_LIMITS.tokens,
    seconds = DEFAULT_LIMITS.seconds,
  } = request;
  const found = await reader.find({ question, limit: FIRST_RESULTS });
  const unanswered = { answer: null, citations: [], rejected: [], usage: { steps: 0, tokens: 0 }, ...found };
  if (!settings) return { ...unanswered, hint: `No model is configured. ${HOW_TO_SET_A_MODEL}` };

  // The AI SDK is slow to load, and most servers never need it.
  const [{ Model }, { explore }, { answerFrom }] = await Promise.all([
    import("./model.ts"),
    import("./explore.ts"),
    import("./answer.ts"),
  ]);
  const model = new Model({ settings, signal });
  const exploring = {
    steps: steps - 1,
    tokens: tokens * EXPLORING_SHARE,
    seconds: seconds * EXPLORING_SHARE,
  };
  const { evidence, stoppedBy } = await explore(reader, model, { question, found, limits: exploring });
  const reply = await answerFrom(model, { question, evidence, limits: { steps, tokens, seconds } });
  const result =
    typeof reply === "string"
      ? { stoppedBy: reply, hint: `The budget of ${reply} ran out before an answer. Raise --${reply}.` }
      : { ...reply, stoppedBy };
  return { ...unanswered, ...result, usage: model.usage };
}

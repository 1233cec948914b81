import { once } from "node:events";
import {
  APICallError,
  generateText,
  type LanguageModel,
  type ModelMessage,
  RetryError,
  type ToolSet,
} from "ai";
import type { Limits } from "../api/ask.ts";
import { CairnError, hasCode } from "../model/errors.ts";
import { NetworkFailure, networkFailureIn } from "../system/network/failures.ts";
import type { ModelSettings } from "./model-settings.ts";
import { languageModel } from "./providers.ts";
import { estimateTokens } from "./tokens.ts";

export interface ModelOptions {
  settings: ModelSettings;
  signal?: AbortSignal;
}

interface Prompt<Tools extends ToolSet> {
  system: string;
  messages: ModelMessage[];
  tools: Tools;
}

const MAX_REPLY_TOKENS = 4096;
const MIN_REPLY_TOKENS = 256;
const TOO_LONG = /context (length|size|window)|prompt is too long/i;

// The AI SDK would print its warnings among a command's output.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** A model can mend its own mistakes, but not a lost server or a revoked token. */
function throwFatal(content: { type: string; error?: unknown }[]): void {
  for (const { type, error } of content)
    if (type === "tool-error" && hasCode(error, "unauthorized", "forbidden", "unavailable"))
      throw CairnError.from(error);
}

/** An answer of the model's endpoint that another try would not change. */
export class RequestRejected extends CairnError {}

/** A language model for one job, with a count of what the job has spent. */
export class Model {
  readonly usage = { steps: 0, tokens: 0 };
  readonly #startedAt = Date.now();
  readonly #settings: ModelSettings;
  readonly #signal?: AbortSignal;
  #model?: LanguageModel;

  constructor({ settings, signal }: ModelOptions) {
    this.#settings = settings;
    this.#signal = signal;
  }

  /** One call, and the tools that it asks for. If the job would go over a limit, returns that limit's name instead. */
  async step<Tools extends ToolSet>(prompt: Prompt<Tools>, limits: Limits) {
    this.#model ??= await languageModel(this.#settings);
    const sent = estimateTokens([prompt.system, prompt.messages]);
    const maxOutputTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(limits.tokens - this.usage.tokens - sent));
    const timeLeftMs = Math.floor(this.#startedAt + limits.seconds * 1000 - Date.now());
    if (this.usage.steps >= limits.steps) return "steps";
    if (maxOutputTokens < MIN_REPLY_TOKENS) return "tokens";
    if (timeLeftMs <= 0) return "seconds";
    this.#signal?.throwIfAborted();
    const timeout = AbortSignal.timeout(timeLeftMs);
    const abortSignal = AbortSignal.any([timeout, ...(this.#signal ? [this.#signal] : [])]);
    this.usage.steps++;
    const step = await Promise.race([
      generateText({ ...prompt, model: this.#model, maxOutputTokens, abortSignal }),
      // A tool that is still running ignores the signal.
      once(abortSignal, "abort").then(() => Promise.reject(abortSignal.reason)),
    ]).catch((error) => {
      this.usage.tokens += sent;
      if (!timeout.aborted) throw this.#explain(RetryError.isInstance(error) ? error.lastError : error);
    });
    if (!step) return "seconds";
    this.usage.tokens += step.usage.totalTokens || sent + estimateTokens([step.text, step.toolCalls]);
    throwFatal(step.content);
    return step;
  }

  /** Leaves out the original error, which holds the request, and hides the key, which some endpoints echo. */
  #explain(error: unknown): CairnError {
    const { message } = CairnError.from(error);
    const { key } = this.#settings;
    const said = (key ? message.replaceAll(key, "…") : message).slice(0, 300);
    const isTransient =
      error instanceof NetworkFailure ||
      (APICallError.isInstance(error) && error.isRetryable && !TOO_LONG.test(message));
    const ErrorClass = isTransient ? CairnError : RequestRejected;
    return new ErrorClass(isTransient ? "unavailable" : "failed", `The model did not answer: ${said}`, {
      hint:
        specificHint(error, this.#settings) ??
        "Check CAIRN_MODEL, CAIRN_MODEL_URL and CAIRN_MODEL_KEY, then ask again.",
    });
  }
}

function specificHint(error: unknown, { api }: ModelSettings): string | undefined {
  if (error instanceof CairnError) return error.hint;
  const { message, statusCode } = error as APICallError;
  const failure = networkFailureIn(error);
  if (failure) return failure.explanation.hint;
  if (TOO_LONG.test(message))
    return "Give the model a larger context, of 32,768 tokens or more, or lower --tokens.";
  // The API is guessed from the address, and something else may answer there.
  if (statusCode === 404)
    return `Check CAIRN_MODEL and CAIRN_MODEL_URL. The address was asked as ${api}; if it speaks another API, set CAIRN_MODEL_API.`;
  return undefined;
}

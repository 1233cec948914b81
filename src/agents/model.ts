import { once } from "node:events";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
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
import type { ModelSettings } from "./model-settings.ts";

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
/** Overestimates the tokens of prose and figures, in any script. */
const BYTES_PER_TOKEN = 3;

// The AI SDK would print its warnings among a command's output.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

export function estimateTokens(content: unknown): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_PER_TOKEN);
}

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
  readonly #model: LanguageModel;
  readonly #key?: string;
  readonly #signal?: AbortSignal;

  constructor({ settings: { name, url, api, key }, signal }: ModelOptions) {
    // An empty key keeps the provider from taking one from the environment, and a redirect would pass it on.
    const options = {
      baseURL: url,
      apiKey: key ?? "",
      fetch: ((input, init) => fetch(input, { ...init, redirect: "error" })) as typeof fetch,
    };
    this.#model = (
      api === "anthropic" ? createAnthropic(options) : createOpenAICompatible({ name: "model", ...options })
    )(name);
    this.#key = key;
    this.#signal = signal;
  }

  /** One call, and the tools that it asks for. If the job would go over a limit, returns that limit's name instead. */
  async step<Tools extends ToolSet>(prompt: Prompt<Tools>, limits: Limits) {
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
    const said = (this.#key ? message.replaceAll(this.#key, "…") : message).slice(0, 300);
    const isTransient = APICallError.isInstance(error) && error.isRetryable;
    const ErrorClass = isTransient ? CairnError : RequestRejected;
    return new ErrorClass(isTransient ? "unavailable" : "failed", `The model did not answer: ${said}`, {
      hint: "Check CAIRN_MODEL, CAIRN_MODEL_URL and CAIRN_MODEL_KEY, then ask again.",
    });
  }
}

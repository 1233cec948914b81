import { type LanguageModel, type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import { fetchService } from "../system/network/fetch.ts";
import type { ModelSettings } from "./model-settings.ts";
import { estimateTokens } from "./tokens.ts";

type Provided = Parameters<typeof wrapLanguageModel>[0]["model"];
type Call = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"];

interface Connection {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

const LEAST_OLLAMA_CONTEXT = 16_384;

/** The model by way of its provider's own package, which is loaded only now. */
export function languageModel(settings: ModelSettings): Promise<LanguageModel> {
  const { api, url, query, key } = settings;
  const send: typeof fetch = (input, init) => {
    const address = new URL(String(input));
    if (query) address.search = query;
    return fetchService(address.href, init);
  };
  // An empty key keeps the provider from taking one from the environment.
  return PROVIDERS[api]({ baseURL: url, apiKey: key ?? "", fetch: send }, settings);
}

const PROVIDERS = {
  async openai(connection, { name, usesResponses }) {
    if (usesResponses) return unstored((await import("@ai-sdk/openai")).createOpenAI(connection)(name));
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    // Under any other name it would not send back the signatures that Gemini, behind a gateway, asks for.
    return createOpenAICompatible({ ...connection, name: "google" })(name);
  },

  async azure({ baseURL, apiKey, fetch }, { name, usesResponses }) {
    const isEntraToken = /^eyJ[^.]+\.[^.]+\./.test(apiKey);
    const azure = (await import("@ai-sdk/azure")).createAzure({
      baseURL,
      ...(isEntraToken ? { tokenProvider: async () => apiKey } : { apiKey }),
      // The provider would add /v1 to a deployment's own address.
      fetch: (_, init) => fetch(baseURL + (usesResponses ? "/responses" : "/chat/completions"), init),
    });
    if (usesResponses) return unstored(azure.responses(name));
    // A deployment's name does not tell the provider that its model refuses `max_tokens`.
    return changing(azure.chat(name), ({ maxOutputTokens, ...call }) => ({
      ...call,
      providerOptions: { openai: { maxCompletionTokens: maxOutputTokens } },
    }));
  },

  anthropic: async (connection, { name }) =>
    (await import("@ai-sdk/anthropic")).createAnthropic(connection)(name),

  google: async (connection, { name }) =>
    (await import("@ai-sdk/google")).createGoogleGenerativeAI(connection)(name),

  async ollama({ baseURL, apiKey, fetch }, { name }) {
    const { createOllama } = await import("ollama-ai-provider-v2");
    const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    return createOllama({ baseURL, headers, fetch: withWholePrompts(fetch) })(name);
  },
} satisfies Record<
  ModelSettings["api"],
  (connection: Connection, settings: ModelSettings) => Promise<LanguageModel>
>;

/** The Responses API keeps prompts and replies unless it is told not to. */
function unstored(model: Provided): LanguageModel {
  return changing(model, (call) => ({ ...call, providerOptions: { openai: { store: false } } }));
}

function changing(model: Provided, change: (call: Call) => Call): LanguageModel {
  const transformParams = async ({ params }: { params: Call }) => change(params);
  return wrapLanguageModel({ model, middleware: { specificationVersion: "v3", transformParams } });
}

/**
 * Ollama cuts a prompt to its context, by default 4,096 tokens, and does not say so. This asks for a context that fits,
 * and for an error where the model has none so large. The provider can neither ask for that nor read Ollama's errors.
 */
function withWholePrompts(send: typeof fetch): typeof fetch {
  let context = LEAST_OLLAMA_CONTEXT;
  return async (url, init) => {
    const { max_output_tokens: replyTokens, ...request } = JSON.parse(String(init?.body));
    // Each new size loads the model again, so it grows in few steps.
    while (context < estimateTokens(request) + replyTokens) context *= 2;
    const options = { num_ctx: context, num_predict: replyTokens };
    const body = JSON.stringify({ ...request, options, truncate: false, shift: false });
    const reply = await send(url, { ...init, body });
    if (reply.ok) return reply;
    const { error = reply.statusText } = (await reply.json().catch(() => ({}))) as { error?: unknown };
    return Response.json(
      { error: typeof error === "string" ? { message: error } : error },
      { status: reply.status },
    );
  };
}

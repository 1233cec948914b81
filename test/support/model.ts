import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const MODEL_KEY = "scripted-model-key";
/** Stands for the model's own thoughts, which come with its calls and must be sent back with them. */
export const SIGNATURE = "c2lnbmVkIHRob3VnaHQ=";

/** A turn that calls one tool. */
export const calls = (name, input) => ({ calls: [{ name, input }] });

/**
 * Stands in for a model on loopback, in each provider's format. It plays back turns, so it tests a loop
 * and never a model's judgement. A turn has `text`, `calls` and `tokens`, or an error `status` with `headers`, or `hang: true`.
 */
export class ScriptedModel {
  /** Each has `path`, `headers`, `body`, the names of its `tools`, and its messages as `text`. */
  requests = [];

  static async start() {
    const model = new ScriptedModel();
    model.server = createServer((request, response) => model.reply(request, response));
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${model.server.address().port}/v1`;
    return model;
  }

  env(api = "openai") {
    return {
      CAIRN_MODEL: "scripted",
      CAIRN_MODEL_URL: this.url,
      CAIRN_MODEL_API: api,
      CAIRN_MODEL_KEY: MODEL_KEY,
    };
  }

  /** The last turn repeats. A turn may be a function of the request. */
  script(...turns) {
    this.turns = turns;
    this.requests = [];
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }

  async reply(incoming, response) {
    const body = await json(incoming);
    const tools = (body.tools ?? [])
      .flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool)
      .map(({ name }) => name);
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      body,
      tools,
      text: JSON.stringify(body.messages ?? body.input ?? body.contents),
    };
    const scripted = this.turns[this.requests.push(request) - 1] ?? this.turns.at(-1);
    const turn = typeof scripted === "function" ? await scripted(request) : scripted;
    if (turn.hang) return;
    const { status = 200, text = "", tokens = 100 } = turn;
    const made = (turn.calls ?? []).map((call, index) => ({
      ...call,
      id: `call_${this.requests.length}_${index}`,
    }));
    const [, format] = FORMATS.find(([path]) => incoming.url.includes(path));
    const error =
      format === asOllama ? text : { type: "error", code: status, status: "ERROR", message: text };
    const reply = status === 200 ? format(text, made, tokens) : { type: "error", error };
    response
      .writeHead(status, { "content-type": "application/json", "retry-after-ms": "1", ...turn.headers })
      .end(JSON.stringify(reply));
  }
}

const FORMATS = [
  ["/chat/completions", asOpenAi],
  ["/responses", asResponses],
  ["/messages", asAnthropic],
  [":generateContent", asGoogle],
  ["/api/chat", asOllama],
];

function asOpenAi(content, made, tokens) {
  const tool_calls = made.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    extra_content: { google: { thought_signature: SIGNATURE } },
  }));
  return {
    choices: [
      {
        index: 0,
        message: { role: "assistant", content, tool_calls },
        finish_reason: made.length ? "tool_calls" : "stop",
      },
    ],
    usage: { prompt_tokens: tokens, completion_tokens: 0, total_tokens: tokens },
  };
}

function asAnthropic(text, made, tokens) {
  return {
    type: "message",
    content: [
      ...(text ? [{ type: "text", text }] : []),
      ...made.map((call) => ({ type: "tool_use", ...call })),
    ],
    stop_reason: made.length ? "tool_use" : "end_turn",
    usage: { input_tokens: tokens, output_tokens: 0 },
  };
}

function asResponses(text, made, tokens) {
  const content = [{ type: "output_text", text, annotations: [] }];
  return {
    created_at: 1,
    output: [
      { type: "reasoning", id: "rs_1", summary: [], encrypted_content: SIGNATURE },
      ...(text ? [{ type: "message", role: "assistant", id: "msg_1", content }] : []),
      ...made.map(({ id, name, input }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    ],
    usage: { input_tokens: tokens, output_tokens: 0 },
  };
}

function asGoogle(text, made, tokens) {
  const parts = [
    ...(text ? [{ text }] : []),
    ...made.map(({ name, input }) => ({ functionCall: { name, args: input }, thoughtSignature: SIGNATURE })),
  ];
  return {
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 0 },
  };
}

function asOllama(content, made, tokens) {
  const tool_calls = made.map(({ name, input }) => ({ function: { name, arguments: input } }));
  return {
    model: "scripted",
    created_at: new Date().toISOString(),
    message: { role: "assistant", content, tool_calls },
    done: true,
    done_reason: "stop",
    prompt_eval_count: tokens,
  };
}

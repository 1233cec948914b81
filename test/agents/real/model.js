// A model that speaks three makers' APIs. It runs beside the agent, and asks the test that started it for each step.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const event = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** How each maker's API carries the results of tools, and a call of one. Without a call, the reply ends the turn. */
const APIS = {
  "/v1/responses": {
    results: ({ input }) =>
      input.filter(({ type }) => type === "function_call_output").map(({ output }) => output),
    reply: (call, id) => [
      { type: "response.created", response: { id } },
      {
        type: "response.output_item.done",
        item: call
          ? { ...call, type: "function_call", call_id: id, arguments: JSON.stringify(call.arguments) }
          : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] },
      },
      { type: "response.completed", response: { id } },
    ],
  },
  "/v1/messages": {
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => content),
    reply: (call, id) => [
      {
        type: "message_start",
        message: { id, role: "assistant", model: "mock", content: [], usage: { input_tokens: 1 } },
      },
      {
        type: "content_block_start",
        index: 0,
        content_block: call
          ? { type: "tool_use", id, name: call.name, input: {} }
          : { type: "text", text: "" },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: call
          ? { type: "input_json_delta", partial_json: JSON.stringify(call.arguments) }
          : { type: "text_delta", text: "Done." },
      },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: 1 },
      },
      { type: "message_stop" },
    ],
  },
  ":streamGenerateContent": {
    results: ({ contents }) =>
      contents
        .flatMap(({ parts }) => parts)
        .flatMap(({ functionResponse }) => functionResponse?.response ?? []),
    reply: (call) => {
      const part = call ? { functionCall: { name: call.name, args: call.arguments } } : { text: "Done." };
      return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
    },
  },
};

async function nextCall(body, api) {
  // Agents also ask for titles and summaries, and then offer no tools.
  if (!body.tools?.length) return undefined;
  process.send({ results: api.results(body).map(asText), prompt: JSON.stringify(body) });
  const [{ call }] = await once(process, "message");
  return call;
}

let replies = 0;

const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://model").pathname;
  const api = Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
  if (!api || request.method !== "POST") return response.writeHead(404).end();
  const call = await nextCall(await json(request), api);
  if (call?.fails) {
    const error = { type: "invalid_request_error", code: 400, message: "The model is out of order." };
    return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  }
  const events = api.reply(call, `call_${++replies}`);
  response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map(event).join(""));
});

server.listen(Number(process.argv[2]), "127.0.0.1", () => process.send("ready"));
process.on("disconnect", () => process.exit());

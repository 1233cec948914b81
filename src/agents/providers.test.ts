import { once } from "node:events";
import { createServer } from "node:http";
import { type ModelMessage, tool } from "ai";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { calls, MODEL_KEY, ScriptedModel, SIGNATURE } from "../../test/support/model.ts";
import { Model } from "./model.ts";
import { modelSettings } from "./model-settings.ts";

const LIMITS = { steps: 8, tokens: 120_000, seconds: 90 };
const BEARER = { authorization: `Bearer ${MODEL_KEY}` };
const tools = { look: tool({ inputSchema: z.object({ at: z.string() }), execute: ({ at }) => `Saw ${at}` }) };

let server: ScriptedModel;
beforeAll(async () => {
  server = await ScriptedModel.start();
});
afterAll(() => server.close());

/** The settings that `address` gives, but with its requests going to the scripted model. */
function modelAt(address: string, env = {}) {
  const given = { CAIRN_MODEL: "scripted", CAIRN_MODEL_URL: address, CAIRN_MODEL_KEY: MODEL_KEY, ...env };
  const settings = modelSettings(given);
  const url = settings.url.replace(new URL(address).origin, new URL(server.url).origin);
  return new Model({ settings: { ...settings, url } });
}

const say = (model: Model, content = "Hello") =>
  model.step({ system: "Be brief.", messages: [{ role: "user", content }], tools }, LIMITS);

const AZURE = "https://team.openai.azure.com";
const GOOGLE = "https://generativelanguage.googleapis.com";
const DEPLOYMENT = "/openai/deployments/main/chat/completions?api-version=2024-10-21";
const GEMINI = "/v1beta/models/scripted:generateContent";

const chat = { headers: BEARER, body: { max_tokens: 4096 }, signs: true };
const responses = { headers: BEARER, body: { max_output_tokens: 4096, store: false }, signs: true };
const azureChat = { headers: { "api-key": MODEL_KEY }, body: { max_completion_tokens: 4096 } };
const azureResponses = { ...responses, headers: azureChat.headers };
const anthropic = { headers: { "x-api-key": MODEL_KEY }, body: { max_tokens: 4096 } };
const google = {
  headers: { "x-goog-api-key": MODEL_KEY },
  body: { generationConfig: { maxOutputTokens: 4096 } },
  signs: true,
};
const ollama = {
  headers: BEARER,
  body: { options: { num_ctx: 16_384, num_predict: 4096 }, truncate: false, shift: false },
};

test.for([
  ["https://api.openai.com", "", "/v1/responses", responses],
  ["https://eu.api.openai.com/v1/chat/completions", "openai", "/v1/responses", responses],
  ["https://gateway.example/ai/responses", "", "/ai/responses", responses],
  ["https://gateway.example/v1/?team=a%20b", "", "/v1/chat/completions?team=a%20b", chat],
  [AZURE, "", "/openai/v1/chat/completions", azureChat],
  [`${AZURE}/openai/v1/`, "OpenAI", "/openai/v1/chat/completions", azureChat],
  [AZURE + DEPLOYMENT, "", DEPLOYMENT, azureChat],
  [`${AZURE}/openai/responses?api-version=1`, "", "/openai/responses?api-version=1", azureResponses],
  [
    "https://team.services.ai.azure.com/models?api-version=1",
    "",
    "/models/chat/completions?api-version=1",
    chat,
  ],
  ["https://api.anthropic.com", "", "/v1/messages", anthropic],
  ["https://gateway.example/claude/messages?team=a", "anthropic", "/claude/messages?team=a", anthropic],
  [GOOGLE, "", GEMINI, google],
  [`${GOOGLE}/v1beta/openai/`, "", GEMINI, google],
  [GOOGLE + GEMINI, "", GEMINI, google],
  ["http://localhost:11434", "", "/api/chat", ollama],
  ["http://localhost:11434/v1", "", "/api/chat", ollama],
  ["https://gateway.example/ollama/api/chat", "ollama", "/ollama/api/chat", ollama],
  ["http://localhost:11434/v1", "openai", "/v1/chat/completions", chat],
])("%s, with the API %j, is asked at %s", async ([address, api, path, { headers, body, signs }]) => {
  server.script(calls("look", { at: "the sky" }), { text: "Blue." });
  const model = modelAt(address, { CAIRN_MODEL_API: api });
  const messages: ModelMessage[] = [{ role: "user", content: "Look up." }];
  const step = () => model.step({ system: "Be brief.", messages, tools }, LIMITS);
  messages.push(...(await step()).response.messages);
  expect([(await step()).text, model.usage]).toEqual(["Blue.", { steps: 2, tokens: 200 }]);
  const second = server.requests[1];
  expect(second).toMatchObject({ path, headers, body, tools: ["look"] });
  expect(second.body.max_tokens).toBe(body.max_tokens);
  expect(second.text).toContain("Saw the sky");
  if (signs) expect(second.text).toContain(SIGNATURE);

  server.script({ status: 400, text: `Wrong key ${MODEL_KEY}` });
  await expect(say(model)).rejects.toMatchObject({ message: "The model did not answer: Wrong key …" });
});

test.for(["openai", "azure", "anthropic", "google"])("%s takes no key from its own variable", async (api) => {
  for (const name of ["OPENAI", "AZURE", "ANTHROPIC", "GOOGLE_GENERATIVE_AI"])
    vi.stubEnv(`${name}_API_KEY`, "meant-for-another");
  server.script({ text: "Hi." });
  await say(modelAt(`${server.url}/responses`, { CAIRN_MODEL_API: api, CAIRN_MODEL_KEY: "" }));
  vi.unstubAllEnvs();
  expect(JSON.stringify(server.requests[0])).not.toContain("meant-for-another");
});

test("Azure gets a token from Entra as a bearer's", async () => {
  server.script({ text: "Hi." });
  await say(modelAt(AZURE, { CAIRN_MODEL_KEY: "eyJhbGc.eyJzdWI.c2ln" }));
  expect(server.requests[0].headers.authorization).toBe("Bearer eyJhbGc.eyJzdWI.c2ln");
});

test("Ollama's context grows to hold the prompt, and a model that is too small says so", async () => {
  const model = modelAt(server.url, { CAIRN_MODEL_API: "ollama" });
  server.script({ text: "Hi." });
  for (const words of [1, 12_000, 1]) await say(model, "word ".repeat(words));
  expect(server.requests.map(({ body }) => body.options.num_ctx)).toEqual([16_384, 32_768, 32_768]);
  server.script({ status: 400, text: "the input length exceeds the context length" });
  await expect(say(model)).rejects.toMatchObject({ hint: expect.stringContaining("larger context") });
});

test("a connection that breaks is tried again, and a redirect is not followed", async () => {
  const model = modelAt(server.url);
  server.script(() => server.server.closeAllConnections() ?? { hang: true }, { text: "Hi." });
  expect((await say(model)).text).toBe("Hi.");
  server.script({ status: 307, headers: { location: `${server.url}/chat/completions` } }, { text: "Hi." });
  await expect(say(model)).rejects.toMatchObject({ code: "failed" });
  expect(server.requests).toHaveLength(1);
});

test("an address at Ollama's port that lacks its API leads to CAIRN_MODEL_API", async () => {
  server.script({ status: 404, text: "Not found" });
  await expect(say(modelAt("http://localhost:11434/v1"))).rejects.toMatchObject({
    hint: expect.stringMatching(/asked as ollama.*CAIRN_MODEL_API/),
  });
});

test("a proxy's refusal is not tried again, and its hint is about the proxy", async () => {
  let asked = 0;
  const proxy = createServer((_, reply) => reply.writeHead(407).end(String(++asked)));
  proxy.on("connect", (_, socket) => socket.end(`HTTP/1.1 403 Refusal ${++asked}\r\n\r\n`));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    proxy.close();
  });
  const address = `127.0.0.1:${proxy.address().port}`;
  for (const [scheme, proxyUrl, hint] of [
    ["http", `http://${address}`, /NAME:PASSWORD/],
    ["https", `http://${address}`, /NO_PROXY/],
    ["https", `socks5://${address}`, /Give one such as http:/],
  ]) {
    vi.stubEnv(`${scheme}_proxy`, proxyUrl);
    const settings = modelSettings({ CAIRN_MODEL: "far", CAIRN_MODEL_URL: `${scheme}://model.example` });
    await expect(say(new Model({ settings }))).rejects.toMatchObject({
      message: expect.stringContaining(`${scheme}_proxy`),
      hint: expect.stringMatching(hint),
    });
  }
  expect(asked).toBe(2);
});

test("an unknown API is refused with the known ones", () => {
  expect(() => modelAt(server.url, { CAIRN_MODEL_API: "gemini" })).toThrow(
    /openai, azure, anthropic, google/,
  );
});

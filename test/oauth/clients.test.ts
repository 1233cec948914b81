import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { auth } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { OAuthClients } from "../../src/control/oauth/clients.ts";
import { inBatches, openDatabase } from "../../src/storage/database.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { Assistant, CALLBACK, databaseOf, providerFor } from "./support.ts";

const server = await TestServer.start({ args: ["--sweep-seconds", "1"] });
afterAll(() => server.remove());

const DAY_MS = 24 * 3600 * 1000;
const register = async (metadata) => (await Assistant.register(server.url, metadata)).registration;

test("a registration keeps only addresses that MCP allows, and a name fit for an agent", async () => {
  const unusable = [
    "http://assistant.example/callback",
    "http://localhost.assistant.example/",
    "javascript:alert(1)",
    "app://callback",
    "https://claude.example@assistant.example/",
    `${CALLBACK}#part`,
    `${CALLBACK}/${"x".repeat(500)}`,
  ];
  expect(await register({ redirect_uris: unusable })).toMatchObject({
    status: 400,
    error: "invalid_redirect_uri",
  });
  expect(await register({ redirect_uris: [...unusable, CALLBACK] })).toMatchObject({
    status: 201,
    redirect_uris: [CALLBACK],
  });
  for (const [client_name, expected] of [
    ["Claude Code (cairn)", "Claude Code cairn"],
    ["<b>\u202eHelper\0", "b Helper"],
    ["x".repeat(999), "x".repeat(64)],
    ["Hel\u3164per", "Helper"],
    ["Curator", "Assistant"],
    [undefined, "Assistant"],
  ])
    expect(await register({ client_name })).toMatchObject({ client_name: expected });
  for (const [status, metadata] of [
    [400, { redirect_uris: Array(11).fill(CALLBACK) }],
    [400, { redirect_uris: undefined }],
    [400, { token_endpoint_auth_method: "private_key_jwt" }],
    [413, { client_name: "x".repeat(20_000) }],
  ])
    expect(await register(metadata)).toMatchObject({ status, error: "invalid_client_metadata" });
});

test("a registration expires after a day without consent, and a year after its last use", async () => {
  const project = await server.project();
  const database = await databaseOf(server);
  const [fresh, unused, used, stale] = await Promise.all(
    [1, 2, 3, 4].map(() => Assistant.register(server.url)),
  );
  await used.connect(server.admin, [project]);
  const change = ({ id }, row) =>
    database.updateTable("oauth_clients").set(row).where("id", "=", id).execute();
  for (const client of [used, unused]) await change(client, { created_at: Date.now() - 2 * DAY_MS });
  await change(stale, { used_at: Date.now() - 400 * DAY_MS });
  for (const client of [unused, stale])
    await eventually(() => expect(client.shownTo(server.admin)).rejects.toThrow("not registered"));
  for (const client of [fresh, used])
    expect(await client.shownTo(server.admin)).toMatchObject({ name: "Helper" });
});

test("only the newest 5,000 unused registrations are kept", async () => {
  const database = await openDatabase(join(server.sandbox.folder(), "cairn.db"));
  onTestFinished(() => database.destroy());
  const row = (_, index) => ({
    id: `${index}`,
    name: "",
    redirect_uris: "[]",
    created_at: index,
    used_at: index ? null : 1,
  });
  for (const rows of inBatches(Array.from({ length: 5001 }, row)))
    await database.insertInto("oauth_clients").values(rows).execute();
  await new OAuthClients(database).register({ redirect_uris: [CALLBACK] });
  const kept = await database.selectFrom("oauth_clients").select("id").orderBy("created_at").execute();
  expect([kept.length, kept[0].id, kept[1].id]).toEqual([5001, "0", "2"]);
});

test("registrations are limited in rate", async () => {
  const replies = await Promise.all(Array.from({ length: 120 }, () => register()));
  expect(replies).toContainEqual(expect.objectContaining({ status: 429, error: "temporarily_unavailable" }));
});

describe.skipIf(lacks("openssl"))("a client named by its metadata document", () => {
  const documents = new Map();
  let [host, allowing, connections] = [undefined, undefined, 0];

  /** Publishes a document shaped like ChatGPT's. A function answers in its place. */
  function publish(changes = {}) {
    const path = `/client-${documents.size}.json`;
    const id = `https://127.0.0.1:${host.address().port}${path}`;
    const document = {
      client_id: id,
      client_name: "Hosted helper",
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: "private_key_jwt",
      token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
      ...changes,
    };
    documents.set(
      path,
      typeof changes === "function" ? changes : (reply) => reply.end(JSON.stringify(document)),
    );
    return new Assistant(allowing.url, id);
  }

  beforeAll(async () => {
    const dir = server.sandbox.folder();
    const certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert";
    const names = ["-subj", "/CN=documents", "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync("openssl", [...certify.split(" "), ...names], { cwd: dir, stdio: "ignore" });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(dir, name)));
    host = createServer({ key, cert }, ({ url }, reply) => documents.get(url)(reply));
    await once(host.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
    const env = { NODE_EXTRA_CA_CERTS: join(dir, "cert") };
    allowing = await TestServer.start({ args: ["--webhook-allow", "127.0.0.1"], env });
  });
  afterAll(() => allowing.remove().then(() => host.close()));

  test("connects with the MCP SDK, which then does not register", async () => {
    const [assistant, project] = [publish(), await allowing.project()];
    const provider = { ...providerFor(CALLBACK), clientMetadataUrl: assistant.id };
    const serverUrl = `${allowing.url}/mcp`;
    expect(await auth(provider, { serverUrl })).toBe("REDIRECT");
    const asked = Object.fromEntries(new URL(provider.kept.url).searchParams);
    expect(asked.client_id).toBe(assistant.id);
    const { code, iss } = await assistant.answerOf(allowing.admin, { projects: [project.name] }, asked);
    expect(await auth(provider, { serverUrl, authorizationCode: code, iss })).toBe("AUTHORIZED");
    expect(await assistant.reach(provider.kept.tokens, project)).toBe("write");
  });

  test("is shown with its publisher, and refreshes without the document", async () => {
    const [assistant, project] = [publish(), await allowing.project()];
    expect(await assistant.shownTo(allowing.admin)).toMatchObject({
      name: "Hosted helper",
      publisher: new URL(assistant.id).host,
      redirectHost: "assistant.example",
    });
    const first = await assistant.connect(allowing.admin, [project]);
    const before = connections;
    expect(await assistant.reach(await assistant.refresh(first), project)).toBe("write");
    expect(connections).toBe(before);
  });

  test.each([
    ["must be the address of the document", { client_id: "https://assistant.example/client.json" }],
    ["has no client_name", { client_name: undefined }],
    ["has not registered", { redirect_uris: [`${CALLBACK}/other`] }],
    ["must allow the token endpoint method none", { token_endpoint_auth_methods_supported: undefined }],
    ["not JSON of at most", { client_name: "x".repeat(20_000) }],
    ["not JSON of at most", (reply) => reply.end("<html>")],
    ["HTTP 302", (reply) => reply.writeHead(302, { location: publish().id }).end()],
  ])("is refused: %s", async (cause, changes) => {
    await expect(publish(changes).shownTo(allowing.admin)).rejects.toThrow(cause);
  });

  test("must say where the answer goes, since its document may change after the page has shown it", async () => {
    const changes = { redirect_uri: undefined };
    await expect(publish().answerOf(allowing.admin, undefined, changes)).rejects.toThrow(
      "does not say where",
    );
    const registered = await Assistant.register(allowing.url);
    expect(await registered.answerOf(allowing.admin, undefined, changes)).toMatchObject({ to: CALLBACK });
  });

  test("is not fetched from a private address, nor for someone who is not signed in", async () => {
    const [assistant, before] = [publish(), connections];
    await expect(assistant.shownTo(server.admin)).rejects.toThrow("private, loopback or link-local");
    await expect(assistant.shownTo(allowing.user("none"))).rejects.toMatchObject({ status: 401 });
    await (await fetch(`${allowing.url}/oauth/authorize?${assistant.query()}`)).text();
    expect(await assistant.redeem("unknown")).toMatchObject({ error: "invalid_grant" });
    expect(connections).toBe(before);
  });
});
